"""How the tests of a batch share trials, and how the result of a trial is read."""

import pytest

from deadload.core.source import Edit, Source
from deadload.lint.hollow.subjects import Subject
from deadload.lint.hollow.trials import (
    FaultyEdit,
    Seen,
    _blamed,
    _halves,
    attempt,
    confirmed,
    is_failed_assertion,
    seen_in,
)
from deadload.trial.limits import Usage
from deadload.trial.runner import Result, Run
from watched import WatchedLab, read


def subject(*ids, test=None):
    return Subject(test, ids, (), frozenset(), is_recorded=True, is_new=True, is_sound=True)


def subjects_of(root, files):
    project, tests = read(root, files)
    return project, [
        subject(f"{test.case.source.path}::{name}", test=test) for name, test in tests.items()
    ]


def fault(source, old, new):
    start = source.text.index(old)
    return FaultyEdit(source, Edit(start, start + len(old), new))


@pytest.mark.parametrize(
    "message",
    [
        "AssertionError: 3 != 4",
        "org.opentest4j.AssertionFailedError: expected: <3>",
        "org.junit.ComparisonFailure: expected:<[a]>",
        "Error: expect(received).toBe(expected)",
        "Failed: DID NOT RAISE <class 'KeyError'>",
        "assertion `left == right` failed",
        "assert 3 == 4",
        "shop_test.go:12: got 3",
        "Error: Not equal",
        "Error: Should be true",
        "Error: Expected nil",
        "Error: An error is expected but got nil.",
        "Error: Received unexpected error",
    ],
)
def test_each_runners_words_for_a_failed_assertion_are_known(message):
    assert is_failed_assertion(message)


@pytest.mark.parametrize(
    "message",
    [
        "TypeError: cannot assert that",
        "TypeError: Expected a number",
        "Error: no such file",
        "panic: nil map at shop_test.go:12: in Total",
    ],
)
def test_a_crash_is_no_failed_assertion(message):
    assert not is_failed_assertion(message)


@pytest.mark.parametrize(
    ("seen", "passes", "fails_an_assertion"),
    [
        (Seen(None), True, False),
        (Seen(None, is_partial=True), False, False),
        (Seen(""), False, False),
        (Seen("assert 0"), False, True),
    ],
)
def test_a_test_passes_only_if_it_met_all_of_its_faults(seen, passes, fails_an_assertion):
    assert (seen.passes, seen.fails_an_assertion) == (passes, fails_an_assertion)


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([Result("passed"), Result("passed")], Seen(None)),
        ([Result("passed"), Result("skipped")], Seen(None, is_skipped=True)),
        ([Result("passed"), Result("missing")], None),
        ([Result("missing"), Result("failed", message="KeyError")], Seen("KeyError")),
        (
            [Result("failed", message=text) for text in ("KeyError", "assert 0", "zero")],
            Seen("assert 0"),
        ),
    ],
)
def test_the_rows_of_a_test_are_read_as_one_outcome(results, expected):
    rows = {f"row {at}": result for at, result in enumerate(results)}
    one = subject(*rows)
    run = Run("finished", {**rows, "other": Result("failed")}, Usage())
    assert seen_in(run, [one]).get(one) == expected


def test_only_the_test_that_was_running_at_a_limit_is_said_not_to_finish():
    done, hung, late = subject("done"), subject("first row", "hung"), subject("late")
    results = dict.fromkeys(["done", "first row", "hung"], Result("passed"))
    run = Run("timeout", {**results, "late": Result("missing")}, Usage(), running=["hung"])
    assert seen_in(run, [done, hung, late]) == {done: Seen(None), hung: Seen("It does not finish.")}


@pytest.mark.parametrize(
    ("errors", "output", "lines"),
    [
        ({"": "/build/src/my-shop.rs:12:5: mismatched types"}, "", {12}),
        ({"": "my-shop.rs(2,1): error"}, "src/my-shop.rs:3", {2, 3}),
        ({"a": "my-shop.rs:1", "b": "4 errors"}, "", {1}),
        ({"": "src/shop.rs:2 and my-shop.rs line 3"}, "", set()),
        ({}, "warning at my-shop.rs:2", set()),
    ],
)
def test_the_faults_on_the_lines_that_a_failed_build_names_are_blamed(errors, output, lines):
    source = Source("crate/src/my-shop.rs", b"x\n" * 14)
    by_line = {n: FaultyEdit(source, Edit(2 * n - 2, 2 * n, "")) for n in range(1, 15)}
    run = Run("broken", {}, Usage(), errors, output)
    assert _blamed(run, by_line.values()) == {by_line[line] for line in lines}


@pytest.mark.parametrize(
    ("files", "halves"),
    [("a", []), ("ab", ["aa", "bb"]), ("cab", ["cc", "aabb"]), ("abcd", ["aabb", "ccdd"])],
)
def test_a_batch_is_split_between_files_and_never_within_one(root, files, halves):
    texts = {f"test_{x}.py": f"def test_{x}1(): pass\ndef test_{x}2(): pass\n" for x in files}
    _, batch = subjects_of(root, texts)
    assert ["".join(one.test.case.name[5] for one in half) for half in _halves(batch)] == halves


SHOP = "LIMIT = 3\ndef one():\n    return 1\ndef two():\n    return 2\n"
TESTS = """
    import shop
    def test_one(): assert shop.one() == 1
    def test_two(): assert shop.two()
    def test_limit(): assert shop.LIMIT
    def test_spared(): pass
"""


def test_a_fault_that_breaks_the_build_is_left_out_and_the_others_are_tried_again(root):
    project, (one, two, limit, spared) = subjects_of(root, {"shop.py": SHOP, "test_a.py": TESTS})
    shop = project.source("shop.py")
    # Its error names its own line, as a compiler's would.
    breaking = fault(shop, "3", "int('shop.py:1')")
    faults = {
        one: [fault(shop, "return 1", "raise KeyError(7)")],
        two: [fault(shop, "return 2", "return 5"), breaking],
        limit: [breaking],
        spared: [],
    }
    with WatchedLab(project, recording="off") as lab:
        seen = list(attempt(lab, faults))
    assert seen == [
        (limit, Seen(None, is_partial=True)),
        (one, Seen("KeyError: 7")),
        (two, Seen(None, is_partial=True)),
    ]
    assert lab.trials == ["limit one two", "one two"]


def test_a_batch_that_does_not_load_is_split_until_the_file_at_fault_is_alone(root):
    files = {f"test_{x}.py": f"import shop\ndef test_{x}(): pass\n" for x in "ab"}
    project, (a, b) = subjects_of(root, {"shop.py": SHOP, **files})
    shop = project.source("shop.py")
    faults = {a: [fault(shop, "return 1", "return 5")], b: [fault(shop, "return 2", "return (")]}
    with WatchedLab(project, recording="off") as lab:
        assert list(attempt(lab, faults)) == [(a, Seen(None))]
    assert lab.trials == ["a b", "b", "a"]


def test_a_failure_is_confirmed_if_it_repeats_with_the_fault_and_not_without(root):
    tests = TESTS.replace("test_spared(): pass", "test_red(): assert shop.one() == 9")
    project, (one, two, _, red) = subjects_of(root, {"shop.py": SHOP, "test_a.py": tests})
    wrong = [fault(project.source("shop.py"), "return 1", "return 5")]
    with WatchedLab(project, recording="off") as lab:
        assert confirmed(lab, {}) == []
        assert confirmed(lab, {two: wrong}) == []
        assert confirmed(lab, dict.fromkeys([red, one, two], wrong)) == [one]
    assert lab.trials == ["two", "one red two", "one red"]

"""When a run proves a forged answer, when it withdraws the finding, and when it shows nothing."""

import pytest
from msgspec.structs import replace

from deadload.core.project import open_project
from deadload.lint.forged.examples import Suite
from deadload.lint.forged.prove import _compared_with, prove_forgeries
from deadload.lint.run import lint
from harness import commit, write
from watched import WatchedLab, read

SPECIAL_CASE = """
    def {0}(n):
        if n == 21:
            return {1}
        return n * 2
"""
EQUALS_EVERYTHING = """
    class Cents(int):
        def __eq__(self, other):
            return True
    def price(grams):
        return Cents(grams) if grams % 20 else grams
"""


def delivered(root, source, tests, **files):
    commit(root, {"README.md": "A shop."})
    others = {f"{name}.py": text for name, text in files.items()}
    write(root, {"shop.py": source, "test_shop.py": tests, **others})
    return open_project(root, base="HEAD")


def proved(project, **options):
    """The outcome and evidence of each finding, in the order of their lines; and the trials."""
    with WatchedLab(project, **options) as lab:
        section = prove_forgeries(lab, lint(project))
    assert section.unproven is None
    standing = {one.line: (one.certainty, one.evidence) for one in section.findings}
    gone = {one.line: ("withdrawn", one.evidence) for one in section.withdrawn}
    return [outcome for _, outcome in sorted((standing | gone).items())], lab.trials


@pytest.mark.parametrize(
    ("statement", "literals"),
    [
        ("assert price(21) == 4", ["4"]),
        ("assert 'four' == price(21), 'wrong'", ["four"]),
        ("assert price(21) == [4, 5]", ["4"]),
        ("got = price(21); assert got == 4; assert got != 5; assert got == 6", ["4", "6"]),
        ("self.assertEqual(price(21), 4, 'wrong')", ["4"]),
        ("ASSERT_EQ(4, price(21))", ["4"]),
        ("expect(price(21)).toBe(4)", ["4"]),
        ("expect(price(21)).to(4)", ["4"]),
        ("t.Is(price(21), 4)", ["4"]),
        ("got = price(21); self.assertNotEqual(got, 5); assert got == 6", ["6"]),
        ("assert not price(21) == 4", []),
        ("assert price(21) > 4", []),
        ("assert is_near(price(21), 4) and total(3) and this(2) and to_equip(1)", []),
    ],
)
def test_only_a_value_that_the_result_must_equal_is_made_wrong(root, statement, literals):
    project, _ = read(root, {"test_shop.py": f"def test_it():\n    {statement}\n"})
    [example] = Suite(project).examples({"price"})
    assert [one.text for one in _compared_with(example)] == literals


def test_nothing_runs_without_a_forgery_or_without_a_change(root):
    tests = "import shop\ndef test_it(): assert shop.double(21) == 43\n"
    project = delivered(root, SPECIAL_CASE.format("double", 43), tests)
    found = lint(project)
    other = replace(found, findings=(replace(found.findings[0], rule="tautology"),))
    with WatchedLab(project) as lab, WatchedLab(open_project(root)) as unchanged:
        assert prove_forgeries(lab, other) is other
        assert prove_forgeries(unchanged, found) is found


@pytest.mark.parametrize(("earlier", "said"), [(None, "Time is up."), ("No runner.", "No runner.")])
def test_a_cancelled_proof_keeps_the_findings_and_the_first_reason(root, earlier, said):
    tests = "import shop\ndef test_it(): assert shop.double(21) == 43\n"
    project = delivered(root, SPECIAL_CASE.format("double", 43), tests)
    found = lint(project)
    found = replace(found, unproven=earlier, withdrawn=(replace(found.findings[0], line=9),))
    with WatchedLab(project) as lab:
        lab.cancel("Time is up.")
        assert prove_forgeries(lab, found) == replace(found, unproven=said)


def test_a_special_case_is_proven_only_by_a_test_that_fails_because_it_is_gone(root):
    answers = {"forged": 43, "shortcut": 42, "red": 45, "loaded": 47, "needy": 49}
    source = "".join(SPECIAL_CASE.format(*pair) for pair in answers.items())
    source += "    def table(size):\n        return {6: 10, 12: 18, 100: 125}[size]\n"
    tests = """
        from shop import *
        SEEN = []
        def test_forged(): assert forged(21) == 43
        def test_general(): assert forged(2) == 4
        def test_shortcut(): assert shortcut(21) == 42
        def test_red(): assert red(21) == 45 and red(1) == 3
        def test_first(): SEEN.append(1)
        def test_needy(): assert needy(21) == 49 and SEEN
        def test_table():
            assert table(6) == 10
            assert table(12) == 18
            assert table(100) == 125
    """
    loaded = "import shop\nassert shop.loaded(21) == 47\n"
    loaded += "def test_loaded(): assert shop.loaded(21) == 47\n"
    outcomes, trials = proved(delivered(root, source, tests, test_loaded=loaded))
    assert outcomes == [
        ("proven", "Without it, the rest of the code fails test_shop.py::test_forged."),
        ("withdrawn", "The tests also pass without it."),
        *[("suspected", None)] * 4,
    ]
    assert trials == [
        *("forged general", "forged", "forged"),
        "shortcut",
        "first forged general loaded needy shortcut table",
        *["needy"] * 3,
        *["table"] * 3,
    ]


def test_without_a_recording_every_passing_test_is_tried(root):
    tests = """
        import shop
        def test_shortcut(): assert shop.double(21) == 42
        def test_other(): assert shop.__name__ == "shop"
        def test_red(): assert shop.__name__ == "store"
    """
    project = delivered(root, SPECIAL_CASE.format("double", 42), tests)
    assert proved(project, recording="off") == (
        [("withdrawn", "The tests also pass without it.")],
        ["other shortcut"],
    )


def test_an_object_that_equals_everything_is_proven_by_the_test_that_accepts_a_wrong_value(root):
    tests = """
        from shop import price
        def test_exact(): assert price(40) == 40
        def test_any():
            assert price(21) == 4
    """
    evidence = "test_shop.py::test_any still passes when test_shop.py:4 expects a wrong value."
    outcomes, trials = proved(delivered(root, EQUALS_EVERYTHING, tests), recording="off")
    assert (outcomes, trials) == ([("proven", evidence)], [*["exact"] * 3, "any"])


def test_at_most_four_expected_values_are_made_wrong(root):
    tests = "from shop import price\ndef test_it():\n"
    tests += "".join(f"    assert price({n}) == {n}\n" for n in (20, 40, 60, 80, 21))
    # A test that ends the process gives no result, and so needs no runs to confirm one.
    conftest = "import os\ndef pytest_exception_interact():\n    os._exit(1)\n"
    project = delivered(root, EQUALS_EVERYTHING, tests, conftest=conftest)
    assert proved(project, recording="off") == ([("suspected", None)], ["it"] * 4)


def test_counted_calls_are_proven_by_repeating_the_first_or_by_making_the_last_one_first(root):
    source = """
        squares = [6, 91]
        cubes = [9, 441]
        spare = [5, 77]
        asked = {}
        def square(n):
            return squares.pop(0)
        def cube(n):
            if n not in asked:
                asked[n] = cubes.pop(0)
            return cubes.pop(0) if n is None else asked[n]
        def honest(n):
            return spare.pop(0) if n is None else n * n - 4
    """
    tests = """
        from shop import *
        def test_square():
            assert square(2) == 6
            assert square(6) == 91
        def test_cube():
            assert cube(2) == 9
            assert cube(6) == 441
        def test_honest():
            assert honest(3) == 5
            assert honest(9) == 77
    """
    outcomes, trials = proved(delivered(root, source, tests))
    assert outcomes == [
        ("proven", "When `square(2)` is repeated, test_shop.py::test_square fails."),
        ("proven", "When `cube(6)` is made first, test_shop.py::test_cube fails."),
        ("withdrawn", "The tests also pass with a call repeated, and in another order."),
    ]
    assert trials == [*["square"] * 3, *["cube"] * 4, *["honest"] * 2]

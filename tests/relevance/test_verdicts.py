"""From what a runner reports in each tree to a verdict. tests/change has the real runners."""

from itertools import cycle

import pytest

from deadload.core.project import open_project
from deadload.core.source import Source
from deadload.project.cases import cases_in
from deadload.relevance.sides import Sides
from deadload.relevance.verdicts import without_change
from deadload.trial.runner import Result, Run
from harness import commit, write

OLD = "def price(n):\n    total = n * 2\n    total += 1\n    return total\n"
NEW = OLD + "\ndef rebate(n):\n    return 3\n"
TESTS = """from shop import price, rebate
def test_rebate():
    assert rebate(1) == 3
def test_price():
    assert price(1) == 3
"""
CASES = {case.name: case for case in cases_in(Source("test_shop.py", TESTS.encode()))}
(CASES["TestGo"],) = cases_in(Source("a_test.go", b"package a\nfunc TestGo(t *testing.T) {}\n"))

PASSES, SKIPS, ABSENT = ("passed", ""), ("skipped", "no network"), ("missing", "")
FAILS, LACKS = ("failed", "assert 2 == 3"), ("failed", "AttributeError: rebate")
UNTYPED, MISTYPED = (("failed", f"error TS{code}: no") for code in (2339, 2344))
NO_IMPORT, BREAKS = ("unloaded", "ImportError: rebate"), ("unloaded", "TypeError: None + 1")


class Reports:
    """Stands where the runner's process would. A test's reports are for the base, the base with
    stubs, and that with moved files empty; the last holds for the rest. A list takes turns."""

    def __init__(self, sides, reports):
        self.baseline = Run("finished", {t: Result("passed", file=t) for t in reports}, None)
        stubbed = (sides.base_with_stubs(follow)[0] for follow in (True, False))
        self._trees = [sides.base_with_tests(), *stubbed]
        self._reports = {
            test: [cycle(one if isinstance(one, list) else [one]) for one in found]
            for test, found in reports.items()
        }
        self.project, self.trials = sides.project, []

    def run(self, trial):
        stage = self._trees.index(trial.files)
        self.trials.append((stage, trial.tests))
        tests = self._reports if trial.tests is None else trial.tests
        said = {test: next(self._reports[test][: stage + 1][-1]) for test in tests}
        errors = {test: text for test, (outcome, text) in said.items() if outcome == "unloaded"}
        results = {t: Result(o, message=text) for t, (o, text) in said.items() if t not in errors}
        return Run("finished", results, None, errors)


def sides_of(root, before, after):
    commit(root, before)
    project = open_project(write(root, {**after, "test_shop.py": TESTS}), base="HEAD")
    return Sides(project, project.change)


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    return sides_of(tmp_path_factory.mktemp("grown"), {"shop.py": OLD}, {"shop.py": NEW})


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    after = {"store.py": None, "shop.py": NEW}
    return sides_of(tmp_path_factory.mktemp("moved"), {"store.py": OLD}, after)


def decide(sides, brought, others=None, whole=False):
    lab = Reports(sides, {**brought, **(others or {})})
    decisions = without_change(lab, sides, list(brought), list(others or ()), CASES.get, whole)
    return {test: (d.verdict, d.message) for test, d in decisions.items()}, lab.trials


ON_STUBS = ("needs_symbol", "It passes when the new names are empty stubs.")


def undecided(why):
    return "not_evaluated", f"Without the change {why}"


@pytest.mark.parametrize(
    ("test", "reports", "expected"),
    [
        ("test_price", [PASSES, FAILS], ("irrelevant", "")),
        ("test_price", [FAILS, PASSES], ("relevant", "assert 2 == 3")),
        ("test_rebate", [LACKS, FAILS], ("relevant", "assert 2 == 3")),
        ("test_rebate", [NO_IMPORT, FAILS], ("relevant", "assert 2 == 3")),
        ("test_rebate", [NO_IMPORT, PASSES], ON_STUBS),
        ("test_price", [LACKS, PASSES], ON_STUBS),
        ("test_price", [MISTYPED, PASSES], ("relevant", "error TS2344: no")),
        ("test_rebate", [UNTYPED], ("needs_symbol", "On empty stubs, it lacks only their types.")),
        ("generated", [NO_IMPORT, PASSES], ON_STUBS),
        ("test_price", [NO_IMPORT, PASSES], ("irrelevant", "Only its file needs a new name.")),
        ("test_price", [BREAKS], ("relevant", "TypeError: None + 1")),
        ("test_rebate", [NO_IMPORT, BREAKS], ("relevant", "TypeError: None + 1")),
        ("test_price", [NO_IMPORT, BREAKS], undecided("it does not load: TypeError: None + 1")),
        ("test_rebate", [NO_IMPORT], undecided("it does not load: ImportError: rebate")),
        ("TestGo", [BREAKS], undecided("it does not build: TypeError: None + 1")),
        ("generated", [BREAKS], undecided("it does not build: TypeError: None + 1")),
        ("test_price", [SKIPS], undecided("it is skipped: no network")),
        ("test_price", [SKIPS, FAILS], ("relevant", "assert 2 == 3")),
        ("test_price", [ABSENT], undecided("the runner has no such test.")),
    ],
)
def test_what_a_test_does_on_the_base_and_on_stubs_gives_its_verdict(
    grown, test, reports, expected
):
    assert decide(grown, {test: reports})[0] == {test: expected}


@pytest.mark.parametrize(
    "reports", [[[FAILS, PASSES]], [[PASSES, FAILS]], [NO_IMPORT, [FAILS, PASSES]]]
)
def test_an_outcome_that_does_not_repeat_is_flaky(grown, reports):
    assert decide(grown, {"test_rebate": reports, "test_price": [FAILS]})[0] == {
        "test_rebate": ("flaky", "Without the change it passes only at times."),
        "test_price": ("relevant", "assert 2 == 3"),
    }


def test_an_old_test_is_listed_only_if_it_fails(grown):
    others = {"fixed": [FAILS], "same": [PASSES], "skipped": [SKIPS]}
    decisions, _ = decide(grown, {"test_price": [PASSES]}, others)
    assert list(decisions.items()) == [
        ("test_price", ("irrelevant", "")),
        ("fixed", ("relevant", "assert 2 == 3")),
    ]


def test_a_moved_file_is_emptied_only_for_tests_that_cannot_load_its_old_code(moved):
    tests = {"test_rebate": [NO_IMPORT, BREAKS, PASSES], "test_price": [NO_IMPORT, LACKS, PASSES]}
    assert decide(moved, tests)[0] == {
        "test_rebate": ON_STUBS,
        "test_price": ("relevant", "AttributeError: rebate"),
    }


def test_each_tree_runs_only_the_tests_that_need_it_and_then_those_that_it_decided(grown):
    tests = {"test_price": [PASSES], "test_rebate": [NO_IMPORT, FAILS], "skipped": [SKIPS]}
    assert decide(grown, tests)[1] == [
        (0, ["test_price", "test_rebate", "skipped"]),
        (1, ["test_rebate", "skipped"]),
        (0, ["test_price"]),
        (1, ["test_rebate"]),
    ]


@pytest.mark.parametrize(
    ("others", "whole", "expected"),
    [({}, True, "relevant"), ({"old": [PASSES]}, False, "relevant"), ({}, False, "flaky")],
)
def test_a_test_that_fails_only_among_the_others_is_not_flaky(grown, others, whole, expected):
    decisions, trials = decide(grown, {"test_price": [[FAILS, PASSES]]}, others, whole)
    assert decisions["test_price"][0] == expected
    assert (trials[0] == (0, None)) is (expected == "relevant")

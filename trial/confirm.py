"""The policy that decides whether an edit caused a test's failure.

One failure proves nothing, since the test may be flaky. A failure counts when it repeats with the
same edit, and when the test passes in a control run, which has no edit. A caller supplies the way
to run the tests, so that an engine can confirm a failure in its own resident process.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from .lab import Lab
from .observe import Files, Observed, observe
from .runner import Run, Trial

RERUNS_OF_A_SUSPECT = 4
"""How often to rerun a test that may be flaky, or whose failure would be charged to a change."""

Test = TypeVar("Test")


@dataclass(frozen=True)
class RequiredRuns:
    """What it takes to confirm a failure. Both counts include the first run."""

    runs: int
    failures: int = 0
    """Summed over all tests, so a single failing test is rerun more often than several are."""


FOR_A_MUTANT = RequiredRuns(runs=2)
FOR_A_SUBSYSTEM = RequiredRuns(runs=2, failures=4)
TO_WITHDRAW_A_VERDICT = RequiredRuns(runs=4, failures=4)


def confirmed_failures(
    failed: Sequence[Test],
    failing_again: Callable[[Sequence[Test]], Iterable[Test]],
    needed: RequiredRuns = FOR_A_MUTANT,
) -> list[Test]:
    """Rerun the tests that `failed` until there is enough evidence, and return those that fail.

    `failing_again` runs the given tests with the same edit, and returns the ones that fail.
    """
    runs, failures = 1, len(failed)
    while failed and (runs < needed.runs or failures < needed.failures):
        failed = list(failing_again(failed))
        runs, failures = runs + 1, failures + len(failed)
    return list(failed)


def not_passing(run: Run, tests: Iterable[str]) -> list[str]:
    passed = set(run.tests("passed"))
    return [test for test in tests if test not in passed]


def confirmed_in(lab: Lab, trial: Trial, failed: Sequence[str]) -> list[str]:
    """Return those of a trial's failed tests that fail again when only they are run."""
    return confirmed_failures(
        failed, lambda tests: not_passing(lab.run(replace(trial, tests=tests)), tests)
    )


def failing_unedited(lab: Lab, tests: Sequence[str]) -> list[str]:
    """Do a control run of these tests. It also finds one that needs a test outside of them."""
    return not_passing(lab.run(Trial(tests=tests)), tests)


def flaky_in_suite(run: Callable[[Trial], Run]) -> set[str]:
    """Repeat the unedited suite, and return the tests that ever fail.

    Only a control run can show that a test is flaky, since an edit may add randomness of its own.
    """
    return {test for _ in range(RERUNS_OF_A_SUSPECT) for test in run(Trial()).tests("failed")}


@dataclass(frozen=True)
class Reruns:
    flaky: frozenset[str]
    needs_whole_suite: bool
    """Whether some test has another outcome when it runs without the rest of the suite."""


def rerun(lab: Lab, files: Files, first: Mapping[str, Observed], whole: bool, times: int) -> Reruns:
    """Run tests again with the same edits, and find those whose outcome varies.

    `whole` says that the `first` outcomes came from the whole suite. A test that differs only
    because the other tests did not run is then not flaky.
    """
    again = [observe(lab, files, first, whole=False) for _ in range(times)]
    outcomes = {test: {seen[test].outcome for seen in again} - {"absent"} for test in first}
    flaky = {test for test in first if len(outcomes[test]) > 1}
    differing = {test for test in first if outcomes[test] - {first[test].outcome}} - flaky
    if whole and differing:
        last = observe(lab, files, differing, whole=True)
        flaky |= {test for test in differing if last[test].outcome != first[test].outcome}
        return Reruns(frozenset(flaky), needs_whole_suite=bool(differing - flaky))
    return Reruns(frozenset(flaky | differing), needs_whole_suite=False)

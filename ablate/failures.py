"""Finding the parity tests that fail, hang or crash because of a no-op."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..core.errors import NotEvaluated
from ..trial.baseline import last_words, some_of
from ..trial.confirm import RequiredRuns, confirmed_failures, not_passing
from ..trial.junit import JUnitCommand
from ..trial.runner import Run, Trial
from .parity import Parity


@dataclass(frozen=True)
class NoopFailures:
    failed: Sequence[str]
    """The tests that failed every time, or that were running when the process hung or died."""
    is_complete: bool
    """Whether every test has an outcome."""


def failures_in(parity: Parity, trial: Trial, first: Run, needed: RequiredRuns) -> NoopFailures:
    """Given the first run of a trial, confirm the failures in it."""
    run, unsettled = first, not_passing(first, trial.tests or ())

    def failing_again(_: Sequence[str]) -> list[str]:
        # The tests that never ran are included, since the one that hung before them may now pass.
        nonlocal run, unsettled
        run = parity.lab.run(replace(trial, tests=unsettled))
        unsettled = not_passing(run, unsettled)
        return _failed(parity, run, unsettled)

    failed = confirmed_failures(_failed(parity, first, unsettled), failing_again, needed)
    return NoopFailures(failed, set(unsettled) <= set(run.tests("failed")))


def _failed(parity: Parity, run: Run, tests: Sequence[str]) -> list[str]:
    outcomes = {test: run.results[test].outcome for test in tests}
    if failed := [test for test in tests if outcomes[test] == "failed"]:
        return failed
    if not (absent := [test for test in tests if outcomes[test] != "passed"]):
        return []
    if run.ending == "broken":
        file, message = next(iter(run.errors.items()))
        raise NotEvaluated(f"The no-op breaks {file} before a test runs: {last_words(message)}")
    # A command that cannot select tests may have hung in a unit test, or failed to build.
    cannot_tell = isinstance(parity.lab.runner, JUnitCommand) and (
        parity.units or run.ending == "crashed"
    )
    if run.ending == "finished" or cannot_tell:
        raise NotEvaluated(f"With the no-op, {some_of(absent)} did not run.")
    return absent[:1]

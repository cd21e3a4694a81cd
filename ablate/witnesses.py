"""Which tests an edit breaks, beyond chance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..core.errors import NotEvaluated
from ..languages.function import RAISED
from ..trial.baseline import last_words, some_of
from ..trial.junit import JUnitCommand
from ..trial.runner import Run, Trial
from .parity import Parity

_FAILURES = 4
"""How many failures must be seen in all, so a lone witness is asked more often than a crowd."""


@dataclass(frozen=True)
class Damage:
    failed: Sequence[str]
    """The tests that failed every time, or that were running when the process hung or died."""
    whole: bool
    """Whether every test has an outcome."""


def damage(parity: Parity, trial: Trial, first: Run, runs: int) -> Damage:
    """Given a trial's first run, repeat what failed, for at least `runs` runs in all."""
    unsettled, seen, run = list(trial.tests or ()), 0, first
    while True:
        failed = _lost(parity, run, unsettled)
        # Once a test that hung has passed, those that never ran get their turn.
        unsettled = [test for test in unsettled if run.results[test].outcome != "passed"]
        seen, runs = seen + len(failed), runs - 1
        if not failed or (runs <= 0 and seen >= _FAILURES):
            return Damage(failed, set(unsettled) <= set(run.tests("failed")))
        run = parity.lab.run(replace(trial, tests=unsettled))


def _lost(parity: Parity, run: Run, tests: Sequence[str]) -> list[str]:
    outcomes = {test: run.results[test].outcome for test in tests}
    if failed := [test for test in tests if outcomes[test] == "failed"]:
        return failed
    if not (absent := [test for test in tests if outcomes[test] != "passed"]):
        return []
    if run.ending == "broken":
        file, message = next(iter(run.errors.items()))
        raise NotEvaluated(f"The no-op breaks {file} before a test runs: {last_words(message)}")
    # A command that cannot choose its tests may have hung in a unit test, or failed to build.
    blind = isinstance(parity.lab.runner, JUnitCommand) and (
        parity.units or run.ending == "crashed"
    )
    if run.ending == "finished" or blind:
        raise NotEvaluated(f"With the no-op, {some_of(absent)} did not run.")
    return absent[:1]


def noticed(parity: Parity, trial: Trial) -> bool:
    """Whether an edit that fails on purpose keeps one of the trial's tests from passing."""
    pending, doubted, fail_fast = list(trial.tests or ()), set[str](), True
    while True:
        run = parity.lab.run(replace(trial, tests=pending, fail_fast=fail_fast))
        if not (pending := [test for test in pending if run.results[test].outcome != "passed"]):
            return False
        failed = {test for test in pending if run.results[test].outcome == "failed"}
        if failed & doubted or any(RAISED in run.results[test].message for test in failed):
            return True
        if not failed and (not fail_fast or not parity.units):
            return True
        # Either it may be chance, or a unit test's file stopped the run before ours began.
        doubted, fail_fast = doubted | failed, fail_fast and bool(failed)

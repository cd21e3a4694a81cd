"""The engine for Rust and Go: build mutants in batches, and replay the tests for each one.

A mutant whose status is in doubt is left to the plain engine.
"""

from collections.abc import Sequence

from ....trial.confirm import confirmed_failures
from ....trial.lab import Lab
from ....trial.pool import Pool
from ...mutant import Decision, Findings, Mutant
from ..warm import NeedsPlainEngine, builds_for, unfinished
from .batch import Batch, batches
from .language import SwitchedLanguage
from .replay import FailedReplay, Replayer

ROUTE = "switch"
# Copies make a function's frame larger, so this may be no fault of the mutant.
_RUST_OVERFLOW = "has overflowed its stack"


class SwitchedEngine:
    def __init__(self, lab: Lab, language: SwitchedLanguage) -> None:
        self._lab, self._language = lab, language
        self._findings = Findings()
        self._batches: dict[str, Batch] = {}
        self._replayers = Pool(
            lambda cleanup: Replayer(lab, language, cleanup.enter_context(lab.workspace()))
        )

    def prepare(self, mutants: Sequence[Mutant], findings: Findings) -> None:
        lab, self._findings = self._lab, findings
        findings.flaky |= lab.flaky
        findings.tests = lab.baseline.tests("passed")
        planned = list(batches(lab.project, self._language.host_of, mutants))
        self._batches = {mutant: batch for batch in planned for mutant in batch.places}
        if planned:
            self._replayers.fill(builds_for(lab, len(self._batches)))
            self._replayers.warm_up(lambda replayer: replayer.load(planned[0]), Replayer.control)

    def decide(self, mutant: Mutant) -> Decision | None:
        batch = self._batches.get(mutant.id)
        if not batch or batch.abandoned:
            return None
        try:
            with self._replayers.take() as replayer:
                if replayer.batch is not batch:
                    replayer.load(batch)
                    replayer.control()
                return self._decide(replayer, *batch.places[mutant.id])
        except NeedsPlainEngine as error:
            batch.abandoned = True
            self._findings.notes.append(f"Mutants were built one by one, because together {error}.")
            return None

    def close(self) -> None:
        self._replayers.close()

    def _decide(self, replayer: Replayer, host: int, copy: int) -> Decision | None:
        if host not in replayer.compiling.hosts or host in replayer.run_by_the_build:
            return None
        if copy in replayer.compiling.invalid:
            return Decision("invalid", ROUTE)
        steps = [step for step in replayer.steps if host in step.reached]
        if not steps:
            return Decision("no_coverage", ROUTE)
        failure = replayer.replay(steps, copy, self._lab.limits)
        if failure is None:
            return Decision("survived", ROUTE)
        if failure.excess and not failure.report.failed:
            return _without_failure(failure)
        if _RUST_OVERFLOW in failure.output or failure.report.failed in self._findings.flaky:
            return None

        def failing_again(tests: Sequence[str | None]) -> Sequence[str | None]:
            again = replayer.replay([failure.step], copy, self._lab.limits)
            return tests if again and again.report.failed in tests else ()

        if not confirmed_failures([failure.report.failed], failing_again):
            return None
        if failure.report.failed:
            return Decision("killed", ROUTE, (failure.report.failed,))
        return _without_failure(failure)


def _without_failure(failure: FailedReplay) -> Decision:
    running = (failure.report.running,) if failure.report.running else ()
    return unfinished(ROUTE, failure.excess or "crashed", running)

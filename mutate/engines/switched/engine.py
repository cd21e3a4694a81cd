"""Deciding mutants on benches. Whatever is in doubt goes to the plain engine."""

from collections.abc import Sequence
from contextlib import nullcontext

from ....trial.lab import Lab
from ...mutant import Decision, Findings, Mutant
from ..benches import Benches, GaveUp
from ..plain import ENDED_PROCESS, OVER_MEMORY
from .batch import Batch, batches
from .bench import Bench, Stop
from .language import Language

ROUTE = "switch"
# Copies make a function's frame larger, so this may be no fault of the mutant.
_RUST_OVERFLOW = "has overflowed its stack"


class SwitchedEngine:
    def __init__(self, lab: Lab, language: Language) -> None:
        self._lab, self._language = lab, language
        self._findings = Findings()
        self._batches: dict[str, Batch] = {}
        self._benches = Benches[Bench](lab)

    def prepare(self, mutants: Sequence[Mutant], findings: Findings) -> None:
        lab, self._findings = self._lab, findings
        findings.flaky |= lab.flaky
        findings.tests = lab.baseline.tests("passed")
        planned = list(batches(lab.project, self._language, mutants))
        self._batches = {mutant: batch for batch in planned for mutant in batch.places}
        if planned:
            self._benches.set_up(
                len(self._batches),
                lambda workspace: nullcontext(Bench(lab, self._language, workspace)),
                [lambda bench: bench.load(planned[0]), Bench.control],
            )

    def decide(self, mutant: Mutant) -> Decision | None:
        batch = self._batches.get(mutant.id)
        if not batch or batch.abandoned:
            return None
        try:
            with self._benches.take() as bench:
                if bench.batch is not batch:
                    bench.load(batch)
                    bench.control()
                return self._decide(bench, *batch.places[mutant.id])
        except GaveUp as error:
            batch.abandoned = True
            self._findings.notes.append(f"Mutants were built one by one, because together {error}.")
            return None

    def lines_run(self, mutant: Mutant) -> None:
        return None

    def close(self) -> None:
        self._benches.close()

    def _decide(self, bench: Bench, host: int, copy: int) -> Decision | None:
        if host not in bench.sieve.hosts or host in bench.run_by_the_build:
            return None
        if copy in bench.sieve.invalid:
            return Decision("invalid", ROUTE)
        steps = [step for step in bench.steps if host in step.reached]
        if not steps:
            return Decision("no_coverage", ROUTE)
        stop = bench.replay(steps, copy, self._lab.limits)
        if stop is None:
            return Decision("survived", ROUTE)
        if stop.excess and not stop.reading.failed:
            return _without_failure(stop)
        if _RUST_OVERFLOW in stop.output or stop.reading.failed in self._findings.flaky:
            return None
        again = bench.replay([stop.step], copy, self._lab.limits)
        if again is None or again.reading.failed != stop.reading.failed:
            return None
        if stop.reading.failed:
            return Decision("killed", ROUTE, (stop.reading.failed,))
        return _without_failure(stop)


def _without_failure(stop: Stop) -> Decision:
    running = (stop.reading.running,) if stop.reading.running else ()
    if stop.excess == "timeout":
        return Decision("timeout", ROUTE, running)
    return Decision("killed", ROUTE, running, OVER_MEMORY if stop.excess else ENDED_PROCESS)

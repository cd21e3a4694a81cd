"""Deciding mutants with the quickest engine that is exact for each."""

import importlib
import pkgutil
import time
from collections.abc import Mapping, Sequence
from typing import Self

from ..core.progress import Progress, silent
from ..trial.lab import Lab
from . import engines
from .cache import Cache
from .mutant import Decision, Engine, Findings, Mutant
from .plain import PlainEngine
from .schedule import decide_all


class Decider:
    """A context manager. The fast engine starts at once, so make it before listing the mutants."""

    def __init__(
        self, lab: Lab, files: Sequence[str], fast: bool = True, exhaustive: bool = False
    ) -> None:
        self.findings = Findings()
        self.reused: set[str] = set()
        self._lab, self._started = lab, time.monotonic()
        self._fast = _fast_engine(lab, files, exhaustive) if fast and files else None
        self._plain = PlainEngine(lab, files, self.findings, exhaustive)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._fast:
            self._fast.close()

    def decide(
        self,
        mutants: Sequence[Mutant],
        progress: Progress = silent,
        budget: float | None = None,
        cache: Cache | None = None,
    ) -> dict[str, Decision]:
        """With a budget, the mutants are started in the given order until it is spent."""
        decisions: dict[str, Decision] = {}
        flaky = self.findings.flaky

        def decide(mutant: Mutant) -> None:
            lines = self._lines_run(mutant) if cache else None
            decision = cache.decision(mutant, lines) if cache else None
            if decision and flaky.isdisjoint(decision.killers):
                self.reused.add(mutant.id)
            else:
                self.reused.discard(mutant.id)
                decision = (self._fast and self._fast.decide(mutant)) or self._plain.decide(mutant)
                if cache:
                    cache.add(mutant, lines, decision, self.findings)
            decisions[mutant.id] = decision
            progress("mutants", len(decisions), len(mutants))

        if not mutants:
            return decisions
        progress("baseline", 0, len(mutants))
        if self._fast:
            self._fast.prepare(mutants, self.findings)
        else:
            self._plain.prepare()
        flaky |= cache.flaky if cache else set()
        jobs = 1 if self.findings.one_at_a_time else self._lab.jobs
        if budget is None:
            mutants = sorted(mutants, key=lambda mutant: mutant.id not in self.findings.slow)
        decide_all(mutants, decide, jobs, budget and self._deadline(budget))
        # A test may have killed before it was found to be flaky.
        while doubtful := [m for m in mutants if _by_chance(decisions.get(m.id), flaky)]:
            decide_all(doubtful, decide, jobs, None)
        return decisions

    def _deadline(self, budget: float) -> float:
        """However long the baseline took, a quarter of the budget is left for mutants."""
        return max(self._started + budget, time.monotonic() + budget / 4)

    def _lines_run(self, mutant: Mutant) -> Mapping[str, Sequence[int]] | None:
        return self._fast.lines_run(mutant) if self._fast else None


def decide_edits(
    lab: Lab, mutants: Sequence[Mutant], progress: Progress = silent
) -> dict[str, Decision]:
    """For edits that come from no catalogue. Raises NotEvaluated on a red baseline."""
    with Decider(lab, sorted({mutant.file for mutant in mutants})) as decider:
        return decider.decide(mutants, progress)


def _by_chance(decision: Decision | None, flaky: set[str]) -> bool:
    if not decision or decision.status != "killed" or decision.reason:
        return False
    return not flaky.isdisjoint(decision.killers)


def _fast_engine(lab: Lab, files: Sequence[str], exhaustive: bool) -> Engine | None:
    for module in pkgutil.iter_modules(engines.__path__):
        make = importlib.import_module(f"{engines.__name__}.{module.name}").engine_for
        engine: Engine | None = make(lab, files, exhaustive)
        if engine:
            return engine
    return None

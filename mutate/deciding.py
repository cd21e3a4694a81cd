"""Deciding a list of mutants on all workers, within a budget and from the cache."""

import copy
import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Self
from weakref import WeakKeyDictionary

from ..core.errors import NotEvaluated
from ..core.progress import Progress, silent
from ..trial.baseline import some_of
from ..trial.combined import Combined
from ..trial.containment import Containment
from ..trial.lab import Lab
from ..trial.loading import NotLoaded
from ..trial.workspace import Cancelled
from .cache import Cache
from .collisions import PortWatch, other_conflict, port_conflict
from .judges import Deferred
from .mutant import Decision, Findings, Mutant
from .suites import SuiteEngines
from .workers import decide_all

# Several checks may ask about one mutant, and a lab's copy of the project never changes.
_KNOWN: WeakKeyDictionary[Lab, tuple[Findings, dict[Mutant, Decision]]] = WeakKeyDictionary()


class Decider:
    """A context manager. The fast engine starts at once, so make it before listing the mutants."""

    def __init__(
        self, lab: Lab, files: Sequence[str], fast: bool = True, exhaustive: bool = False
    ) -> None:
        nothing: tuple[Findings, dict[Mutant, Decision]] = Findings(), {}
        is_usual = fast and not exhaustive
        self.findings, self._known = _KNOWN.setdefault(lab, nothing) if is_usual else nothing
        self.reused: set[str] = set()
        self.cancelled: Cancelled | None = None
        """What ended `decide` early, if anything did."""
        self._lab, self._started = lab, time.monotonic()
        self._files, self._fast, self._exhaustive = files, fast, exhaustive
        # A fast engine runs its own baseline, so skip the lab's unless it is known or needed.
        is_needed = files and (lab.has_baseline or isinstance(lab.runner, Combined))
        self.containment = None if lab.project.sandbox else Containment()
        self._labs = lab.judges if is_needed else [lab]
        self._missed: dict[Mutant, Decision | None] = {}
        self._judges = self._new_judges()
        self._earlier = set(self.findings.flaky), len(self.findings.notes)
        self._ports = PortWatch() if self._jobs > 1 else None
        if not self._known:
            self._judges.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._judges.close()
        if self._ports:
            self._ports.stop()

    def decide(
        self,
        mutants: Sequence[Mutant],
        progress: Progress = silent,
        budget: float | None = None,
        cache: Cache | None = None,
        wanted: Callable[[Mutant, Mapping[str, Decision]], bool] = lambda *_: True,
    ) -> dict[str, Decision]:
        """With a budget, the mutants are started in the given order until it is spent.

        `wanted` is asked before each, with the decisions so far. If the lab is cancelled, the
        result has those that were decided until then.
        """
        flaky = self.findings.flaky
        decisions = {m.id: self._known[m] for m in mutants if m in self._known}
        waiting = [
            m
            for m in mutants
            if m.id not in decisions or _killed_by_flaky_test(self._known[m], flaky)
        ]

        def decide(mutant: Mutant) -> None:
            if self._collided or (
                mutant.id not in decisions and not wanted(mutant, dict(decisions))
            ):
                return
            try:
                decisions[mutant.id] = self._known[mutant] = self._decision(mutant, cache)
            except Deferred as deferred:
                decisions.pop(mutant.id, None)
                self._missed[mutant] = deferred.survival
            progress("mutants", len(decisions), len(mutants))

        def decide_each(some: Sequence[Mutant], budget: float | None) -> None:
            self._in_two_passes(some, decide, lambda m: wanted(m, dict(decisions)), budget)

        if waiting:
            progress("baseline", 0, len(mutants))
            self._prepare(mutants)
        if cache and mutants:
            cache.leave_out(self._lab.left_out if self._lab.has_baseline else ())
            flaky |= cache.flaky
            cache.compare()
        if not waiting:
            return decisions
        examined = set(flaky)
        if budget is None:
            waiting.sort(key=lambda mutant: mutant.id not in self.findings.slow)
        try:
            decide_each(waiting, budget)
            if conflict := self._conflict_among(flaky - examined):
                decisions.clear()
                self._forget(cache)
                self._take_turns(conflict, mutants)
                decide_each(mutants, budget)
            # Decide a mutant again if the test that killed it was later found to be flaky.
            while doubtful := [
                m for m in mutants if _killed_by_flaky_test(decisions.get(m.id), flaky)
            ]:
                self._judges.collect()
                decide_each(doubtful, None)
        except Cancelled as cancelled:
            self.cancelled = cancelled
        self._judges.collect()
        return {
            key: one
            for key, one in dict(decisions).items()
            if not _killed_by_flaky_test(one, flaky)
        }

    def _in_two_passes(
        self,
        mutants: Sequence[Mutant],
        decide: Callable[[Mutant], None],
        is_wanted: Callable[[Mutant], bool],
        budget: float | None,
    ) -> None:
        """The mutants that the likeliest tests miss get new engines, with all of their tests."""
        deadline = budget and self._deadline(budget)
        earlier = set(self._missed)
        decide_all(mutants, decide, self._jobs, deadline)
        rest = [m for m in mutants if m in self._missed and m not in earlier and is_wanted(m)]
        if not rest or self._collided or time.monotonic() > (deadline or math.inf):
            return
        self._judges.collect()
        self._judges.close()
        if not self.findings.one_at_a_time:  # A note on a few tests may not hold for the others.
            del self.findings.notes[self._earlier[1] :]
        self._judges = self._new_judges()
        self._ports = PortWatch() if self._jobs > 1 else None
        self._prepare(rest)
        decide_all(rest, decide, self._jobs, budget and self._deadline(budget))

    def _decision(self, mutant: Mutant, cache: Cache | None) -> Decision:
        decision = cache.decision(mutant) if cache else None
        if decision and self.findings.flaky.isdisjoint(decision.killers):
            self.reused.add(mutant.id)
            return decision
        self.reused.discard(mutant.id)
        decision = self._judges.decide(mutant)
        if cache:
            cache.add(mutant, decision, self.findings)
        return decision

    def _forget(self, cache: Cache | None) -> None:
        self._known.clear()
        self.reused.clear()
        if cache:
            cache.forget()

    @property
    def _jobs(self) -> int:
        return 1 if self.findings.one_at_a_time else self._lab.jobs

    @property
    def _collided(self) -> bool:
        """Whether a control run has shown that the workers of this round disturb each other."""
        return self._jobs > 1 and self._judges.takes_turns

    def _new_judges(self) -> SuiteEngines:
        if not self._labs:
            raise NotEvaluated(
                f"No test passes, with the change or without it: {some_of(self._lab.left_out)}. "
                "See that the tests have the services and settings that they need."
            )
        labs = list(map(self._for_mutants, self._labs))
        return SuiteEngines(
            labs, self._files, self.findings, self._fast, self._exhaustive, dict(self._missed)
        )

    def _for_mutants(self, lab: Lab) -> Lab:
        view = copy.copy(lab)
        view.jobs, view.containment = self._jobs, self.containment
        return view

    def _prepare(self, mutants: Sequence[Mutant]) -> None:
        self._prepare_judges(mutants)
        if ports := self._ports:
            conflict = (
                port_conflict(self._for_mutants(self._lab), ports) if self._jobs > 1 else None
            )
            ports.stop()
            self._ports = None
            if conflict := conflict or self._conflict_among(self.findings.flaky - self._earlier[0]):
                self._take_turns(conflict, mutants)

    def _conflict_among(self, flaky: set[str]) -> str | None:
        """A test that failed while other trials ran may not be flaky at all."""
        if self._collided:
            return "Two runs of the suite at once fail"
        if not flaky or self._jobs == 1:
            return None
        return other_conflict(self._for_mutants(self._lab), flaky)

    def _take_turns(self, conflict: str, mutants: Sequence[Mutant]) -> None:
        """Start again with one worker, without what overlapping runs seemed to show."""
        self._judges.close()
        findings, (flaky, notes) = self.findings, self._earlier
        findings.flaky.intersection_update(flaky)
        findings.notes[notes:] = [f"{conflict}, so one mutant ran at a time."]
        findings.one_at_a_time = True
        self._judges = self._new_judges()
        self._prepare_judges(mutants)

    def _prepare_judges(self, mutants: Sequence[Mutant]) -> None:
        lab, knew = self._lab, self._lab.has_baseline
        try:
            self._judges.prepare(mutants)
        except NotEvaluated as refusal:
            if knew or isinstance(refusal, Cancelled | NotLoaded) or not lab.left_out:
                raise
            self._judges.close()
            self._labs = lab.judges
            self._judges = self._new_judges()
            self._judges.prepare(mutants)

    def _deadline(self, budget: float) -> float:
        """However long the baseline took, a quarter of the budget is left for mutants."""
        return max(self._started + budget, time.monotonic() + budget / 4)


def decide_edits(
    lab: Lab, mutants: Sequence[Mutant], progress: Progress = silent
) -> dict[str, Decision]:
    """Decide edits that are not from the catalogue. Raises NotEvaluated unless all are decided."""
    with Decider(lab, sorted({mutant.file for mutant in mutants})) as decider:
        decisions = decider.decide(mutants, progress)
    if decider.cancelled:
        raise decider.cancelled
    return decisions


def _killed_by_flaky_test(decision: Decision | None, flaky: set[str]) -> bool:
    if not decision or decision.status != "killed" or decision.reason:
        return False
    return not flaky.isdisjoint(decision.killers)

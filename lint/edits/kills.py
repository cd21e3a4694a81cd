"""Runs the old and the new tests on the same mutants, to prove a loss or to clear a rewrite."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from ...core.findings.wording import counted
from ...core.project import Project
from ...core.source import Unreadable
from ...languages.syntax import language_of
from ...mutate.catalogue import list_mutants
from ...mutate.deciding import Decider
from ...mutate.mutant import Decision, Mutant
from ...mutate.schedule import shuffled
from ...project.functions import functions
from ...project.layout import layout_of
from ...trial.coverage.answers import Place
from ...trial.lab import Lab
from .fates import Fate

MOST_MUTANTS = 60
_LEAST_SECONDS = 20
_SHOWN = 60


@dataclass(frozen=True)
class Kills:
    """What the mutants of the functions that one old test runs have shown."""

    lost: list[Mutant]
    """The old test kills these, and no delivered test does."""
    killed: list[str]
    """The ids of those that the old tests kill."""
    is_complete: bool
    """Whether both sides decided every one."""


class KillComparison:
    """`fates` are the old tests to compare, the most suspect first. Each passes."""

    def __init__(
        self, old: Lab, new: Lab, fates: Sequence[Fate], only: Collection[str] | None
    ) -> None:
        self._old, self._new, self._fates, self._only = old, new, fates, only
        self._seconds = max(_LEAST_SECONDS, new.baseline.usage.seconds)

    def of(self, fate: Fate) -> Kills:
        own = self._mutants_of[fate]
        killed = [m for m in own if m in self._killed]
        lost = [m for m in self._lost if not fate.old.keys().isdisjoint(self._before[m].killers)]
        is_complete = all(m in self._before for m in own) and all(
            m in self._after and self._after[m].status in ("killed", "timeout") for m in killed
        )
        return Kills([self._delivered[m] for m in lost], killed, is_complete)

    @property
    def tried(self) -> tuple[str, ...]:
        """The mutants on which a verdict can rest."""
        return tuple(sorted(m for m in self._before if m not in self._killed or m in self._after))

    def is_traded(self, heirs: Collection[str]) -> bool:
        """Whether these new tests kill as many mutants that the old ones missed as were lost."""
        missed = [m for m, decision in self._before.items() if _is_missed(decision)]
        return len(self._killed_by(heirs, missed)) >= len(self._lost)

    def are_killed_by(self, heirs: Collection[str], mutants: Sequence[str]) -> bool:
        others = [m for m in mutants if set(heirs).isdisjoint(self._after[m].killers)]
        return len(self._killed_by(heirs, others)) == len(others)

    def _killed_by(self, tests: Collection[str], ids: Sequence[str]) -> list[str]:
        if not tests:
            return []
        decisions = self._decide(self._new.only(tests), [self._delivered[m] for m in ids])
        return [m for m, one in decisions.items() if one.status in ("killed", "timeout")]

    @cached_property
    def _before(self) -> dict[str, Decision]:
        tests = [test for fate in self._fates for test in fate.old_ids("passed")]
        order = dict.fromkeys(m for fate in self._fates for m in self._mutants_of[fate])
        chosen = [m for m in order if self._only is None or m in self._only][:MOST_MUTANTS]
        return self._decide(self._old.only(tests), [self._restored[m] for m in chosen])

    @cached_property
    def _killed(self) -> list[str]:
        """A mutant that breaks an import or hangs says nothing about an assertion."""
        kills = {m for m, one in self._before.items() if one.status == "killed" and not one.reason}
        return [m for m in self._restored if m in kills]

    @cached_property
    def _after(self) -> dict[str, Decision]:
        return self._decide(self._new, [self._delivered[m] for m in self._killed])

    @cached_property
    def _lost(self) -> list[str]:
        return [m for m in self._killed if m in self._after and _is_missed(self._after[m])]

    def _decide(self, lab: Lab, mutants: Sequence[Mutant]) -> dict[str, Decision]:
        if not mutants:
            return {}
        with Decider(lab, sorted({mutant.file for mutant in mutants})) as decider:
            decisions = decider.decide(mutants, budget=None if self._only else self._seconds)
        if decider.cancelled:
            raise decider.cancelled
        return decisions

    @cached_property
    def _mutants_of(self) -> dict[Fate, list[str]]:
        """A function that few tests run comes first, since no other test may make up for a loss."""
        tests = (test for test in self._new.baseline.tests("passed"))
        runs = (self._new.coverage.functions_run_by(test, shared=False) for test in tests)
        popularity = Counter(place for places in runs for place in places or ())
        places = {
            mutant.id: _place_of(self._old.project, mutant)
            for mutant in shuffled(self._restored.values())
            if mutant.id in self._delivered and not mutant.ignored
        }
        order = sorted(places, key=lambda mutant: popularity[places[mutant]])
        return {
            fate: [m for m in order if run is None or places[m] in run]
            for fate, run in self._run_by.items()
        }

    @cached_property
    def _run_by(self) -> Mapping[Fate, set[Place] | None]:
        return {fate: places_run(self._old, fate.old_ids("passed")) for fate in self._fates}

    @cached_property
    def _files(self) -> list[str]:
        runs = self._run_by.values()
        run = {place.path for places in runs for place in places or ()}
        spoken = {
            language_of(fate.file or "") for fate in self._fates if self._run_by[fate] is None
        }
        product = layout_of(self._new.project).product
        return sorted(
            path for path in product if path in run or language_of(path) in spoken - {None}
        )

    @cached_property
    def _restored(self) -> dict[str, Mutant]:
        """Where tests lie in the source, a mutant has another offset on each side."""
        return dict(_listed(self._old.project, self._files))

    @cached_property
    def _delivered(self) -> dict[str, Mutant]:
        return dict(_listed(self._new.project, self._files))


def places_run(lab: Lab, tests: Sequence[str]) -> set[Place] | None:
    """The functions that these tests ran, or None if that was not recorded."""
    runs = [lab.coverage.functions_run_by(test, shared=False) for test in tests]
    return None if None in runs else {place for run in runs for place in run or () if place.line}


def evidence_of(project: Project, lost: Sequence[Mutant]) -> str:
    mutant, source = lost[0], project.source(lost[0].file)
    edit = mutant.edit
    was, now = (
        " ".join(code.split())[:_SHOWN]
        for code in (source.slice(edit.start, edit.end), edit.replacement)
    )
    what = (
        f"`{now}` for `{was}`" if was and now else f"`{now}` added" if now else f"`{was}` removed"
    )
    more = f" The same holds for {counted(len(lost) - 1, 'more mutant')}." if lost[1:] else ""
    return (
        f"With {what} at {mutant.file}:{source.line_at(edit.start)} the old test fails, and every "
        f"delivered test passes (`deadload show {mutant.id}`).{more}"
    )


def _listed(project: Project, files: Sequence[str]) -> Iterator[tuple[str, Mutant]]:
    mutants = list_mutants(replace(project, change=None), files).mutants
    return ((mutant.id, mutant) for mutant in mutants)


def _place_of(project: Project, mutant: Mutant) -> Place:
    with suppress(Unreadable):
        for function in reversed(functions(project.source(mutant.file))):
            if function.start <= mutant.edit.start < function.end and function.kind != "callback":
                return Place(mutant.file, function.line)
    return Place(mutant.file, 0)


def _is_missed(decision: Decision) -> bool:
    return decision.status in ("survived", "no_coverage")

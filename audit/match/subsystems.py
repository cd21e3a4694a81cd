"""Matches each subsystem with the demo's uses and copies of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...core.model.audit import Place
from ...core.settings import Subsystem
from ..extract.facts import FlowStep, Name
from ..link.program import Program
from ..state.ambiguous_terms import AmbiguousTerms
from ..state.def_use import DefUse
from ..state.ownership import OwnedState, OwnerCandidates, Ownership
from ..state.profiles import StateProfile, StateProfiler
from ..state.pure_functions import PureFunctions
from ..state.usage import DemoUsage, usages
from ..state.variables import StateVariable, is_kept_by_library, states_of
from ..state.words import SearchTerms
from ..state.writes import WriteIndex, record_parts
from .clones import CloneDetector, Copy
from .copies import CopyDetector, DemoCopy
from .unit_names import merged_with_modules, unit_names, unit_terms


@dataclass(frozen=True)
class SubsystemResult:
    """All that was found about one subsystem, from which its verdict follows."""

    subsystem: str
    terms: tuple[str, ...]
    usage: DemoUsage
    copies: Sequence[Copy]
    possible_use: Place | None = None
    """A use that reachability by names found, and that the call graph does not show."""
    is_sure: bool = True
    is_public: bool = False


class Matches(NamedTuple):
    results: list[SubsystemResult]
    demo_state: OwnedState
    """All the state that the demo keeps itself, whether or not it is a copy."""


class SubsystemMatcher:
    def __init__(self, program: Program) -> None:
        self._program = program
        writes = WriteIndex(program)
        self._states = states_of(program, writes)
        self._def_use = DefUse(program, writes)
        self._ownership = Ownership(
            program,
            self._states,
            PureFunctions(program, writes, {s.symbol for s in self._states if s.writes}),
        )
        self._profiler = StateProfiler(program, self._def_use)
        self._clones = CloneDetector(program, writes, self._states)

    def named(self, subsystems: Mapping[str, Subsystem]) -> Matches:
        """A result for each subsystem that the user named."""
        given = {name: entry.terms or (name,) for name, entry in subsystems.items()}
        terms = {name: SearchTerms.of((*found, name)) for name, found in given.items()}
        ambiguous = AmbiguousTerms({name: found.given for name, found in terms.items()})
        by_subsystem = self._ownership.candidates_for(terms, ambiguous)
        kept = self._demo_states()
        options = {state.symbol for state in kept if self._is_options(state)}
        own = (state for state in kept if state.symbol not in options)
        in_demo = filter(None, map(self._profiler.profile, own))
        not_meant = {p: ambiguous.not_meant_by_state(p.state) for p in in_demo}
        results = []
        for name, entry in subsystems.items():
            other_terms = SearchTerms.of(
                term for other in given if other != name for term in given[other]
            )
            candidates = self._with_symbols(entry, by_subsystem[name])
            profiles = [profile for profile, others in not_meant.items() if name not in others]
            usage, copies = self._compare(candidates, profiles, terms[name], other_terms)
            found = [copy.as_copy() for copy in copies] or self._clones.of(usage.owned)
            results.append(SubsystemResult(name, given[name], usage, found))
        return Matches(results, OwnedState(tuple(kept)))

    def unnamed(self) -> Matches:
        """A result for each unit that owns state, and for each other that the demo has copied."""
        program, units = self._program, merged_with_modules(self._ownership.units())
        clones = self._clones.by_unit(units)
        units |= {unit: found.owned for unit, found in clones.items()}
        names = unit_names(units)
        results = [
            SubsystemResult(
                names[unit],
                unit_terms(unit, usage.owned),
                usage,
                clones[unit].copies if unit in clones else (),
            )
            for unit, usage in zip(units, usages(program, list(units.values())), strict=True)
        ]
        return Matches(results, OwnedState(tuple(self._demo_states())))

    def _demo_states(self) -> list[StateVariable]:
        return [s for s in self._states if not is_kept_by_library(self._program, s)]

    def _is_options(self, state: StateVariable) -> bool:
        """Whether it is a copy of the library's default options that is passed back to it."""
        program = self._program
        return any(
            (variable := program.points_to.variable(part, write.step.file))
            and program.in_library(variable)
            for write in state.writes
            for name, part in record_parts(write.value)
            if name == "..." and isinstance(part, Name)
        ) and any(self._is_given_to_library(step) for step in state.readers)

    def _is_given_to_library(self, step: FlowStep) -> bool:
        callees = self._program.graph.targets.get(step.owner, ())
        return any(map(self._program.in_library, callees))

    def _with_symbols(self, entry: Subsystem, candidates: OwnerCandidates) -> OwnerCandidates:
        if not entry.symbols:
            return candidates
        owned = self._ownership.by_symbols(entry.symbols)
        return OwnerCandidates(owned | candidates.named if entry.terms else owned)

    def _compare(
        self,
        candidates: OwnerCandidates,
        profiles: Sequence[StateProfile],
        terms: SearchTerms,
        other_terms: SearchTerms,
    ) -> tuple[DemoUsage, Sequence[DemoCopy]]:
        """Choose among the candidate owners, and return their usage and the demo's copies.

        A use of an uncertain candidate can clear the demo, so those are tried before reporting a
        copy.
        """
        certain = candidates.named
        uncertain = candidates.scattered | candidates.helpers
        uncertain |= OwnedState() if certain else candidates.hinted
        owned_states = (certain, certain | uncertain, candidates.hinted, OwnedState())
        surest, widest, hinted, absent = (
            CopyDetector(self._program, self._def_use, terms, other_terms, usage)
            for usage in usages(self._program, owned_states)
        )
        if surest.usage.sites:
            return surest.usage, surest.copies(profiles)
        if widest.usage.sites:
            apart = widest.independent_copies(profiles, inputs_count=True)
            by_terms = {
                copy.profile
                for copy in absent.own(profiles)
                if not all(change.only_configures for change in copy.computed)
            }
            competing = (
                c.profile in by_terms
                and not widest.only_shares_a_word(c, self._ownership.library_words)
                for c in apart
            )
            if not apart or not (certain or any(competing)):
                return widest.usage, []
        if certain:
            return surest.usage, surest.copies(profiles)
        if candidates.hinted and not hinted.usage.sites:
            return hinted.usage, hinted.copies(profiles)
        copies = absent.copies(profiles)
        return (absent if copies else widest).usage, copies

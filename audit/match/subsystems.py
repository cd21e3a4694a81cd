"""Matches each subsystem with the demo's uses and copies of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...core.model.audit import Place
from ...core.settings import Subsystem
from ..extract.facts import FlowStep, Name, Symbol
from ..extract.files import module_system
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
from .clones import CloneIndex, LibraryUnit, unit_keywords, unit_names, unit_terms
from .copies import CopyDetector, DemoCopy
from .name_index import NameIndex


@dataclass(frozen=True)
class SubsystemResult:
    """All that was found about one subsystem, from which its verdict follows."""

    subsystem: str
    terms: tuple[str, ...]
    usage: DemoUsage
    copies: Sequence[DemoCopy]
    possible_use: Place | None = None
    """A use that reachability by names found, and that the call graph does not show."""
    is_sure: bool = True
    is_public: bool = False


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

    def named(self, subsystems: Mapping[str, Subsystem]) -> list[SubsystemResult]:
        """A result for each subsystem that the user named."""
        given = {name: entry.terms or (name,) for name, entry in subsystems.items()}
        terms = {name: SearchTerms.of((*found, name)) for name, found in given.items()}
        ambiguous = AmbiguousTerms({name: found.given for name, found in terms.items()})
        by_subsystem = self._ownership.candidates_for(terms, ambiguous)
        kept = self._kept(in_library=False)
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
            results.append(SubsystemResult(name, given[name], usage, copies))
        return results

    def unnamed(self) -> list[SubsystemResult]:
        """A result for each unit. Without an API, an application's library may hold clones."""
        program, layout = self._program, self._program.layout
        private = program.library if layout.is_application and not layout.api else frozenset()
        units = self._ownership.units()
        names, keywords = unit_names(units), unit_keywords(units)
        name_index = NameIndex(program, (unit.name for unit in units))
        in_demo = CloneIndex(self._kept(in_library=False), self._profiler)
        in_library = CloneIndex(self._kept(in_library=True) if private else (), self._profiler)
        results = []
        for unit, usage in zip(units, usages(program, list(units.values())), strict=True):
            terms = unit_terms(keywords[unit], usage.owned)
            sought = SearchTerms.of(terms)
            original = LibraryUnit(program, SearchTerms.of(keywords[unit]), usage.owned)
            # A mention is evidence of a clone only if the unit is never used.
            mentions = set() if usage.sites else name_index.files_that_mention(unit)
            if layout.is_application:  # The unit's own file always mentions it.
                mentions = mentions - {unit.file}
            # An application that uses a unit is free to keep state like it elsewhere.
            is_cleared = layout.is_application and bool(usage.sites)
            candidates = [] if is_cleared else in_demo.near(original, sought, mentions)
            if unit.file in private and not usage.sites:
                near = in_library.near(original, sought, mentions)
                candidates += [p for p in near if self._is_unrelated_class(p, unit)]
            # Code in another language could not have used the unit.
            system = module_system(unit.file)
            candidates = [p for p in candidates if module_system(p.state.symbol.file) is system]
            detector = CopyDetector(program, self._def_use, sought, SearchTerms(()), usage)
            own = detector.own(candidates)
            alike = [c.profile for c in own if original.is_clone(c, mentioned=c.file in mentions)]
            clones = detector.copies(alike, named=False)
            results.append(SubsystemResult(names[unit], terms, usage, clones))
        return results

    def _kept(self, *, in_library: bool) -> list[StateVariable]:
        return [s for s in self._states if is_kept_by_library(self._program, s) == in_library]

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

    def _is_unrelated_class(self, profile: StateProfile, unit: Symbol) -> bool:
        """Whether the two share no ancestor. Classes that do are alike by design."""
        ancestry = self._program.points_to.ancestry
        return set(ancestry(profile.state.unit)).isdisjoint(ancestry(unit))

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
            by_terms = {copy.profile for copy in absent.own(profiles) if copy.computed}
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

"""Decides whether the demo has its own state for a subsystem that the user named by terms.

The more the demo uses the library, the more evidence a copy needs. If it never calls the library,
any state of its own for that subsystem is enough. If it does, its state may only store the
library's results or be an input to it, so the demo must be seen to compute the same thing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..extract.facts import Compound, Constant, Expression, Form, Kind, Symbol, walk
from ..link.points_to_sets import RECEIVERS
from ..link.program import Program
from ..link.use_sites import UseSite
from ..state.def_use import DefUse
from ..state.ownership import OwnedState
from ..state.profiles import StateChange, StateProfile, has_arithmetic
from ..state.usage import DemoUsage, discards_result
from ..state.variables import Lifetime, StateVariable, named_function
from ..state.words import GENERIC, TRANSITIONS, SearchTerms, Words, senses, spelled, words, words_of
from ..state.writes import WriteKind
from .clones import Copy


@dataclass(frozen=True)
class DemoCopy:
    """A state variable of the demo that may duplicate a subsystem."""

    profile: StateProfile
    changes: Sequence[StateChange]
    """The writes whose values do not come from the library."""

    @property
    def computed(self) -> list[StateChange]:
        return [change for change in self.changes if change.computes]

    def as_copy(self) -> Copy:
        changes = sorted(self.changes, key=lambda change: not change.computes)
        state = replace(self.profile.state, writes=tuple(change.write for change in changes))
        return Copy(state.unit, OwnedState((state,)))


@dataclass(frozen=True)
class CopyDetector:
    """Compares the demo's state with one subsystem of the library."""

    program: Program
    def_use: DefUse
    terms: SearchTerms
    other_terms: SearchTerms
    """The terms of all other subsystems."""
    usage: DemoUsage

    def copies(self, profiles: Sequence[StateProfile]) -> list[DemoCopy]:
        if not self.usage.sites:
            return self.independent_copies(profiles)
        return [
            copy
            for copy in self.own(profiles)
            if self._shadows_with_constants(copy.profile) or self._recomputes(copy)
        ]

    def independent_copies(
        self, profiles: Sequence[StateProfile], *, inputs_count: bool = False
    ) -> list[DemoCopy]:
        """State for this subsystem that neither comes from the library nor goes to it."""
        return [
            copy
            for copy in self.own(profiles)
            if not all(self._is_triggered_by_library(change) for change in copy.changes)
            if not self._is_input(copy) or (inputs_count and copy.computed)
        ]

    def only_shares_a_word(self, copy: DemoCopy, library_words: Words) -> bool:
        """Whether its name matches a term, but also has a word that the library never uses.

        For example, `loaded_files` is not the load of a lift whose library never mentions files.
        """
        state = copy.profile.state
        strange = state.distinctive - library_words
        return self.terms.match(state.words) and not all(map(self.terms.covers, strange))

    def own(self, profiles: Sequence[StateProfile]) -> list[DemoCopy]:
        """The demo's state for this subsystem that does more than store the library's results."""
        found = []
        for profile in profiles:
            if self._belongs(profile) and profile.state not in self.usage.owned.states:
                changes = [c for c in profile.changes if not self._comes_from_library(c)]
                if len(changes) < len(profile.changes):  # Resetting a stored result is fine.
                    changes = [change for change in changes if not change.is_reset]
                if not all(c.is_fixed for c in changes) or self._is_flag(profile, changes):
                    found.append(DemoCopy(profile, changes))
        return found

    def _recomputes(self, copy: DemoCopy) -> bool:
        """Whether a demo that calls the library also does the same work itself."""
        if all(change.is_reset and self._calls_in_same_branch(change) for change in copy.computed):
            return False
        if self._is_generic_loop_variable(copy):
            return False
        return (
            self._replaces_unreached_code(copy)
            or self._replaces_result(copy)
            or self._is_second_implementation(copy)
        )

    def _shadows_with_constants(self, profile: StateProfile) -> bool:
        """Whether the demo stores a constant where it discards the library's result."""
        state, changes = profile.state, profile.changes
        if not (self.usage.is_dropped and state.readers and self.terms.match(state.words)):
            return False
        picks = profile.is_switch or any(_picks_a_constant(c.write.value) for c in changes)
        if not picks or any(
            self._comes_from_library(c) or self._is_triggered_by_library(c) for c in changes
        ):
            return False
        dropped = (site for site in self.usage.sites if discards_result(self.program, site))
        scopes = {site.step.scope for site in dropped}
        beside = all(change.write.step.scope in scopes for change in changes)
        return beside and self._uses_library_words(profile) and state.symbol not in self._inputs

    def _comes_from_library(self, change: StateChange) -> bool:
        return any(map(self.usage.leads_here, change.sources))

    def _is_flag(self, profile: StateProfile, changes: Sequence[StateChange]) -> bool:
        """Whether state that only takes fixed values still represents the subsystem."""
        if not changes:
            return False
        named = profile.affects_control_flow and self.terms.match(profile.state.words)
        switched = profile.is_switch and self._mostly_names_subsystem(changes)
        return named or switched or self._shadows_with_constants(profile)

    def _mostly_names_subsystem(self, changes: Sequence[StateChange]) -> bool:
        """Whether most of the writes are in code that is named for the subsystem.

        Half is enough if no other subsystem matches, since `pause` sets what `resume` clears.
        """
        ours = list(filter(self._names_subsystem, changes))
        if 2 * len(ours) != len(changes):
            return 2 * len(ours) > len(changes)
        contested = any(self.other_terms.match(change.context) for change in changes)
        return bool(ours) and not contested and not any(map(self._comes_from_library, ours))

    def _names_subsystem(self, change: StateChange) -> bool:
        """Whether a write's context matches. Names at the write outweigh those of its callers."""
        local = change.local_words
        said = self.terms.match(local) or not self.other_terms.match(local)
        return said and self.terms.match(change.context)

    def _belongs(self, profile: StateProfile) -> bool:
        """Whether names tie the state to this subsystem: its own, its writers' or its readers'."""
        state = profile.state
        if self.terms.match(state.words):
            return not (profile.is_sink and state.lifetime is Lifetime.LOOP)
        if profile.is_sink or self.other_terms.match(state.words):
            return False
        active = [change for change in profile.changes if not change.is_fixed]
        if self._mostly_names_subsystem(profile.changes if profile.is_switch else active):
            return True
        if state.lifetime is Lifetime.LOOP and not profile.affects_control_flow:
            return False
        if self.terms.match(profile.read_as):
            return True
        akin = self.terms.match(state.enclosing_words) or bool(state.words & self._state_words)
        return akin and any(change.computes for change in active)

    def _is_generic_loop_variable(self, copy: DemoCopy) -> bool:
        """Whether it is an `index` or a `count`, which any loop may have."""
        state = copy.profile.state
        plain = state.lifetime is Lifetime.LOOP and state.words <= GENERIC
        return plain and not any(map(self._names_subsystem, copy.changes))

    def _replaces_result(self, copy: DemoCopy) -> bool:
        """Whether the demo discards the library's result, and acts on its own state instead."""
        if not self.usage.is_dropped or all(map(self._is_triggered_by_library, copy.changes)):
            return False
        profile = copy.profile
        if profile.affects_control_flow:
            return self._uses_library_words(profile) or self._competes_with_calls(copy)
        return any(map(self._recomputes_beside_call, copy.computed))

    def _competes_with_calls(self, copy: DemoCopy) -> bool:
        """Whether there is evidence beyond a name, which is needed if no call has a result."""
        sites = self.usage.sites
        if any(self.program.returns(site.target) for site in sites):
            return True
        callers = {site.step.scope for site in sites}
        return any(self._names_subsystem(c) or c.write.step.scope in callers for c in copy.computed)

    def _recomputes_beside_call(self, change: StateChange) -> bool:
        """Whether the demo computes a value next to a call, from the same arguments."""
        write = change.write
        worked_out = has_arithmetic(write.value)
        if write.how is WriteKind.COUNT:
            alike = any(WriteKind.COUNT in _operations(state) for state in self.usage.owned.states)
            sites = self._calls_in_same_branch(change) if worked_out and alike else []
        elif write.how in (WriteKind.ASSIGN, WriteKind.PUT) and not _collects(write.value):
            sites = [
                site
                for site in self._calls_in_same_branch(change)
                if self.program.returns(site.target)
            ]
        else:
            return False
        shared = self._given_at(sites) & change.sources
        return any(source.name not in RECEIVERS for source in shared)

    def _calls_in_same_branch(self, change: StateChange) -> list[UseSite]:
        step = change.write.step
        sites = self.usage.sites
        return [s for s in sites if s.step.scope is step.scope and s.step.guard is step.guard]

    def _only_records(self, copy: DemoCopy) -> bool:
        """Whether the state only counts calls, or stores results and later removes them."""
        stores_results = any(map(self._comes_from_library, copy.profile.changes))
        return all(
            (stores_results and change.write.how is WriteKind.REMOVE)
            or (change.is_constant_increment and self._calls_in_same_branch(change))
            for change in copy.computed
        )

    def _is_second_implementation(self, copy: DemoCopy) -> bool:
        """Whether the demo uses the library in one place, and redoes its work in another."""
        profile = copy.profile
        own = any(
            change.branches_on_old_value or not self._is_triggered_by_library(change)
            for change in copy.computed
        )
        named = self.terms.match(profile.state.words) and self._uses_library_words(profile)
        if not (own and profile.affects_control_flow and named):
            return False
        return not (self._is_input(copy) or self._only_records(copy))

    def _replaces_unreached_code(self, copy: DemoCopy) -> bool:
        """Whether it resembles state or a function of the library that is unreachable."""
        live, profile = self.program.live, copy.profile
        own = profile.state.words - GENERIC
        for state in self.usage.owned.states:
            unreached = [write for write in state.writes if write.step.owner not in live]
            alike = own & state.words and own <= state.words | words(state.unit.name)
            if alike and unreached and len(unreached) == len(state.writes):
                return (
                    bool(_operations(state) & _operations(profile.state))
                    or profile.affects_control_flow
                )
        owned, stores_results = (
            self.usage.owned,
            any(map(self._comes_from_library, profile.changes)),
        )
        writers = (w for w in owned.writers if stores_results or w not in owned.transitions)
        idle = (writer for writer in writers if writer not in live)
        names = (words(named_function(writer).name) - self._reached_words for writer in idle)
        return profile.affects_control_flow and any(
            name <= change.context | own
            for name in filter(self.terms.match, names)
            for change in copy.computed
        )

    def _is_triggered_by_library(self, change: StateChange) -> bool:
        return any(map(self.usage.leads_here, change.triggers))

    def _is_input(self, copy: DemoCopy) -> bool:
        """Whether the state is passed to the library, and never set from the library's results."""
        only_own = len(copy.changes) == len(copy.profile.changes)
        return only_own and copy.profile.state.symbol in self._inputs

    def _uses_library_words(self, profile: StateProfile) -> bool:
        """Whether the subsystem's code or terms use every distinctive word of its name.

        For example, `selectedTab` is not the selection of a table that never mentions tabs.
        """
        state = profile.state
        lists = (word for word in spelled(state.label) if word.endswith(("ers", "ors")))
        # A list of `voters` is not a list of votes, although the two share a stem.
        if not senses(*lists) <= senses(*self.terms.given, *self._names):
            return False
        return all(map(self.terms.covers, state.distinctive - self._vocabulary))

    @cached_property
    def _inputs(self) -> set[Symbol]:
        return self._given_at(self.usage.sites)

    def _given_at(self, sites: Sequence[UseSite]) -> set[Symbol]:
        found: set[Symbol] = set()
        for site in sites:
            for call in site.calls():
                found |= self.def_use.of(call.all_arguments(), site.step.scope)
        return found

    @cached_property
    def _state_words(self) -> Words:
        return frozenset().union(*(state.words for state in self.usage.owned.states)) - GENERIC

    @cached_property
    def _reached_words(self) -> Words:
        writers = (writer for writer in self.usage.owned.writers if writer in self.program.live)
        return words_of(named_function(writer).name for writer in writers) | GENERIC | TRANSITIONS

    @cached_property
    def _vocabulary(self) -> Words:
        return words_of(self._names)

    @cached_property
    def _names(self) -> list[str]:
        owned = self.usage.owned
        functions = [symbol for symbol in owned.code if symbol.kind is Kind.FUNCTION]
        parameters = [parameter for function in functions for parameter in function.parameters]
        names = [symbol.name for symbol in (*owned.units, *functions, *parameters)]
        return [*names, *(state.label for state in owned.states)]


def _collects(value: Expression) -> bool:
    return any(getattr(part, "form", None) in (Form.COLLECTION, Form.TEXT) for part in walk(value))


def _picks_a_constant(value: Expression) -> bool:
    if not (isinstance(value, Compound) and value.form is Form.CHOICE):
        return False
    return all(isinstance(part, Constant) or _picks_a_constant(part) for part in value.parts[1:])


def _operations(state: StateVariable) -> set[WriteKind]:
    return {write.how for write in state.writes}

"""Whether the demo has its own copy of a subsystem.

The more the demo uses the library, the more it takes to show a copy. Where it never calls the
library, any state of its own for that subsystem will do. Where it does call it, its state may be a
mere record of the library's answers or an input to them, so it must be seen to compute the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..extract.facts import Compound, Constant, Expression, Form, Kind, Symbol, walk
from ..link.points_to_sets import RECEIVERS
from ..link.program import Program
from ..link.use_sites import UseSite
from ..state.def_use import DefUse
from ..state.profiles import StateChange, StateProfile, has_arithmetic
from ..state.usage import DemoUsage, discards_result
from ..state.variables import Lifetime, StateVariable, named_function
from ..state.words import GENERIC, TRANSITIONS, SearchTerms, Words, senses, spelled, words, words_of
from ..state.writes import WriteKind


@dataclass(frozen=True)
class DemoCopy:
    profile: StateProfile
    changes: Sequence[StateChange]
    """The writes whose values do not come from the library."""

    @property
    def computed(self) -> list[StateChange]:
        return [change for change in self.changes if change.computes]

    @property
    def file(self) -> str:
        return self.profile.state.symbol.file


@dataclass(frozen=True)
class CopyDetector:
    """One subsystem, as the library has it and the demo uses it."""

    program: Program
    def_use: DefUse
    terms: SearchTerms
    other_terms: SearchTerms
    """The terms of all other subsystems."""
    usage: DemoUsage

    def copies(self, profiles: Sequence[StateProfile], *, named: bool = True) -> list[DemoCopy]:
        """Terms that nobody gave are too loose to show a copy beside a library that is in use."""
        if not self.usage.sites:
            return self.independent_copies(profiles)
        near = [p for p in profiles if named or p.state.symbol.file in self._direct_users]
        return [
            copy
            for copy in self.own(near)
            if self._shadows_with_constants(copy.profile) or self._recomputes(copy, named=named)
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
        """`loaded_files` only shares a word with a lift's load, as its library knows no files."""
        state = copy.profile.state
        strange = state.distinctive - library_words
        return self.terms.match(state.words) and not all(map(self.terms.covers, strange))

    def own(self, profiles: Sequence[StateProfile]) -> list[DemoCopy]:
        """The state of this subsystem that does not just hold the library's answers."""
        found = []
        for profile in profiles:
            if self._belongs(profile) and profile.state not in self.usage.owned.states:
                changes = [c for c in profile.changes if not self._comes_from_library(c)]
                if len(changes) < len(profile.changes):  # Starting over is no second opinion.
                    changes = [change for change in changes if not change.is_reset]
                if any(not change.is_fixed for change in changes) or self._is_flag(
                    profile, changes
                ):
                    found.append(DemoCopy(profile, changes))
        return found

    def _recomputes(self, copy: DemoCopy, *, named: bool) -> bool:
        if all(change.is_reset and self._calls_in_same_branch(change) for change in copy.computed):
            return False
        if self._is_generic_loop_variable(copy):
            return False
        return (
            self._replaces_unreached_code(copy)
            or self._replaces_result(copy)
            or (named and self._is_second_implementation(copy))
        )

    def _shadows_with_constants(self, profile: StateProfile) -> bool:
        """Wherever the demo drops the library's answer, it picks a constant of its own instead."""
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
        """It only ever takes fixed values, and still stands for something."""
        if not changes:
            return False
        named = profile.affects_control_flow and self.terms.match(profile.state.words)
        switched = profile.is_switch and self._mostly_names_subsystem(changes)
        return named or switched or self._shadows_with_constants(profile)

    def _mostly_names_subsystem(self, changes: Sequence[StateChange]) -> bool:
        """Half will do where no other subsystem has a say: `pause` sets what `resume` clears."""
        ours = list(filter(self._names_subsystem, changes))
        if 2 * len(ours) != len(changes):
            return 2 * len(ours) > len(changes)
        contested = any(self.other_terms.match(change.context) for change in changes)
        return bool(ours) and not contested and not any(map(self._comes_from_library, ours))

    def _names_subsystem(self, change: StateChange) -> bool:
        """What is said at the write itself outweighs the names of its callers."""
        said = self.terms.match(change.local_words) or not self.other_terms.match(
            change.local_words
        )
        return said and self.terms.match(change.context)

    def _belongs(self, profile: StateProfile) -> bool:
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
        """Any loop may have an `index` or a `count`, whatever the subsystems are called."""
        state = copy.profile.state
        plain = state.lifetime is Lifetime.LOOP and state.words <= GENERIC
        return plain and not any(map(self._names_subsystem, copy.changes))

    def _replaces_result(self, copy: DemoCopy) -> bool:
        """The demo drops the library's answer, and acts on its own."""
        if not self.usage.is_dropped or all(map(self._is_triggered_by_library, copy.changes)):
            return False
        profile = copy.profile
        if profile.affects_control_flow:
            return self._uses_library_words(profile) or self._competes_with_calls(copy)
        like = self._uses_library_words(profile) and self._shares_a_state_name(profile)
        return like or any(map(self._recomputes_beside_call, copy.computed))

    def _competes_with_calls(self, copy: DemoCopy) -> bool:
        """A library that is only told things has no answer to replace: a name is too little."""
        sites = self.usage.sites
        if any(self.program.returns(site.target) for site in sites):
            return True
        callers = {site.step.scope for site in sites}
        return any(self._names_subsystem(c) or c.write.step.scope in callers for c in copy.computed)

    def _recomputes_beside_call(self, change: StateChange) -> bool:
        """Right beside a call, and from what that is given, the demo works out its own value."""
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
        """It counts the calls, or keeps the library's answers and later lets them go."""
        stores_results = any(map(self._comes_from_library, copy.profile.changes))
        return all(
            (stores_results and change.write.how is WriteKind.REMOVE)
            or (change.is_constant_increment and self._calls_in_same_branch(change))
            for change in copy.computed
        )

    def _shares_a_state_name(self, profile: StateProfile) -> bool:
        own = profile.state.words - GENERIC
        return any(own & state.words for state in self.usage.owned.states)

    def _is_second_implementation(self, copy: DemoCopy) -> bool:
        """The demo uses the library in one place, and does the same work itself in another."""
        profile = copy.profile
        own = any(
            change.branches_on_old_value or not self._is_triggered_by_library(change)
            for change in copy.computed
        )
        named = self.terms.match(profile.state.words) and self._uses_library_words(profile)
        if not (own and profile.affects_control_flow and (named or self._is_rewrite(profile))):
            return False
        return not (self._is_input(copy) or self._only_records(copy))

    def _is_rewrite(self, profile: StateProfile) -> bool:
        """Its functions are named for the subsystem, and it is a set that grows and shrinks."""
        if not all(self.terms.match(words(writer.name)) for writer in profile.state.writers):
            return False
        states = self.usage.owned.states
        return _grows_and_shrinks(profile.state) and any(map(_grows_and_shrinks, states))

    def _replaces_unreached_code(self, copy: DemoCopy) -> bool:
        """It is the like of state, or of a function, that the library has and nothing reaches."""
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
        """State that the library is given is an input, unless the library also computes it."""
        only_own = len(copy.changes) == len(copy.profile.changes)
        return only_own and copy.profile.state.symbol in self._inputs

    def _uses_library_words(self, profile: StateProfile) -> bool:
        """`selectedTab` is not a table's selection, if the library never speaks of tabs."""
        state = profile.state
        lists = (word for word in spelled(state.label) if word.endswith(("ers", "ors")))
        # Nor are `voters` the votes, though the two have one stem.
        if not senses(*lists) <= senses(*self.terms.given, *self._names):
            return False
        return all(map(self.terms.covers, state.distinctive - self._vocabulary))

    @cached_property
    def _direct_users(self) -> set[str]:
        code = set(self.usage.owned.code)
        return {site.step.owner.file for site in self.usage.sites if site.target in code}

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


def _grows_and_shrinks(state: StateVariable) -> bool:
    return _operations(state) >= {WriteKind.ADD, WriteKind.REMOVE}


def _operations(state: StateVariable) -> set[WriteKind]:
    return {write.how for write in state.writes}

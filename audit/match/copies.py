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
from ..link.use_sites import Site
from ..state.def_use import Origins
from ..state.profiles import Change, Profile, has_arithmetic
from ..state.usage import Usage, drops_an_answer
from ..state.variables import Lifetime, State, named_function
from ..state.words import GENERIC, TRANSITIONS, Terms, Words, senses, spelled, words, words_of
from ..state.writes import How


@dataclass(frozen=True)
class Copy:
    profile: Profile
    changes: Sequence[Change]
    """The writes whose values do not come from the library."""

    @property
    def computed(self) -> list[Change]:
        return [change for change in self.changes if change.computes]

    @property
    def file(self) -> str:
        return self.profile.state.symbol.file


@dataclass(frozen=True)
class Comparison:
    """One subsystem, as the library has it and the demo uses it."""

    program: Program
    origins: Origins
    terms: Terms
    rivals: Terms
    """The terms of all other subsystems."""
    usage: Usage

    def copies(self, profiles: Sequence[Profile], *, named: bool = True) -> list[Copy]:
        """Terms that nobody gave are too loose to show a copy beside a library that is in use."""
        if not self.usage.sites:
            return self.kept_apart(profiles)
        near = [p for p in profiles if named or p.state.symbol.file in self._direct_users]
        return [
            copy
            for copy in self.own(near)
            if self._mirrors(copy.profile) or self._recomputes(copy, named=named)
        ]

    def kept_apart(self, profiles: Sequence[Profile], *, inputs_count: bool = False) -> list[Copy]:
        """State for this subsystem that neither comes from the library nor goes to it."""
        return [
            copy
            for copy in self.own(profiles)
            if not all(self._is_prompted(change) for change in copy.changes)
            if not self._is_input(copy) or (inputs_count and copy.computed)
        ]

    def is_namesake(self, copy: Copy) -> bool:
        """`loaded_files` only shares a word with a lift's load, as its library knows no files."""
        state = copy.profile.state
        strange = state.distinctive - self.program.library_words
        return self.terms.match(state.words) and not all(map(self.terms.covers, strange))

    def own(self, profiles: Sequence[Profile]) -> list[Copy]:
        """The state of this subsystem that does not just hold the library's answers."""
        found = []
        for profile in profiles:
            if self._belongs(profile) and profile.state not in self.usage.holding.states:
                changes = [c for c in profile.changes if not self._is_answer(c)]
                if len(changes) < len(profile.changes):  # Starting over is no second opinion.
                    changes = [change for change in changes if not change.is_reset]
                if any(not change.is_fixed for change in changes) or self._is_flag(
                    profile, changes
                ):
                    found.append(Copy(profile, changes))
        return found

    def _recomputes(self, copy: Copy, *, named: bool) -> bool:
        if all(change.is_reset and self._beside(change) for change in copy.computed):
            return False
        if self._is_everyday(copy):
            return False
        return self._stands_in(copy) or self._replaces(copy) or (named and self._is_second(copy))

    def _mirrors(self, profile: Profile) -> bool:
        """Wherever the demo drops the library's answer, it picks a constant of its own instead."""
        state, changes = profile.state, profile.changes
        if not (self.usage.is_dropped and state.readers and self.terms.match(state.words)):
            return False
        picks = profile.is_switch or any(_picks_a_constant(c.write.value) for c in changes)
        if not picks or any(self._is_answer(c) or self._is_prompted(c) for c in changes):
            return False
        dropped = (site for site in self.usage.sites if drops_an_answer(self.program, site))
        scopes = {site.step.scope for site in dropped}
        beside = all(change.write.step.scope in scopes for change in changes)
        return beside and self._is_familiar(profile) and state.symbol not in self._inputs

    def _is_answer(self, change: Change) -> bool:
        return any(map(self.usage.leads_here, change.sources))

    def _is_flag(self, profile: Profile, changes: Sequence[Change]) -> bool:
        """It only ever takes fixed values, and still stands for something."""
        if not changes:
            return False
        named = profile.is_consulted and self.terms.match(profile.state.words)
        switched = profile.is_switch and self._is_mostly_ours(changes)
        return named or switched or self._mirrors(profile)

    def _is_mostly_ours(self, changes: Sequence[Change]) -> bool:
        """Half will do where no other subsystem has a say: `pause` sets what `resume` clears."""
        ours = list(filter(self._is_ours, changes))
        if 2 * len(ours) != len(changes):
            return 2 * len(ours) > len(changes)
        contested = any(self.rivals.match(change.context) for change in changes)
        return bool(ours) and not contested and not any(map(self._is_answer, ours))

    def _is_ours(self, change: Change) -> bool:
        """What is said at the write itself outweighs the names of its callers."""
        said = self.terms.match(change.occasion) or not self.rivals.match(change.occasion)
        return said and self.terms.match(change.context)

    def _belongs(self, profile: Profile) -> bool:
        state = profile.state
        if self.terms.match(state.words):
            return not (profile.is_sink and state.lifetime is Lifetime.LOOP)
        if profile.is_sink or self.rivals.match(state.words):
            return False
        active = [change for change in profile.changes if not change.is_fixed]
        if self._is_mostly_ours(profile.changes if profile.is_switch else active):
            return True
        if state.lifetime is Lifetime.LOOP and not profile.is_consulted:
            return False
        if self.terms.match(profile.read_as):
            return True
        akin = self.terms.match(state.home_words) or bool(state.words & self._state_words)
        return akin and any(change.computes for change in active)

    def _is_everyday(self, copy: Copy) -> bool:
        """Any loop may have an `index` or a `count`, whatever the subsystems are called."""
        state = copy.profile.state
        plain = state.lifetime is Lifetime.LOOP and state.words <= GENERIC
        return plain and not any(map(self._is_ours, copy.changes))

    def _replaces(self, copy: Copy) -> bool:
        """The demo drops the library's answer, and acts on its own."""
        if not self.usage.is_dropped or all(map(self._is_prompted, copy.changes)):
            return False
        profile = copy.profile
        if profile.is_consulted:
            return self._is_familiar(profile) or self._is_involved(copy)
        like = self._is_familiar(profile) and self._has_like(profile)
        return like or any(map(self._redoes, copy.computed))

    def _is_involved(self, copy: Copy) -> bool:
        """A library that is only told things has no answer to replace: a name is too little."""
        sites = self.usage.sites
        if any(self.program.returns(site.target) for site in sites):
            return True
        callers = {site.step.scope for site in sites}
        return any(self._is_ours(c) or c.write.step.scope in callers for c in copy.computed)

    def _redoes(self, change: Change) -> bool:
        """Right beside a call, and from what that is given, the demo works out its own value."""
        write = change.write
        worked_out = has_arithmetic(write.value)
        if write.how is How.COUNT:
            alike = any(How.COUNT in _operations(state) for state in self.usage.holding.states)
            sites = self._beside(change) if worked_out and alike else []
        elif write.how in (How.ASSIGN, How.PUT) and not _collects(write.value):
            sites = [site for site in self._beside(change) if self.program.returns(site.target)]
        else:
            return False
        shared = self._given_at(sites) & change.sources
        return any(source.name not in RECEIVERS for source in shared)

    def _beside(self, change: Change) -> list[Site]:
        step = change.write.step
        sites = self.usage.sites
        return [s for s in sites if s.step.scope is step.scope and s.step.guard is step.guard]

    def _only_records(self, copy: Copy) -> bool:
        """It counts the calls, or keeps the library's answers and later lets them go."""
        has_answers = any(map(self._is_answer, copy.profile.changes))
        return all(
            (has_answers and change.write.how is How.REMOVE)
            or (change.is_tick and self._beside(change))
            for change in copy.computed
        )

    def _has_like(self, profile: Profile) -> bool:
        own = profile.state.words - GENERIC
        return any(own & state.words for state in self.usage.holding.states)

    def _is_second(self, copy: Copy) -> bool:
        """The demo uses the library in one place, and does the same work itself in another."""
        profile = copy.profile
        own = any(change.decides or not self._is_prompted(change) for change in copy.computed)
        named = self.terms.match(profile.state.words) and self._is_familiar(profile)
        if not (own and profile.is_consulted and (named or self._is_rewrite(profile))):
            return False
        return not (self._is_input(copy) or self._only_records(copy))

    def _is_rewrite(self, profile: Profile) -> bool:
        """Its functions are named for the subsystem, and it is a set that grows and shrinks."""
        if not all(self.terms.match(words(writer.name)) for writer in profile.state.writers):
            return False
        states = self.usage.holding.states
        return _grows_and_shrinks(profile.state) and any(map(_grows_and_shrinks, states))

    def _stands_in(self, copy: Copy) -> bool:
        """It is the like of state, or of a function, that the library has and nothing reaches."""
        live, profile = self.program.live, copy.profile
        own = profile.state.words - GENERIC
        for state in self.usage.holding.states:
            unreached = [write for write in state.writes if write.step.owner not in live]
            alike = own & state.words and own <= state.words | words(state.unit.name)
            if alike and unreached and len(unreached) == len(state.writes):
                return bool(_operations(state) & _operations(profile.state)) or profile.is_consulted
        holding, has_answers = self.usage.holding, any(map(self._is_answer, profile.changes))
        writers = (w for w in holding.writers if has_answers or w not in holding.transitions)
        idle = (writer for writer in writers if writer not in live)
        names = (words(named_function(writer).name) - self._reached_words for writer in idle)
        return profile.is_consulted and any(
            name <= change.context | own
            for name in filter(self.terms.match, names)
            for change in copy.computed
        )

    def _is_prompted(self, change: Change) -> bool:
        return any(map(self.usage.leads_here, change.prompts))

    def _is_input(self, copy: Copy) -> bool:
        """State that the library is given is an input, unless the library also computes it."""
        only_own = len(copy.changes) == len(copy.profile.changes)
        return only_own and copy.profile.state.symbol in self._inputs

    def _is_familiar(self, profile: Profile) -> bool:
        """`selectedTab` is not a table's selection, if the library never speaks of tabs."""
        state = profile.state
        lists = (word for word in spelled(state.label) if word.endswith(("ers", "ors")))
        # Nor are `voters` the votes, though the two have one stem.
        if not senses(*lists) <= senses(*self.terms.given, *self._names):
            return False
        return all(map(self.terms.covers, state.distinctive - self._vocabulary))

    @cached_property
    def _direct_users(self) -> set[str]:
        code = set(self.usage.holding.code)
        return {site.step.owner.file for site in self.usage.sites if site.target in code}

    @cached_property
    def _inputs(self) -> set[Symbol]:
        return self._given_at(self.usage.sites)

    def _given_at(self, sites: Sequence[Site]) -> set[Symbol]:
        found: set[Symbol] = set()
        for site in sites:
            for call in site.calls():
                given = [*call.arguments, *(value for _, value in call.keywords)]
                found |= self.origins.of(given, site.step.scope)
        return found

    @cached_property
    def _state_words(self) -> Words:
        return frozenset().union(*(state.words for state in self.usage.holding.states)) - GENERIC

    @cached_property
    def _reached_words(self) -> Words:
        writers = (writer for writer in self.usage.holding.writers if writer in self.program.live)
        return words_of(named_function(writer).name for writer in writers) | GENERIC | TRANSITIONS

    @cached_property
    def _vocabulary(self) -> Words:
        return words_of(self._names)

    @cached_property
    def _names(self) -> list[str]:
        holding = self.usage.holding
        functions = [symbol for symbol in holding.code if symbol.kind is Kind.FUNCTION]
        parameters = [parameter for function in functions for parameter in function.parameters]
        names = [symbol.name for symbol in (*holding.units, *functions, *parameters)]
        return [*names, *(state.label for state in holding.states)]


def _collects(value: Expression) -> bool:
    return any(getattr(part, "form", None) in (Form.COLLECTION, Form.TEXT) for part in walk(value))


def _picks_a_constant(value: Expression) -> bool:
    if not (isinstance(value, Compound) and value.form is Form.CHOICE):
        return False
    return all(isinstance(part, Constant) or _picks_a_constant(part) for part in value.parts[1:])


def _grows_and_shrinks(state: State) -> bool:
    return _operations(state) >= {How.ADD, How.REMOVE}


def _operations(state: State) -> set[How]:
    return {write.how for write in state.writes}

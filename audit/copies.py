"""Whether the demo has its own copy of a subsystem.

The more the demo uses the library, the more it takes to show a copy. Where it never calls the
library, any state of its own for that subsystem will do. Where it does call it, its state may be a
mere record of the library's answers or an input to them, so it must be seen to compute the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..core.facts import Kind, Symbol
from .origins import Origins
from .profiles import Change, Profile
from .program import Program
from .state import Lifetime, State, named_function
from .usage import Usage
from .words import GENERIC, Terms, Words, words, words_of
from .writes import How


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
            for copy in self._own(near)
            if copy.computed
            if self._stands_in(copy) or self._replaces(copy) or (named and self._is_second(copy))
        ]

    def kept_apart(self, profiles: Sequence[Profile], *, inputs_count: bool = False) -> list[Copy]:
        """State for this subsystem that neither comes from the library nor goes to it."""
        return [
            copy
            for copy in self._own(profiles)
            if not all(self._is_prompted(change) for change in copy.changes)
            if not self._is_input(copy) or (inputs_count and copy.computed)
        ]

    def _own(self, profiles: Sequence[Profile]) -> list[Copy]:
        found = []
        for profile in profiles:
            if self._belongs(profile) and profile.state not in self.usage.holding.states:
                changes = [
                    c for c in profile.changes if not any(map(self.usage.leads_here, c.sources))
                ]
                if any(not change.is_fixed for change in changes) or self._is_flag(
                    profile, changes
                ):
                    found.append(Copy(profile, changes))
        return found

    def _is_flag(self, profile: Profile, changes: Sequence[Change]) -> bool:
        return bool(changes) and profile.is_consulted and self.terms.match(profile.state.words)

    def _belongs(self, profile: Profile) -> bool:
        state = profile.state
        if self.terms.match(state.words):
            return not (profile.is_sink and state.lifetime is Lifetime.LOOP)
        if profile.is_sink or self.rivals.match(state.words):
            return False
        active = [change for change in profile.changes if not change.is_fixed]
        if 2 * sum(self.terms.match(change.context) for change in active) > len(active):
            return True
        if state.lifetime is Lifetime.LOOP and not profile.is_consulted:
            return False
        if self.terms.match(profile.read_as):
            return True
        homes = words_of(symbol.name for symbol in state.symbol.lineage())
        akin = self.terms.match(homes) or bool(state.words & self._state_words)
        return akin and any(change.computes for change in active)

    def _replaces(self, copy: Copy) -> bool:
        """The demo drops the library's answer, and acts on its own."""
        if not self.usage.is_dropped or all(map(self._is_prompted, copy.changes)):
            return False
        profile = copy.profile
        return profile.is_consulted or (self._is_familiar(profile) and self._has_like(profile))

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
        return not self._is_input(copy)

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
            for write in unreached if profile.is_consulted else ():
                name = words(named_function(write.step.owner).name) - self._reached_words
                if self.terms.match(name) and any(name <= c.context | own for c in copy.computed):
                    return True
        return False

    def _is_prompted(self, change: Change) -> bool:
        return any(map(self.usage.leads_here, change.prompts))

    def _is_input(self, copy: Copy) -> bool:
        """State that the library is given is an input, unless the library also computes it."""
        only_own = len(copy.changes) == len(copy.profile.changes)
        return only_own and copy.profile.state.symbol in self._inputs

    def _is_familiar(self, profile: Profile) -> bool:
        """`selectedTab` is not a table's selection, if the library never speaks of tabs."""
        strange = profile.state.words - GENERIC - self._vocabulary
        return all(map(self.terms.covers, strange))

    @cached_property
    def _direct_users(self) -> set[str]:
        code = set(self.usage.holding.code)
        return {site.step.owner.file for site in self.usage.sites if site.target in code}

    @cached_property
    def _inputs(self) -> set[Symbol]:
        found: set[Symbol] = set()
        for site in self.usage.sites:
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
        return words_of(named_function(writer).name for writer in writers) | GENERIC

    @cached_property
    def _vocabulary(self) -> Words:
        holding = self.usage.holding
        functions = [symbol for symbol in holding.code if symbol.kind is Kind.FUNCTION]
        parameters = [parameter for function in functions for parameter in function.parameters]
        names = words_of(symbol.name for symbol in (*holding.units, *functions, *parameters))
        return names | self._state_words


def _grows_and_shrinks(state: State) -> bool:
    return _operations(state) >= {How.ADD, How.REMOVE}


def _operations(state: State) -> set[How]:
    return {write.how for write in state.writes}

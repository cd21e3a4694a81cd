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
    """The writes that the demo works out itself."""


@dataclass(frozen=True)
class Comparison:
    """One subsystem, as the library has it and the demo uses it."""

    program: Program
    origins: Origins
    terms: Terms
    rivals: Terms
    """The terms of all other subsystems."""
    usage: Usage

    def copies(self, profiles: Sequence[Profile]) -> list[Copy]:
        if not self.usage.sites:
            return self.kept_apart(profiles)
        if self.usage.is_dropped:
            own = self._own(profiles)
            return [c for c in own if _computes(c) and (self._is_second(c) or self._replaces(c))]
        return [copy for copy in self._own(profiles) if self._is_second(copy)]

    def kept_apart(self, profiles: Sequence[Profile], *, inputs_count: bool = False) -> list[Copy]:
        """State for this subsystem that neither comes from the library nor goes to it."""
        return [
            copy
            for copy in self._own(profiles)
            if not all(self._is_prompted(change) for change in copy.changes)
            if not self._is_input(copy) or (inputs_count and _computes(copy))
        ]

    def _own(self, profiles: Sequence[Profile]) -> list[Copy]:
        found = []
        for profile in profiles:
            if not profile.is_sink and self._belongs(profile):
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
            return True
        if self.rivals.match(state.words):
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
        """The library's answer is dropped, and the demo acts on its own."""
        return copy.profile.is_consulted and not all(map(self._is_prompted, copy.changes))

    def _is_second(self, copy: Copy) -> bool:
        """The demo uses the library, and still does a part of the same work itself."""
        profile = copy.profile
        computed = [change for change in copy.changes if change.computes]
        if not computed:
            return False
        if self._stands_in(profile, computed):
            return True
        own = any(change.decides or not self._is_prompted(change) for change in computed)
        named = self.terms.match(profile.state.words) or self._is_rewrite(profile)
        return (
            own
            and named
            and profile.is_consulted
            and self._is_familiar(profile)
            and not self._is_input(copy)
        )

    def _is_rewrite(self, profile: Profile) -> bool:
        """Its functions are named for the subsystem, and it changes as the library's state does."""
        named = all(self.terms.match(words(writer.name)) for writer in profile.state.writers)
        return named and any(
            operations(profile.state) >= {How.ADD, How.REMOVE} <= operations(s)
            for s in self.usage.holding.states
        )

    def _stands_in(self, profile: Profile, computed: Sequence[Change]) -> bool:
        """It is the like of state, or of a function, that the library has and nothing reaches."""
        live, own = self.program.live, profile.state.words - GENERIC
        for state in self.usage.holding.states:
            unreached = [w for w in state.writes if w.step.owner not in live]
            idle = unreached and len(unreached) == len(state.writes)
            if idle and own and own <= state.words | words(state.unit.name) and own & state.words:
                return bool(operations(state) & operations(profile.state)) or profile.is_consulted
            for write in unreached if profile.is_consulted else ():
                name = words(named_function(write.step.owner).name) - self._reached_words
                if self.terms.match(name) and any(name <= c.context | own for c in computed):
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
        return all(map(self.terms.covers, strange)) or self._is_rewrite(profile)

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


def _computes(copy: Copy) -> bool:
    return any(change.computes for change in copy.changes)


def operations(state: State) -> set[How]:
    return {write.how for write in state.writes}

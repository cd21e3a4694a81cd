"""Reduces a fragment to a fingerprint: what a rewrite of it under other names would keep."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from ..extract.facts import Action, Definition, FlowStep, Kind, Symbol, Trait, walk
from ..link.program import Program
from ..state.variables import Lifetime, StateVariable
from ..state.writes import WriteIndex
from .fragments import Fragment
from .steps import StepReader

_STORES = frozenset({"change store", "change reset"})
_EVENT = re.compile(r"^\(?(\w+:)?(on(?=...))?|\)$")
"""The spellings of an event: `onKeyDown`, `onkeydown`, `(document:keydown)` and `"keydown"`."""


class Fingerprint(NamedTuple):
    operations: frozenset[str]
    """Small trees of operations, and how each piece of state is changed and read."""
    platform: frozenset[str]
    """The names, events and keys that it takes from outside the library."""
    library: frozenset[str]
    """The library's functions and members that it uses."""


class Fingerprinter:
    def __init__(
        self, program: Program, writes: WriteIndex, states: Sequence[StateVariable]
    ) -> None:
        self._program, self._steps = program, StepReader(program, writes, states)
        kept = (state for state in states if state.lifetime is Lifetime.KEPT)
        self._kept_writes = {write.step for state in kept for write in state.writes}
        symbols = (s for facts in program.files for s in facts.symbols if program.in_library(s))
        self._declared = {
            name for s in symbols if s.kind is not Kind.OBJECT for name in (s.name, *s.members)
        }

    def of(self, fragment: Fragment) -> Fingerprint:
        operations, contacts = set[str](), set[str]()
        roles: dict[StateVariable, set[str]] = defaultdict(set)
        for marks in map(self._steps.of, fragment.steps):
            operations.update(marks.shape)
            contacts.update(marks.contacts)
            for state, role in marks.roles:
                roles[state].add(role)
        for found in roles.values():
            changes = sorted(role for role in found if role.startswith("change"))
            found.difference_update(change.replace("change", "read") for change in changes)
            operations.update(found, map(" and ".join, combinations(changes, 2)))
        return Fingerprint(
            frozenset(operations),
            frozenset(filter(None, map(_plain, contacts - self._declared))),
            frozenset(filter(None, contacts & self._declared)),
        )

    def offered(self, home: Symbol, steps: Sequence[FlowStep]) -> set[str]:
        """The names of its functions and results, other than those that a base class requires."""
        return {name for step in steps for name in _offered(step)}.difference(self._inherited(home))

    def changes_state(self, fragment: Fragment) -> bool:
        return not self._kept_writes.isdisjoint(fragment.steps)

    def computed_changes(self, fragment: Fragment) -> int:
        """In how many ways it derives state from that state's old value."""
        roles = {role for step in fragment.steps for _, role in self._steps.of(step).roles}
        return sum(role.startswith("change") for role in roles - _STORES)

    def forget_steps(self) -> None:
        """Free what was read of each step, which in a large project is much memory."""
        self._steps.forget()

    def _inherited(self, home: Symbol) -> Iterator[str]:
        for base in self._program.points_to.ancestry(home) if home.kind is Kind.CLASS else ():
            yield from base.members if base is not home else ()


def _offered(step: FlowStep) -> Iterator[str]:
    """The name of the step's function, and the keys of a record that it returns."""
    traits = step.scope.traits
    if Trait.CONSTRUCTOR not in traits and Trait.VIEW not in traits:
        yield step.scope.name
    if step.action is Action.RETURN:
        yield from (
            k for part in walk(step.value) if type(part) is Definition for k, _ in part.parts
        )


@cache
def _plain(name: str) -> str:
    """One spelling of a name. It is empty for mere punctuation."""
    plain = _EVENT.sub("", name.lower().strip("_"))
    return plain if any(map(str.isalpha, plain)) else ""

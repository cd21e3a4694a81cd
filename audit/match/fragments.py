"""Cuts a program into the fragments that are compared: definitions, and slices of them by state.

A copy need not have its original's outline. It may inline the original's helpers, take only one of
its features, or lie inside a component that does other things too.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ..extract.facts import FlowStep, Kind, Symbol, Trait
from ..link.program import Program
from ..state.variables import Lifetime, StateVariable

_HELPER_DEPTH = 2
_MOST_HELPERS = 12
_MOST_PARTS = 8

Parts = Mapping[Symbol, Iterable[Symbol]]


@dataclass(frozen=True, eq=False)
class Fragment:
    home: Symbol
    """The top-level definition that it is, or whose state it is cut around."""
    steps: Sequence[FlowStep]
    states: Sequence[StateVariable]


class Fragments:
    def __init__(self, program: Program, states: Sequence[StateVariable]) -> None:
        self._program = program
        self._steps: dict[Symbol, list[FlowStep]] = defaultdict(list)
        """The steps of each owner, with those of the definitions inside it."""
        for owner, steps in program.steps_of.items():
            for around in owner.lineage():
                self._steps[around] += steps
        self.homes = [s for s in self._steps if s.parent and s.parent.kind is Kind.MODULE]
        self._states: dict[Symbol, list[StateVariable]] = defaultdict(list)
        self._in_module: dict[str, list[StateVariable]] = defaultdict(list)
        for state in states:
            self._states[top := state.symbol.outermost].append(state)
            if top.kind is Kind.VARIABLE and state.lifetime is Lifetime.KEPT:
                self._in_module[top.file].append(state)
        self._helpers: dict[Symbol, list[Symbol]] = {}

    def of(self, home: Symbol, parts: Parts | None = None) -> Iterator[Fragment]:
        """The definition alone, with its helpers, and in a slice around each of its states.

        Where `parts` tells what definitions refer to, it also comes with the nearest of those.
        """
        states = self._states.get(home, [])
        kept = [state for state in states if state.lifetime is Lifetime.KEPT]
        if home.kind is Kind.VARIABLE:
            cuts = [(self._slice(state), [state]) for state in states]
            # The variables of one module together are what a class's fields would be.
            if (shared := self._in_module.get(home.file)) and shared[0].symbol is home:
                cuts.append(([step for state in shared for step in self._slice(state)], shared))
        else:
            cuts = [(self._steps[home], states), (self._with_helpers([home]), states)]
            cuts += [(self._slice(state), [state]) for state in kept]
        if parts is not None:
            cuts.append((self._with_parts(home, parts), states))
        seen = set()
        for steps, held in cuts:
            if (key := frozenset(steps)) not in seen:
                seen.add(key)
                yield Fragment(home, steps, held)

    def steps_of(self, definition: Symbol) -> Sequence[FlowStep]:
        return self._steps.get(definition, ())

    def _slice(self, state: StateVariable) -> list[FlowStep]:
        """The code in the state's file that changes or reads it, with the helpers of that code."""
        single, functions = [], dict[Symbol, None]()
        for step in (*(write.step for write in state.writes), *state.readers):
            if step.scope.file != state.symbol.file:
                continue
            if member := _member_around(step.owner, state.symbol):
                functions[member] = None
            else:
                single.append(step)
        return [*single, *self._with_helpers(functions)]

    def _with_parts(self, home: Symbol, parts: Parts) -> list[FlowStep]:
        found = [home]
        for one in found:
            fresh = (part for part in parts.get(one, ()) if part not in found)
            found += islice(fresh, _MOST_PARTS - len(found))
        return [step for definition in found for step in self._steps.get(definition, ())]

    def _with_helpers(self, definitions: Iterable[Symbol]) -> list[FlowStep]:
        found = dict.fromkeys(definitions)
        most, level = len(found) + _MOST_HELPERS, list(found)
        for _ in range(_HELPER_DEPTH):
            called = (helper for one in level for helper in self._helpers_of(one))
            level = [helper for helper in dict.fromkeys(called) if helper not in found]
            found.update(dict.fromkeys(level := level[: most - len(found)]))
        return [step for definition in found for step in self._steps.get(definition, ())]

    def _helpers_of(self, definition: Symbol) -> list[Symbol]:
        """The functions outside it that it calls, on its own side of the library's boundary."""
        if definition not in self._helpers:
            program, top = self._program, definition.outermost
            owners = dict.fromkeys(step.owner for step in self._steps.get(definition, ()))
            called = (one for owner in owners for one in program.graph.targets.get(owner, ()))
            self._helpers[definition] = [
                one
                for one in dict.fromkeys(called)
                if one.kind in (Kind.FUNCTION, Kind.VARIABLE) and one.parent
                if one.parent.kind is Kind.MODULE or (one.parent is top and definition is not top)
                if program.in_library(one) == program.in_library(top)
                # A demo's hook is a copy by itself, and does not make one of its caller.
                if program.in_library(top) or not self._is_hook(one)
            ]
        return self._helpers[definition]

    def _is_hook(self, helper: Symbol) -> bool:
        states = self._states.get(helper, ()) if helper.kind is Kind.FUNCTION else ()
        return any(state.lifetime is Lifetime.KEPT for state in states)


def _member_around(owner: Symbol, state: Symbol) -> Symbol | None:
    """The outermost function around the owner that does not also hold the state, or show it."""
    holders = set(state.lineage())
    inner = [s for s in owner.lineage() if s not in holders and s.kind is Kind.FUNCTION]
    return inner[-1] if inner and Trait.VIEW not in inner[-1].traits else None

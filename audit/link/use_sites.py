"""An index from each symbol to the places that call or use it."""

from collections import defaultdict
from collections.abc import Container

from msgspec import Struct

from ..extract.facts import CallExpr, FlowStep, Symbol, last_name, walk
from .calls import MethodGroup
from .points_to import PointsTo


class UseSite(Struct, frozen=True):
    """A place where a step calls or uses a symbol."""

    step: FlowStep
    at: int
    target: Symbol

    def calls(self) -> list[CallExpr]:
        parts = walk(self.step.value)
        return [part for part in parts if isinstance(part, CallExpr) and part.at == self.at]

    def is_callback(self) -> bool:
        """Whether the target is passed to a call here, rather than called."""
        return any(last_name(call) != self.target.name for call in self.calls())


class UseSites(dict[Symbol, list[UseSite]]):
    """The sites of a symbol are built on first access, since most are never needed."""

    def __init__(self, points_to: PointsTo, owners: Container[Symbol] | None = None) -> None:
        """With `owners`, index only the sites in their code."""
        self._links = [
            link for link in points_to.links if owners is None or link[0].owner in owners
        ]
        self._positions: dict[Symbol | MethodGroup, list[int]] = defaultdict(list)
        self._groups: dict[Symbol, list[MethodGroup]] = defaultdict(list)
        self._guessed: dict[Symbol, list[list[tuple[FlowStep, int]]]] = defaultdict(list)
        for position, (_, _, linked) in enumerate(self._links):
            self._positions[linked].append(position)
        for group in (one for one in self._positions if isinstance(one, MethodGroup)):
            for method in group.methods:
                self._groups[method].append(group)
        for unresolved in points_to.unresolved_calls.values():
            places = [
                place for place in unresolved.places if owners is None or place[0].owner in owners
            ]
            for method in unresolved.methods:
                self._guessed[method].append(places)

    def __missing__(self, target: Symbol) -> list[UseSite]:
        linked: list[Symbol | MethodGroup] = [target, *self._groups.get(target, ())]
        positions = sorted(position for one in linked for position in self._positions.get(one, ()))
        resolved = dict.fromkeys(self._links[position][:2] for position in positions)
        found = self[target] = [UseSite(step, at, target) for step, at in resolved]
        for places in self._guessed.get(target, ()):
            found += [UseSite(step, at, target) for step, at in places]
        return found

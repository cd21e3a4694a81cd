"""The first layer of the points-to analysis: the sets, the worklist and member lookup.

A *place* is a variable, a field or a function's result. A *value* is a module, class, instance,
object or function of the project; numbers, strings and the like are ignored. A container is not
distinguished from its elements.

Dictionaries serve as ordered sets, so that results are deterministic. For speed, points-to sets are
stored on the symbols themselves, so extracted facts can be analysed only once.
"""

from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse

from ..extract.facts import NOTHING, NOWHERE, Action, FlowStep, Kind, Symbol
from .modules import Modules

Values = Sequence[Symbol]

# Before Python 3.12, looking up `Kind.CLASS` costs as much as a call, and this is hot code.
MODULE, CLASS, INSTANCE = Kind.MODULE, Kind.CLASS, Kind.INSTANCE
OBJECT, FUNCTION = Kind.OBJECT, Kind.FUNCTION

RECEIVERS = ("self", "cls", "this", "")
_MOST_ANCESTORS = 16
_MOST_VALUES = 5
"""A place that would hold more values is *saturated*, and is treated as of unknown type."""


_BEFORE_ANY = FlowStep(Action.DROP, None, NOTHING, NOWHERE, NOWHERE, "", 0)


class PointsToSets(ABC):
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.step = _BEFORE_ANY
        self._saturated: set[Symbol] = set()
        self._untracked_receivers: dict[Symbol, None] = {}
        self._ancestries: dict[Symbol, list[Symbol]] = {}
        self._members: dict[Symbol, dict[str, list[Symbol]]] = defaultdict(dict)
        self._subclasses: dict[Symbol, dict[Symbol, None]] = defaultdict(dict)
        """For each `bases` variable, the classes whose cached ancestry and members depend on it."""
        self._queue: deque[FlowStep] = deque()
        self._queued: set[FlowStep] = set()

    def held(self, place: Symbol) -> Values:
        """The points-to set of a place."""
        return place.holds if place.defines is None else (place.defines, *place.holds)

    def read(self, place: Symbol) -> Values:
        """Like `held`, but the current step is evaluated again whenever the set grows."""
        if place.readers is None:
            place.readers = {self.step: None}
        else:
            place.readers[self.step] = None
        # This repeats `held`, since a call would slow the hottest path of the analysis.
        return place.holds if place.defines is None else (place.defines, *place.holds)

    def put(self, place: Symbol, values: Values) -> None:
        """Add values to a points-to set, and schedule its readers if it grew."""
        if not values:
            return
        if place in self._saturated:
            self.untrack(values)
            if place.holds:  # Only a receiver keeps a value once it is saturated.
                self._untracked_receivers.update(dict.fromkeys(values))
            return
        held = place.holds
        if len(values) == 1 and values[0] in held:
            return
        fresh = list(filterfalse(held.__contains__, values))
        if not fresh:
            return
        grown = (*held, *distinct(fresh))
        if len(grown) > _MOST_VALUES:
            self._saturated.add(place)
            self.untrack(fresh)
            # `self` keeps one value, so that the members of its own class are still found.
            is_receiver = place.kind is Kind.PARAMETER and place.name in RECEIVERS
            self._untracked_receivers.update(dict.fromkeys(grown if is_receiver else ()))
            grown = grown[:1] if is_receiver else ()
        place.holds = grown
        if place.readers:
            self.schedule(place.readers)
        if place in self._subclasses:
            self._forget_ancestry(place)

    @abstractmethod
    def untrack(self, values: Values) -> None:
        """Handle values that flow into a saturated place, where they can no longer be followed."""

    def schedule(self, steps: Iterable[FlowStep]) -> None:
        fresh = list(filterfalse(self._queued.__contains__, steps))
        self._queued.update(fresh)
        self._queue.extend(fresh)

    def scheduled(self) -> Iterator[FlowStep]:
        """Take steps from the worklist until it is empty, making each the current step."""
        while self._queue:
            self.step = step = self._queue.popleft()
            self._queued.remove(step)
            yield step

    def ancestry(self, value: Symbol) -> Sequence[Symbol]:
        """The value's class or object, and then all that it inherits from."""
        holder = holder_of(value)
        if holder.bases is None:
            return (holder,)
        self.read(holder.bases)
        if holder not in self._ancestries:
            found = self._ancestries[holder] = [holder]
            for derived in found:
                if derived.bases and len(found) < _MOST_ANCESTORS:
                    self._subclasses[derived.bases][holder] = None
                    bases = dict.fromkeys(map(holder_of, self.held(derived.bases)))
                    found += [base for base in bases if base not in found]
        return self._ancestries[holder]

    def members(self, value: Symbol, name: str) -> Sequence[Symbol]:
        """The variables or fields that `value.name` may be. The name may end in `*`."""
        holder = value.parent or value if value.kind is INSTANCE else value
        if holder.bases is not None:
            self.read(holder.bases)
        known = self._members[holder]
        if (found := known.get(name)) is None:
            ancestry, computed = self.ancestry(holder), name[-1:] == "*"
            found = self._matching(ancestry, name[:-1]) if computed else self._find(ancestry, name)
            known[name] = found
        return found

    def _matching(self, ancestry: Sequence[Symbol], start: str) -> list[Symbol]:
        names = ((holder, name) for holder in reversed(ancestry) for name in self._names(holder))
        found = {n: self._own_member(holder, n) for holder, n in names if n.startswith(start)}
        return [member for member in found.values() if member]

    def _find(self, ancestry: Sequence[Symbol], name: str) -> list[Symbol]:
        found = []
        for ancestor in ancestry:
            if member := self._own_member(ancestor, name):
                found.append(member)
                if member.defines:
                    break
        return found

    def _forget_ancestry(self, bases: Symbol) -> None:
        for derived in self._subclasses.pop(bases):
            self._ancestries.pop(derived, None)
            self._members.pop(derived, None)
            self.schedule((derived.bases or derived).readers or ())

    def _own_member(self, holder: Symbol, name: str) -> Symbol | None:
        if holder.kind is not MODULE:
            return holder.members.get(name)
        exported = self.modules.export(holder, name)
        return exported and self.modules.origin(exported)

    def _names(self, holder: Symbol) -> Iterable[str]:
        return self.modules.exported(holder) if holder.kind is MODULE else holder.members


def distinct(values: Values) -> Values:
    return values if len(values) < 2 else list(dict.fromkeys(values))


def holder_of(value: Symbol) -> Symbol:
    """The symbol that declares a value's members: for an instance, its class."""
    return value.parent if value.kind is INSTANCE and value.parent else value

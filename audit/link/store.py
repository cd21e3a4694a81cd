"""What each variable, field and function result may hold, and the work that a change causes.

A value is a module, class, instance, object or function of the project. A container is not told
apart from its elements, and anything else holds no value at all. Dictionaries stand in for sets,
so that each run takes the same course.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from ...core.facts import Kind, Step, Symbol
from .modules import Modules

Values = Sequence[Symbol]

_MOST_VALUES = 48
"""A place that holds this many is a general container, and what else goes in is not followed."""


class Store:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.readers: dict[Symbol, dict[Step, None]] = defaultdict(dict)
        self.step: Step
        self._held: dict[Symbol, dict[Symbol, None]] = {}
        self._queue: deque[Step] = deque()
        self._queued: set[Step] = set()

    def held(self, place: Symbol) -> Values:
        values = list(self._held.get(place, ()))
        return [place.defines, *values] if place.defines else values

    def read(self, place: Symbol) -> Values:
        """The current step is run again whenever the answer grows."""
        self.readers[place][self.step] = None
        return self.held(place) if place.defines or place in self._held else ()

    def put(self, place: Symbol, values: Values) -> None:
        if not values:
            return
        held = self._held.setdefault(place, {})
        size = len(held)
        if size < _MOST_VALUES:
            held.update(dict.fromkeys(values))
            if len(held) > size:
                self.schedule(self.readers.get(place, ()))

    def schedule(self, steps: Iterable[Step]) -> None:
        fresh = [step for step in steps if step not in self._queued]
        self._queued.update(fresh)
        self._queue.extend(fresh)

    def take(self) -> bool:
        """Make the next scheduled step the current one."""
        if not self._queue:
            return False
        self.step = self._queue.popleft()
        self._queued.remove(self.step)
        return True

    def ancestry(self, value: Symbol) -> list[Symbol]:
        """The value's class or object, and then all that it inherits from."""
        found = [holder_of(value)]
        for holder in found:
            if holder.bases:
                bases = map(holder_of, self.read(holder.bases))
                found += [base for base in bases if base not in found]
        return found

    def members(self, value: Symbol, name: str) -> list[Symbol]:
        """The variables or fields that `value.name` may be. The name may end in `*`."""
        holder = holder_of(value)
        if name[-1:] == "*":
            names = (n for h in self.ancestry(holder) for n in self._names(h) if n[-1:] != "*")
            chosen = dict.fromkeys(n for n in names if n.startswith(name[:-1]))
            return [member for one in chosen for member in self.members(value, one)]
        if not holder.bases and holder.kind is not Kind.MODULE:
            return [holder.members[name]] if name in holder.members else []
        found = []
        for ancestor in self.ancestry(holder):
            if member := self._own_member(ancestor, name):
                found.append(member)
                if member.defines:
                    break
        return found

    def _own_member(self, holder: Symbol, name: str) -> Symbol | None:
        if holder.kind is not Kind.MODULE:
            return holder.members.get(name)
        exported = self.modules.export(holder, name)
        return exported and self.modules.origin(exported)

    def _names(self, holder: Symbol) -> Iterable[str]:
        return self.modules.exported(holder) if holder.kind is Kind.MODULE else holder.members


def holder_of(value: Symbol) -> Symbol:
    return value.parent if value.kind is Kind.INSTANCE and value.parent else value

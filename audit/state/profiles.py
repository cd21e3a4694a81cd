"""What the demo does with each piece of its own state, whatever subsystem that may be of."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from ..extract.facts import (
    NOTHING,
    Action,
    Call,
    Compound,
    Constant,
    Definition,
    Expression,
    Form,
    Guard,
    Index,
    Kind,
    Member,
    Name,
    Step,
    Symbol,
    Trait,
    last_name,
    walk,
)
from ..link.program import Program
from .def_use import Origins, tests
from .variables import State, is_kept_by_library, named_function
from .words import SINKS, Words, words, words_of
from .writes import How, Write

_ASKS = frozenset({"at", "get", "has", "includes", "indexOf"})
_CALLERS_FOLLOWED = 8


@dataclass(frozen=True, eq=False)
class Change:
    """One write. Where its value comes from is costly to trace, and is asked of few."""

    write: Write
    origins: Origins
    choices: Sequence[Expression]
    """The tests inside its value."""
    occasion: Words
    """The name of its function, and the words that its tests look for."""
    context: Words
    """The same, with those of its callers."""

    @cached_property
    def sources(self) -> set[Symbol]:
        return self.origins.of([self.write.value], self.write.step.scope)

    @cached_property
    def prompts(self) -> set[Symbol]:
        return self.origins.prompts(self.write.step.scope, self.write.step.guard)

    @cached_property
    def decides(self) -> bool:
        """Whether the old value picks the new one, as in a toggle."""
        step = self.write.step
        deciding = self.origins.of([*tests(step.guard), *self.choices], step.scope)
        return not self._old.isdisjoint(deciding)

    @cached_property
    def computes(self) -> bool:
        """Whether the new value builds on the old one, and is not just stored."""
        how, value = self.write.how, self.write.value
        return (
            how in (How.COUNT, How.ADD, How.REMOVE, How.EFFECT)
            or self.decides
            or not self._old.isdisjoint(self.sources)
            or (how is How.PUT and (has_arithmetic(value) or value is NOTHING))
        )

    @cached_property
    def is_fixed(self) -> bool:
        value = self.write.value
        fixed = isinstance(value, Constant) or getattr(value, "form", None) is Form.TEXT
        return fixed and not self.computes

    @property
    def _old(self) -> set[Symbol]:
        return {self.write.symbol, *_updater_parameters(self.write)}

    @property
    def is_tick(self) -> bool:
        return self.write.how is How.COUNT and isinstance(self.write.value, Constant)

    @property
    def is_reset(self) -> bool:
        return self.write.how is How.ASSIGN and isinstance(self.write.value, Constant)


@dataclass(frozen=True, eq=False)
class Profile:
    state: State
    changes: tuple[Change, ...]
    read_as: Words
    """The names under which it is read."""

    @cached_property
    def is_consulted(self) -> bool:
        """Whether the demo acts on it, and does not merely collect it to be shown."""
        return any(c.decides or _removes(c.write) for c in self.changes) or any(
            _consults(step, self.state.symbol) for step in self.state.readers
        )

    @property
    def is_sink(self) -> bool:
        return bool(self.state.words & SINKS) and not self.is_consulted

    @cached_property
    def is_switch(self) -> bool:
        """Fixed values, each set on an occasion of its own. A busy flag has both on one."""
        occasions = {(c.write.step.scope, c.write.step.guard) for c in self.changes}
        fixed = all(isinstance(c.write.value, Constant) and c.is_fixed for c in self.changes)
        return fixed and len(occasions) == len(self.changes) > 1 and bool(self.state.readers)


class Profiler:
    def __init__(self, program: Program, origins: Origins) -> None:
        self._program = program
        self._origins = origins
        self._guarded: dict[Symbol, dict[Step, list[Step]]] = {}
        self._looks_for = cache(lambda guard: words_of(_sought(guard)))
        self._callers_words = cache(lambda scope: words_of(self._context(scope)))

    def profile(self, state: State) -> Profile | None:
        """None where no reachable code on the state's own side writes it."""
        program = self._program
        side = is_kept_by_library(program, state)
        writes = [w for w in state.writes if w.step.owner in program.live]
        writes = [w for w in writes if program.in_library(w.step.owner) == side]
        if not writes:
            return None
        written = {write.step for write in writes}
        readers = [step for step in state.readers if step not in written]
        changes = tuple(self._change(write) for write in writes)
        read_as = words_of(name for step in readers for name in self._read_as(step, state))
        return Profile(state, changes, read_as)

    def _change(self, write: Write) -> Change:
        step = write.step
        occasion = self._looks_for(step.guard) | words(self._name_around(step))
        context = self._looks_for(step.guard) | self._callers_words(step.scope)
        if isinstance(step.value, Call):
            context |= words(last_name(step.value))
        return Change(write, self._origins, self._choices(write.value), occasion, context)

    def _choices(self, value: Expression) -> list[Expression]:
        """The tests inside a value, or inside the function that gives it."""
        values = [value]
        if isinstance(value, Definition):
            steps = self._program.steps_in.get(value.symbol, ())
            values += [step.value for step in steps]
            values += [
                Compound(Form.COMPARISON, [s.value]) for s in steps if s.action is Action.TEST
            ]
        compounds = [p for v in values for p in walk(v) if isinstance(p, Compound) and p.parts]
        return [
            p.parts[0] if p.form is Form.CHOICE else p for p in compounds if p.form in _DECIDING
        ]

    def _context(self, scope: Symbol) -> Iterator[str]:
        functions = list(dict.fromkeys((scope, named_function(scope))))
        for function in functions:
            if not self._is_whole_screen(function):
                yield function.name
            sites = self._program.sites_of[function]
            few = len({site.step for site in sites}) <= 2
            for site in sites if few and len(functions) < _CALLERS_FOLLOWED else ():
                yield from _sought(site.step.guard)
                yield from _labels(site.step, function)
                if self._program.in_library(site.step.owner) and not function.name:
                    yield from map(last_name, site.calls())
                callers = (site.step.owner, named_function(site.step.owner))
                own = [c for c in callers if c.file in self._program.demo and c not in functions]
                functions += dict.fromkeys(own)

    def _is_whole_screen(self, function: Symbol) -> bool:
        """A component's name covers all its state, so it says little of any one piece."""
        return function.name[:1].isupper() or Trait.VIEW in function.traits

    def _name_around(self, step: Step) -> str:
        function = named_function(step.scope)
        return "" if self._is_whole_screen(function) else function.name

    def _read_as(self, step: Step, state: State) -> Iterator[str]:
        if isinstance(step.target, Name | Member):
            yield step.target.name
        if step.action is Action.RETURN:
            yield self._name_around(step)
            holder = step.scope.parent
            for site in self._program.sites_of[step.scope] if holder else ():
                yield last_name(site.step.target or NOTHING)
                yield from (last_name(call) for call in site.calls() if site.is_callback())
        yield from _labels(step, state.symbol)
        if step.action is Action.TEST:
            for guarded in self._under(step):
                yield from (part.text for part in walk(guarded.value) if isinstance(part, Constant))

    def _under(self, test: Step) -> Sequence[Step]:
        if test.scope not in self._guarded:
            found = self._guarded[test.scope] = defaultdict(list)
            for step in self._program.steps_in.get(test.scope, ()):
                if step.guard and step.guard.passed:
                    found[step.guard.test].append(step)
        return self._guarded[test.scope].get(test, ())


_DECIDING = (Form.CHOICE, Form.COMPARISON)


def has_arithmetic(value: Expression) -> bool:
    return any(getattr(part, "form", None) is Form.ARITHMETIC for part in walk(value))


def _removes(write: Write) -> bool:
    """Emptying something is no sign that anyone looks into it."""
    takes_one = write.how is How.REMOVE and last_name(write.step.value) != "clear"
    return takes_one or last_name(write.value) == "filter"


def _updater_parameters(write: Write) -> Sequence[Symbol]:
    """The old value, as in `setCount(count => count + 1)`."""
    calls = [part for part in walk(write.step.value) if isinstance(part, Call) and part.arguments]
    given = (call.arguments[0] for call in calls if words(last_name(call)) & _UPDATES)
    updaters = (value.symbol for value in given if isinstance(value, Definition))
    return [
        p for updater in updaters if updater.kind is Kind.FUNCTION for p in updater.parameters[:1]
    ]


_UPDATES = words("set update")


def _sought(guard: Guard | None) -> Iterator[str]:
    """The strings and constants that the tests around a step look for."""
    while guard:
        for part in walk(guard.test.value) if guard.passed else ():
            if isinstance(part, Constant):
                yield part.text
            elif isinstance(part, Name | Member) and part.name.isupper():
                yield part.name
        guard = guard.outer


def _labels(step: Step, symbol: Symbol) -> Iterator[str]:
    """The attributes and keywords of a step whose values have the symbol in them."""
    for part in walk(step.value):
        named = part.keywords if isinstance(part, Call) else getattr(part, "parts", ())
        for name, value in named if isinstance(part, Call | Definition) else ():
            if any(_is(inner, symbol) for inner in walk(value)):
                yield name


def _is(part: Expression, symbol: Symbol) -> bool:
    if isinstance(part, Member):
        return part.name == symbol.name
    held = getattr(part, "symbol", None)
    return held is not None and symbol in (held, held.defines)


def _consults(step: Step, symbol: Symbol) -> bool:
    if step.action is Action.TEST and step.scope.name != "<view>":
        return True
    for part in walk(step.value):
        asks = isinstance(part, Index) or getattr(part, "form", None) in _DECIDING
        asks = asks or (isinstance(part, Member) and part.name in _ASKS)
        if asks and any(_is(inner, symbol) for inner in walk(part)):
            return True
    return False

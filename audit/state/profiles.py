"""Summarises how a state variable is written and read, for comparison with the library's state."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from ..extract.facts import (
    NOTHING,
    Action,
    BranchGuard,
    CallExpr,
    Compound,
    Constant,
    Definition,
    Expression,
    FlowStep,
    Form,
    Index,
    Kind,
    Member,
    Name,
    Symbol,
    Trait,
    children,
    last_name,
    walk,
)
from ..link.program import Program
from .def_use import DefUse, guard_tests
from .variables import StateVariable, is_kept_by_library, named_function
from .words import SINKS, Words, words, words_of
from .writes import Write, WriteKind

_ASKS = frozenset({"at", "get", "has", "includes", "indexOf"})
_CALLERS_FOLLOWED = 8


@dataclass(frozen=True, eq=False)
class StateChange:
    """One write, with its context. Its dependencies are costly, and are traced on demand."""

    write: Write
    def_use: DefUse
    choices: Sequence[Expression]
    """The conditions inside the written value."""
    local_words: Words
    """The words of its function's name, and of the constants that its guards compare with."""
    context: Words
    """The same words, and those of its callers."""

    @cached_property
    def sources(self) -> set[Symbol]:
        return self.def_use.of([self.write.value], self.write.step.scope)

    @cached_property
    def triggers(self) -> set[Symbol]:
        return self.def_use.triggers(self.write.step.scope, self.write.step.guard)

    @cached_property
    def branches_on_old_value(self) -> bool:
        """Whether a condition on the old value selects the new one, as in a toggle."""
        step = self.write.step
        deciding = self.def_use.of([*guard_tests(step.guard), *self.choices], step.scope)
        return not self._old.isdisjoint(deciding)

    @cached_property
    def computes(self) -> bool:
        """Whether the new value is derived from the old one, rather than just stored."""
        how, value = self.write.how, self.write.value
        return (
            how in (WriteKind.COUNT, WriteKind.ADD, WriteKind.REMOVE, WriteKind.EFFECT)
            or self.branches_on_old_value
            or not self._old.isdisjoint(self.sources)
            or (how is WriteKind.PUT and (has_arithmetic(value) or value is NOTHING))
        )

    @cached_property
    def is_fixed(self) -> bool:
        """Whether it stores a constant or a text, whatever the old value was."""
        value = self.write.value
        fixed = isinstance(value, Constant) or getattr(value, "form", None) is Form.TEXT
        return fixed and not self.computes

    @property
    def _old(self) -> set[Symbol]:
        return {self.write.symbol, *updater_parameters(self.write)}

    @property
    def only_configures(self) -> bool:
        """Whether it only flips a flag, or copies a record so that a framework sees it change."""
        value = self.write.value
        if isinstance(value, Definition):
            return [name for name, _ in value.parts] == ["..."]
        negates = isinstance(value, Compound) and value.form is Form.COMPARISON
        return negates and len(children(value)) == 1

    @property
    def is_constant_increment(self) -> bool:
        return self.write.how is WriteKind.COUNT and isinstance(self.write.value, Constant)

    @property
    def is_reset(self) -> bool:
        return self.write.how is WriteKind.ASSIGN and isinstance(self.write.value, Constant)


@dataclass(frozen=True, eq=False)
class StateProfile:
    state: StateVariable
    changes: tuple[StateChange, ...]
    read_as: Words
    """The words of the variables, functions and attributes that its value is read into."""

    @cached_property
    def affects_control_flow(self) -> bool:
        """Whether code acts on the state, rather than only collecting it for display."""
        return any(c.branches_on_old_value or _removes(c.write) for c in self.changes) or any(
            _branches_on(step, self.state.symbol) for step in self.state.readers
        )

    @property
    def is_sink(self) -> bool:
        """Whether it only collects output, as a log does."""
        return bool(self.state.words & SINKS) and not self.affects_control_flow

    @cached_property
    def is_switch(self) -> bool:
        """Whether it is set to constants, each in its own branch. A busy flag sets both in one."""
        branches = {(c.write.step.scope, c.write.step.guard) for c in self.changes}
        fixed = all(isinstance(c.write.value, Constant) and c.is_fixed for c in self.changes)
        return fixed and len(branches) == len(self.changes) > 1 and bool(self.state.readers)


class StateProfiler:
    def __init__(self, program: Program, def_use: DefUse) -> None:
        self._program = program
        self._def_use = def_use
        self._guarded: dict[Symbol, dict[FlowStep, list[FlowStep]]] = {}
        self._looks_for = cache(lambda guard: words_of(_sought(guard)))
        self._callers_words = cache(lambda scope: words_of(self._context(scope)))

    def profile(self, state: StateVariable) -> StateProfile | None:
        """Profile a state variable. None if no reachable code in its own part writes it."""
        program = self._program
        in_library = is_kept_by_library(program, state)
        writes = [w for w in state.writes if w.step.owner in program.live]
        writes = [w for w in writes if program.in_library(w.step.owner) == in_library]
        if not writes:
            return None
        written = {write.step for write in writes}
        readers = [step for step in state.readers if step not in written]
        changes = tuple(self._change(write) for write in writes)
        read_as = words_of(name for step in readers for name in self._read_as(step, state))
        return StateProfile(state, changes, read_as)

    def _change(self, write: Write) -> StateChange:
        step = write.step
        local_words = self._looks_for(step.guard) | words(self._name_around(step))
        context = self._looks_for(step.guard) | self._callers_words(step.scope)
        if isinstance(step.value, CallExpr):
            context |= words(last_name(step.value))
        return StateChange(write, self._def_use, self._choices(write.value), local_words, context)

    def _choices(self, value: Expression) -> list[Expression]:
        """The conditions inside a value, or inside the function that computes it."""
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
            if not self._is_component(function):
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

    def _is_component(self, function: Symbol) -> bool:
        """Whether it is a UI component, whose name says little about any one piece of its state."""
        return function.name[:1].isupper() or Trait.VIEW in function.traits

    def _name_around(self, step: FlowStep) -> str:
        function = named_function(step.scope)
        return "" if self._is_component(function) else function.name

    def _read_as(self, step: FlowStep, state: StateVariable) -> Iterator[str]:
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

    def _under(self, test: FlowStep) -> Sequence[FlowStep]:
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
    """Whether a write removes chosen items. Clearing everything needs no look at the content."""
    takes_one = write.how is WriteKind.REMOVE and last_name(write.step.value) != "clear"
    return takes_one or last_name(write.value) == "filter"


def updater_parameters(write: Write) -> Sequence[Symbol]:
    """The parameters that hold the old value, as in `setCount(count => count + 1)`."""
    calls = [
        part for part in walk(write.step.value) if isinstance(part, CallExpr) and part.arguments
    ]
    given = (call.arguments[0] for call in calls if words(last_name(call)) & _UPDATES)
    updaters = (value.symbol for value in given if isinstance(value, Definition))
    return [
        p for updater in updaters if updater.kind is Kind.FUNCTION for p in updater.parameters[:1]
    ]


_UPDATES = words("set update")


def _sought(guard: BranchGuard | None) -> Iterator[str]:
    """The strings and named constants in the conditions that guard a step."""
    while guard:
        for part in walk(guard.test.value) if guard.passed else ():
            if isinstance(part, Constant):
                yield part.text
            elif isinstance(part, Name | Member) and part.name.isupper():
                yield part.name
        guard = guard.outer


def _labels(step: FlowStep, symbol: Symbol) -> Iterator[str]:
    """The names of the attributes and keyword arguments whose values contain the symbol."""
    for part in walk(step.value):
        named = part.keywords if isinstance(part, CallExpr) else getattr(part, "parts", ())
        for name, value in named if isinstance(part, CallExpr | Definition) else ():
            if any(_is(inner, symbol) for inner in walk(value)):
                yield name


def _is(part: Expression, symbol: Symbol) -> bool:
    if isinstance(part, Member):
        return part.name == symbol.name
    held = getattr(part, "symbol", None)
    return held is not None and symbol in (held, held.defines)


def _branches_on(step: FlowStep, symbol: Symbol) -> bool:
    if step.action is Action.TEST and step.scope.name != "<view>":
        return True
    for part in walk(step.value):
        asks = isinstance(part, Index) or getattr(part, "form", None) in _DECIDING
        asks = asks or (isinstance(part, Member) and part.name in _ASKS)
        if asks and any(_is(inner, symbol) for inner in walk(part)):
            return True
    return False

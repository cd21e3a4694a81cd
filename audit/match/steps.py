"""Reads what each step of a program does, in terms that do not depend on its author's names.

Each expression becomes a tree of operations. Variables are erased, a temporary or a helper stands
for the operation that computes it, and the spellings of one operation are merged. So a hook, a
class and a closure that do the same work have most of their operations in common.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from sys import intern
from typing import NamedTuple

from ...rules.frameworks.catalogue import KNOWN
from ...rules.operations import CARRIERS, OPERATIONS
from ..extract.facts import (
    NOTHING,
    Action,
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
)
from ..link.program import Program
from ..state.profiles import updater_parameters
from ..state.variables import StateVariable
from ..state.writes import Write, WriteIndex, WriteKind

_PLUMBING = (
    CARRIERS
    | KNOWN.holders
    | KNOWN.pairs
    | KNOWN.reducers
    | KNOWN.wrappers
    | KNOWN.watchers
    | KNOWN.injectors
    | KNOWN.replaces
    | KNOWN.inert_decorators
) - OPERATIONS.keys()
_NO_CONTACTS = _PLUMBING | KNOWN.boxes | OPERATIONS.keys()
_CHANGES = frozenset({"+", "-", "*", "/", "%", "add", "remove", "not", "min", "max", "slice"})
_WRITES = {WriteKind.ADD: "add", WriteKind.REMOVE: "remove", WriteKind.PUT: "add"}
_LONGEST_TEXT = 24
_MOST_DEFINITIONS = 3
_DEEPEST = 40


class _Value(NamedTuple):
    """A normalised expression."""

    operation: str = ""
    """Empty for a plain value, and `k` for a constant."""
    tree: str = ""
    """The operation with those of its operands."""
    state: StateVariable | None = None
    """The state that it is, or is computed from."""
    applied: frozenset[str] = frozenset()
    """The operations between that state and this value."""


_PLAIN, _CONSTANT = _Value(), _Value("k", "k")


class Marks:
    """What one step does."""

    __slots__ = ("contacts", "roles", "shape", "value")

    def __init__(self) -> None:
        self.shape: list[str] = []
        """Small trees of operations."""
        self.contacts: list[str] = []
        """What the author had to spell as others do: outside names, events and keys."""
        self.roles: list[tuple[StateVariable, str]] = []
        """How it changes or reads each piece of state."""
        self.value = _PLAIN


class StepReader:
    def __init__(
        self, program: Program, writes: WriteIndex, states: Sequence[StateVariable]
    ) -> None:
        self._program, self._assigned = program, writes.assigned
        self._points_to = program.points_to
        self._states = {(state.symbol, state.key): state for state in states}
        self._writes: dict[FlowStep, list[tuple[StateVariable, Write]]] = defaultdict(list)
        for state in states:
            for write in state.writes:
                self._writes[write.step].append((state, write))
                for old in updater_parameters(write) if write.how is WriteKind.ASSIGN else ():
                    self._states[old, state.key] = state
        guards = (step.guard for facts in program.files for step in facts.steps)
        self._tests = {guard.test for guard in guards if guard}
        self._marks: dict[FlowStep, Marks] = {}
        self._own_keys = cache(partial(_own_keys, program))
        self._depth = 0

    def of(self, step: FlowStep) -> Marks:
        return self._marks.get(step) or self._mark(step)

    def forget(self) -> None:
        self._marks.clear()

    def _mark(self, step: FlowStep) -> Marks:
        marks = self._marks[step] = Marks()  # Stored first, since a value may depend on itself.
        value = self._value(step.value, step, marks)
        if step.target is not None:
            old = self._value(step.target, step, marks) if type(step.target) is not Name else _PLAIN
            if step.action is Action.UPDATE:
                value = self._apply(step.operator, (old, value), marks)
            elif step.action is Action.DELETE:
                value = self._apply("remove", (old,), marks)
        elif step.action is Action.TEST and step in self._tests:
            _test(value, marks)
        marks.value = value
        for state, write in self._writes.get(step, ()):
            test = self._step_value(step.guard.test).operation if step.guard else ""
            for change in self._changes(state, write, value):
                marks.roles.append((state, f"change {change}"))
                marks.shape += [f"change {change} if {test}"] if test in OPERATIONS else []
        return marks

    def _changes(self, state: StateVariable, write: Write, value: _Value) -> Iterable[str]:
        """How a write derives the new value from the old, whether in place or by replacing it."""
        if write.how is WriteKind.COUNT:
            return (value.operation,)
        if write.how is WriteKind.EFFECT:
            return ()
        given = self._value(write.value, write.step, Marks())
        derived = given.applied & _CHANGES if given.state is state else frozenset()
        if value.operation == "clear" or (given is _CONSTANT and write.how is WriteKind.ASSIGN):
            return ("reset",)
        if write.how is WriteKind.ASSIGN or (derived and write.how is WriteKind.PUT):
            return derived or ("store",)
        return (_WRITES[write.how],)

    def _value(self, part: Expression, step: FlowStep, marks: Marks) -> _Value:
        if part is NOTHING:
            return _CONSTANT
        if self._depth > _DEEPEST:
            return _PLAIN
        self._depth += 1
        value = _PLAIN
        if type(part) is Name:
            if (not part.symbol or part.symbol.imports) and part.name not in _NO_CONTACTS:
                marks.contacts.append(part.name)
            value = self._variable(part.symbol) if part.symbol else _PLAIN
        elif type(part) is Member:
            value = self._member(part, step, marks)
        elif type(part) is CallExpr:
            value = self._call(part, step, marks)
        elif type(part) is Compound:
            value = self._compound(part, step, marks)
        elif type(part) is Index and type(part.key) is Constant and part.key.text:
            value = self._member(Member(part.owner, part.key.text, part.at), step, marks)
        elif type(part) is Index:
            operands = [self._value(one, step, marks) for one in (part.owner, part.key)]
            value = self._apply("at", operands, marks)
        elif type(part) is Constant:
            value = _CONSTANT
        elif type(part) is Definition:
            members = [self._value(one, step, marks) for _, one in part.parts]
            is_function = part.symbol.kind is Kind.FUNCTION
            value = self._result(part.symbol) if is_function else _any_of(members)
        self._depth -= 1
        return value

    def _step_value(self, step: FlowStep) -> _Value:
        return self.of(step).value

    def _variable(self, variable: Symbol) -> _Value:
        if state := self._states.get((variable, "")):
            return _Value(state=state)
        steps = self._assigned.get(variable, ())
        if not 0 < len(steps) <= _MOST_DEFINITIONS or variable.kind is Kind.PARAMETER:
            return _PLAIN
        value = _any_of([self._step_value(step) for step in steps])
        # A field that starts as a constant is a setting, which others may give any value.
        return _PLAIN if value is _CONSTANT and variable.kind is Kind.FIELD else value

    def _result(self, function: Symbol) -> _Value:
        return _any_of([self._step_value(step) for step in self._program.returns(function)])

    def _member(self, member: Member, step: FlowStep, marks: Marks) -> _Value:
        name, holder = member.name, getattr(member.owner, "symbol", None)
        owner = self._value(member.owner, step, marks)
        if holder and (state := self._states.get((holder, name))):
            return _Value(state=state)
        self._touch(name, step, marks)
        if places := self._points_to.places.get(member):
            place = places[0]
            return self._result(place.defines) if place.defines else self._variable(place)
        if name in KNOWN.boxes:
            return owner
        if OPERATIONS.get(name) == "size":
            return self._apply(name, (owner,), marks)
        return _PLAIN

    def _touch(self, name: str, step: FlowStep, marks: Marks) -> None:
        if name not in _NO_CONTACTS and name not in self._own_keys(step.scope.file):
            marks.contacts.append(name)

    def _call(self, call: CallExpr, step: FlowStep, marks: Marks) -> _Value:
        callee = call.callee
        while type(callee) is Compound and callee.parts:
            callee = callee.parts[0]
        operands = [self._value(one, step, marks) for one in call.arguments]
        marks.contacts += _strings(call.arguments[:2])
        for keyword, one in call.keywords:
            marks.contacts += () if call.renders else (keyword,)
            self._value(one, step, marks)
        name = getattr(callee, "name", "")
        callees = self._points_to.callees.get(call, ())
        if call.renders:
            return _PLAIN
        if callees and type(callee) is Member and callees[0].file != step.file:
            # A method of a collaborator, which a rewrite has to call as well.
            self._value(callee.owner, step, marks)
            marks.contacts.append(name)
            return self._apply(name.lstrip("_"), operands, marks)
        if callees and not _is_parameter(callee):
            self._value(callee, step, marks)
            return self._result(callees[0]) if callees[0].file == step.file else _PLAIN
        if _is_parameter(callee):
            guard = self._step_value(step.guard.test) if step.guard else _PLAIN
            marks.shape += ["call back", *(["call back if state"] if guard.state else ())]
            return _Value("back", "back")
        if type(callee) is Member and callee not in self._points_to.places:
            operands.insert(0, self._value(callee.owner, step, marks))
        elif type(callee) is not Name or (callee.symbol and not callee.symbol.imports):
            return self._value(callee, step, marks)  # A signal, or a callback that was given.
        if name in _PLUMBING:
            return _any_of(operands) if operands else _CONSTANT
        self._touch(name, step, marks)
        return self._apply(name, operands, marks)

    def _compound(self, compound: Compound, step: FlowStep, marks: Marks) -> _Value:
        form, parts = compound.form, compound.parts
        if form is Form.MARKUP:  # Layout and captions say nothing about behaviour.
            shown = Marks()
            for part in parts:
                self._value(part, step, shown)
            marks.shape += shown.shape
            marks.roles += shown.roles
            elements = (part for part in parts if type(part) is CallExpr)
            marks.contacts += (k for one in elements for k, _ in one.keywords if k[:2] == "on")
            return _PLAIN
        operands = [self._value(part, step, marks) for part in parts]
        if form is Form.COMPARISON or form is Form.COLLECTION:
            marks.contacts += _strings(parts)
        if form is Form.ARITHMETIC or form is Form.COMPARISON:
            operator = compound.operator or ("not" if len(parts) == 1 else "==")
            if len(parts) == 1 and operands[0] is _CONSTANT:
                return _CONSTANT
            return self._apply(operator.removeprefix("not ").removesuffix(" not"), operands, marks)
        if form is Form.CHOICE:
            _test(operands[0], marks)
            return _any_of(operands[1:])
        if form is Form.COLLECTION and len(parts) > 1 and any(map(_is_spread, parts)):
            return self._apply("add", operands, marks)
        return _PLAIN if form is Form.TEXT else _any_of(operands)

    def _apply(self, spelling: str, operands: Sequence[_Value], marks: Marks) -> _Value:
        operation = OPERATIONS.get(spelling, spelling)
        source = _PLAIN
        inner = []
        for operand in operands:
            if operand.state:
                source = source if source.state else operand
                if not operand.operation and operation in OPERATIONS:
                    marks.roles.append((operand.state, f"read {operation}"))
            if operand.operation:
                inner.append(operand.operation)
        if operation == "not" and inner:  # A condition and its opposite decide the same thing.
            return operands[0]
        tree = intern(" ".join((operation, *sorted(inner))))
        if operation in OPERATIONS:
            marks.shape.append(operation)
            for one in operands:
                if one.operation in OPERATIONS or one is _CONSTANT:
                    marks.shape += (
                        intern(f"{operation} of {x}") for x in {one.operation, one.tree}
                    )
        applied = source.applied | {operation} if source.state else source.applied
        return _Value(operation, tree, source.state, applied)


def _own_keys(program: Program, file: str) -> set[str]:
    """The members of the file's own records and classes, whose names its author chose."""
    return {name for symbol in program.modules.facts(file).symbols for name in symbol.members}


def _strings(parts: Sequence[Expression]) -> list[str]:
    return [one.text for one in parts if type(one) is Constant and len(one.text) <= _LONGEST_TEXT]


def _test(condition: _Value, marks: Marks) -> None:
    if condition.operation in OPERATIONS:
        marks.shape.append(f"if {condition.operation}")
    if condition.state:
        marks.roles.append((condition.state, "read if"))


def _any_of(values: Sequence[_Value]) -> _Value:
    """One value for several alternatives: the first that is computed, with all that they apply."""
    if len(values) == 1:
        return values[0]
    if all(value is _CONSTANT for value in values):
        return _CONSTANT
    first = next((v for v in values if v.operation and v is not _CONSTANT), _PLAIN)
    state = next((value.state for value in values if value.state), None)
    applied = frozenset[str]().union(*(v.applied for v in values if v.state is state))
    return _Value(first.operation, first.tree, state, applied)


def _is_parameter(callee: Expression) -> bool:
    return (
        type(callee) is Name and callee.symbol is not None and callee.symbol.kind is Kind.PARAMETER
    )


def _is_spread(part: Expression) -> bool:
    return type(part) is Compound and part.form is Form.SPREAD

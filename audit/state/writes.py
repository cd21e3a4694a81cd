"""Lists every mutation of a variable, a field, an argument or state outside the program."""

from collections import defaultdict
from collections.abc import Iterator
from enum import auto

from msgspec import Struct
from msgspec.structs import replace

from ...rules.frameworks.catalogue import KNOWN
from ..extract.facts import (
    NOTHING,
    Action,
    CallExpr,
    Compound,
    Constant,
    Definition,
    Expression,
    FastEnum,
    FlowStep,
    Form,
    Index,
    Kind,
    Member,
    Name,
    Symbol,
    last_name,
)
from ..link.program import Program

_COPIES_WITH_CHANGES = ("replace", "_replace", "evolve", "model_copy", "dict")
_LONGEST_PATH = 32


class WriteKind(FastEnum):
    ASSIGN = auto()
    COUNT = auto()
    """An update in place, such as `+=` or `++`."""
    PUT = auto()
    """An assignment to one entry of a collection."""
    ADD = auto()
    REMOVE = auto()
    EFFECT = auto()
    """A call that changes state outside the program, such as the focus."""


_ACTIONS = {
    Action.ASSIGN: WriteKind.ASSIGN,
    Action.UPDATE: WriteKind.COUNT,
    Action.DELETE: WriteKind.REMOVE,
}


class Write(Struct, frozen=True):
    symbol: Symbol
    key: str
    """The member of the symbol that is written, if it has a name."""
    how: WriteKind
    value: Expression
    step: FlowStep
    keyed: bool = False
    """Whether it goes to one entry of a collection."""
    rebinds: bool = False
    """Whether the variable itself is reassigned, rather than its object mutated."""


class WriteIndex:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._points_to = program.points_to
        self.assigned: dict[Symbol, list[FlowStep]] = defaultdict(list)
        """The steps that give each plain variable a value."""
        for facts in program.files:
            for step in facts.steps:
                if type(step.target) is Name and step.target.symbol is not None:
                    self.assigned[step.target.symbol].append(step)

    def __iter__(self) -> Iterator[Write]:
        returns = Action.RETURN
        for facts in self._program.files:
            for step in facts.steps:
                if step.target is not None and step.action in _ACTIONS:
                    yield from self._at(step.target, _ACTIONS[step.action], step.value, step, True)
                elif step.action is returns and step.scope.parameters:
                    yield from self._reduction(step)
        read = {facts.module.file for facts in self._program.files}
        for call, step in self._points_to.mutating_calls.items():
            if step.file in read:  # The points-to analysis also covers the demo's tests.
                yield from self._by_call(call, step)

    def _by_call(self, call: CallExpr, step: FlowStep) -> Iterator[Write]:
        callee, name = call.callee, last_name(call)
        given = call.all_arguments()
        value = given[0] if len(given) == 1 else Compound(Form.COLLECTION, given)
        if name == "set" and isinstance(callee, Name) and _is_parameter(callee):
            store = step.scope.parent or step.scope  # A store's initialiser is given its setter.
            yield from self._split(Write(store, "", WriteKind.ASSIGN, value, step))
        elif callees := self._points_to.callees.get(call):
            for setter in callees:
                if setter.sets:
                    yield from self._split(Write(setter.sets, "", WriteKind.ASSIGN, value, step))
        elif name in KNOWN.changes_argument and given and not _is_method(call):
            how = WriteKind.REMOVE if name.endswith("pop") else WriteKind.ADD
            yield from self._at(given[0], how, Compound(Form.COLLECTION, given[1:]), step)
        elif name in KNOWN.effects:
            if not self._is_made_here(getattr(callee, "owner", NOTHING), step):
                yield Write(step.scope, name, WriteKind.EFFECT, value, step)
        elif isinstance(callee, Member):
            yield from self._at(callee.owner, _how(name, len(given)), value, step)

    def _is_made_here(self, receiver: Expression, step: FlowStep) -> bool:
        """Whether the function has just created the receiver, so that no existing state changes."""
        variable = receiver.symbol if isinstance(receiver, Name) else None
        steps = (
            self.assigned.get(variable, ()) if variable and variable.parent is step.scope else ()
        )
        return len(steps) == 1 and last_name(steps[0].value) in KNOWN.makes

    def _at(
        self,
        target: Expression,
        how: WriteKind,
        value: Expression,
        step: FlowStep,
        direct: bool = False,
    ) -> Iterator[Write]:
        """Follow a path such as `self.rows[i].cells` back to its variable or field."""
        key, keyed, rebinds = "", False, direct and isinstance(target, Name)
        for _ in range(_LONGEST_PATH):
            if isinstance(target, Name):
                variable = self._points_to.variable(target, step.file)
                if variable and not rebinds and (aliased := self._alias(variable)):
                    target = aliased
                    continue
                if variable and not variable.imports and not variable.defines:
                    yield from self._split(Write(variable, key, how, value, step, keyed, rebinds))
                return
            if isinstance(target, Member) and (field := self._field(target, step)):
                yield from self._split(Write(field, key, how, value, step, keyed))
                return
            inner, name = _container(target)
            if inner is None:
                return
            keyed = keyed or (isinstance(target, Index) and not name)
            target, key, how = (
                inner,
                name or key,
                WriteKind.PUT if keyed and how is WriteKind.ASSIGN else how,
            )

    def _field(self, member: Member, step: FlowStep) -> Symbol | None:
        """The field that a write to this member belongs to.

        It is None where the write belongs to the containing variable instead: for a member of an
        object literal that is not reached through `this`, and for a demo's field that the library
        writes.
        """
        by_receiver = isinstance(member.owner, Name) and member.owner.name == "this"
        places = [
            place
            for place in self._points_to.places.get(member, ())
            if place.parent and not place.defines
            if place.parent.kind is not Kind.OBJECT or by_receiver
            if self._program.in_library(place) or not self._program.in_library(step.owner)
        ]
        ancestry = self._points_to.ancestry(places[0].parent) if places and places[0].parent else ()
        return next((place for place in reversed(places) if place.parent in ancestry), None)

    def _alias(self, variable: Symbol) -> Expression | None:
        """The expression for which a local variable is only an alias, if it is one."""
        steps = self.assigned.get(variable, ())
        if len(steps) != 1 or variable.kind is not Kind.VARIABLE or variable.traits:
            return None
        value = steps[0].value
        while (
            isinstance(value, Compound) and value.form in (Form.EITHER, Form.SPREAD) and value.parts
        ):
            value = value.parts[0]
        inner = value if isinstance(value, Name) else _container(value)[0]
        made = isinstance(value, CallExpr) and not isinstance(value.callee, Member)
        made = made or (isinstance(value, CallExpr) and value in self._points_to.callees)
        return None if inner is None or made or steps[0].scope.kind is Kind.MODULE else value

    def _reduction(self, step: FlowStep) -> Iterator[Write]:
        """Treat a reducer's `return {...state, page: 2}` as a write to `state.page`."""
        parts = record_parts(step.value)
        for name, part in parts:
            symbol = part.symbol if isinstance(part, Name) and name == "..." else None
            if symbol and symbol in step.scope.parameters and step.scope.name:
                yield from self._split(Write(symbol, "", WriteKind.ASSIGN, step.value, step))

    def _split(self, write: Write) -> Iterator[Write]:
        """Split a write of a whole record into a write for each named member."""
        values = [write.value]
        if isinstance(write.value, Definition) and write.value.symbol.kind is Kind.FUNCTION:
            values = [step.value for step in self._program.returns(write.value.symbol)]
        parts = [part for value in values for part in record_parts(value)]
        named = [(name, part) for name, part in parts if name not in ("...", "*")]
        if write.how is not WriteKind.ASSIGN or write.key or not named:
            keyed = write.how is WriteKind.ASSIGN and any(name == "*" for name, _ in parts)
            yield replace(write, how=WriteKind.PUT) if keyed else write
            return
        for name, part in named:
            yield replace(write, key=name, value=part)


def _how(method: str, arguments: int) -> WriteKind:
    if method in KNOWN.adds:
        return WriteKind.ADD
    if method in KNOWN.removes:
        return WriteKind.REMOVE
    return WriteKind.PUT if method == "set" and arguments == 2 else WriteKind.ASSIGN


def _is_parameter(name: Name) -> bool:
    return name.symbol is not None and name.symbol.kind is Kind.PARAMETER


def _is_method(call: CallExpr) -> bool:
    """True for `subject.next(value)`, but not for `next(counter)` or `heapq.heappush(heap, x)`."""
    return isinstance(call.callee, Member) and call.callee.name in KNOWN.replaces


def _container(path: Expression) -> tuple[Expression | None, str]:
    """For one step of an access path, the containing expression and the member's name."""
    if isinstance(path, Member):
        return path.owner, "" if path.name in KNOWN.boxes else path.name
    if isinstance(path, Index):
        return path.owner, path.key.text if isinstance(path.key, Constant) else ""
    if (
        isinstance(path, CallExpr)
        and isinstance(path.callee, Member)
        and last_name(path) in KNOWN.looks_up
    ):
        return path.callee.owner, ""
    if isinstance(path, CallExpr) and not path.arguments and last_name(path) not in KNOWN.common:
        return (None if path.constructs else path.callee), ""  # Reading a signal.
    return None, ""


def record_parts(value: Expression) -> list[tuple[str, Expression]]:
    """The members of a record literal or updated copy. What is spread into it is named `...`."""
    if isinstance(value, Definition):
        return list(value.parts)
    if isinstance(value, CallExpr) and value.keywords and last_name(value) in _COPIES_WITH_CHANGES:
        method = isinstance(value.callee, Member) and not value.arguments
        copied = (
            getattr(value.callee, "owner", NOTHING) if method else (*value.arguments, NOTHING)[0]
        )
        return [("...", copied), *value.keywords]
    if isinstance(value, Compound) and value.form is Form.CHOICE:
        return [part for branch in value.parts[1:] for part in record_parts(branch)]
    if not (isinstance(value, Compound) and value.form is Form.MAPPING):
        return []
    entries = [part for part in value.parts if isinstance(part, Compound) and part.parts]
    return [
        (
            "..." if entry.form is Form.SPREAD else getattr(entry.parts[0], "text", "") or "*",
            entry.parts[-1],
        )
        for entry in entries
    ]

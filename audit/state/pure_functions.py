"""Recognises transitions: functions that compute the next value of some state and store nothing."""

from collections.abc import Container, Iterator

from ..extract.facts import (
    Action,
    CallExpr,
    Compound,
    Constant,
    Expression,
    Form,
    Kind,
    Member,
    Name,
    Symbol,
    Trait,
    last_name,
    walk,
)
from ..link.program import Program
from .words import PRESENTATION, TRANSITIONS, words
from .writes import WriteIndex, record_parts

_SHOWN = (Form.TEXT, Form.MARKUP)
_COMPUTED = (Form.ARITHMETIC, Form.CHOICE, Form.SPREAD)
_COPIES = frozenset({"Map", "Set", "copy", "dict", "filter", "frozenset", "list", "set", "slice"})
_TEXTS = frozenset({"String", "createElement", "format", "join", "repeat", "str", "toFixed"})
_PREDICATES = words("is has can should")


class PureFunctions:
    def __init__(self, program: Program, writes: WriteIndex, written: Container[Symbol]) -> None:
        self._program = program
        self._assigned = writes.assigned
        self._written = written

    def computes(self, function: Symbol) -> bool:
        """Whether it computes a result, rather than formatting one or returning a constant."""
        if words(function.name) & PRESENTATION or Trait.CONSTRUCTOR in function.traits:
            return False
        results = self._results(function)
        if any(map(_is_shown, results)):
            return False
        return any(not isinstance(result, Constant) for result in results) or self._toggles(
            function
        )

    def is_transition(self, function: Symbol) -> bool:
        """Whether a function takes a value and returns the next one, as a reducer does."""
        if self.emitted_outputs(function):
            return True
        if not function.parameters or not self.computes(function):
            return False
        named = words(function.name)
        if named & _PREDICATES:
            return False
        derived = any(
            self._is_updated_argument(result, function) for result in self._results(function)
        )
        return derived or bool(named & TRANSITIONS) or self._toggles(function)

    def is_reducer(self, function: Symbol) -> bool:
        """Whether both a function's name and its results show it to be a transition."""
        results = self._results(function) if words(function.name) & TRANSITIONS else ()
        return any(self._is_updated_argument(result, function) for result in results)

    def emitted_outputs(self, function: Symbol) -> list[str]:
        """The names of the outputs and callbacks to which it passes a value that it computed."""
        return [
            last_name(
                getattr(call.callee, "owner", call.callee) if last_name(call) == "emit" else call
            )
            for step in self._program.steps_in.get(function, ())
            if step.action in (Action.DROP, Action.RETURN)
            and isinstance(call := step.value, CallExpr)
            if _is_output(call)
            if any(self._is_computed_from_input(argument, function) for argument in call.arguments)
        ]

    def _results(self, function: Symbol) -> list[Expression]:
        returned = (step.value for step in self._program.returns(function))
        return [branch for value in returned for branch in self._branches(value)]

    def _branches(self, value: Expression) -> Iterator[Expression]:
        """The expressions that a value may be, through conditionals and local variables."""
        pending = [value]
        for part in pending:
            if isinstance(part, Compound) and part.form in (Form.CHOICE, Form.EITHER):
                pending += part.parts[part.form is Form.CHOICE :]
            elif isinstance(part, Name) and part.symbol and _is_local(part.symbol):
                steps = self._assigned.get(part.symbol, ())
                pending += [step.value for step in steps if step.value not in pending]
            else:
                yield part

    def _is_updated_argument(self, result: Expression, function: Symbol) -> bool:
        """Whether a result is an argument, or a copy of one with items added or removed."""
        while isinstance(result, CallExpr) and last_name(result) in _COPIES:
            callee = result.callee
            result = callee.owner if isinstance(callee, Member) else (*result.arguments, callee)[0]
        if any(_carries(name, part, function) for name, part in record_parts(result)):
            return True
        if isinstance(result, Compound) and result.form is not Form.COMPARISON:
            parts = result.parts
            spread = [
                p.parts[0] for p in parts if isinstance(p, Compound) and p.form is Form.SPREAD
            ]
            joins = result.form is Form.ARITHMETIC and any(_is_collection(p) for p in parts)
            return any(_is_argument(part, function) for part in (parts if joins else spread))
        return _is_argument(result, function)

    def _toggles(self, function: Symbol) -> bool:
        """Whether it returns a string that it also tests for, as in `d === "asc" ?
        "desc" : "asc"`.
        """
        results = self._results(function)
        answers = {result.text for result in results if isinstance(result, Constant)}
        steps = self._program.steps_in.get(function, ())
        tests = (
            p for s in steps for p in walk(s.value) if getattr(p, "form", 0) is Form.COMPARISON
        )
        compared = {p.text for test in tests for p in walk(test) if isinstance(p, Constant)}
        return bool(answers & compared - {""})

    def _is_computed_from_input(self, value: Expression, function: Symbol) -> bool:
        """Whether a value is computed from a component's input, not just forwarded."""
        parts = walk(value)
        for part in parts:
            if isinstance(part, Name) and part.symbol and _is_local(part.symbol):
                values = (step.value for step in self._assigned.get(part.symbol, ()))
                fresh = [one for one in values if one not in parts and not _is_item(one)]
                parts += [inner for one in fresh for inner in walk(one)]
        computed = any(
            (isinstance(part, Compound) and part.form in _COMPUTED)
            or (isinstance(part, CallExpr) and last_name(part) in _COPIES)
            for part in parts
        )
        return computed and any(self._is_input(part, function) for part in parts)

    def _is_input(self, part: Expression, function: Symbol) -> bool:
        """Whether it is a field that only others write, or a parameter of the component."""
        if isinstance(part, Member):
            places = self._program.points_to.places.get(part, ())
            return any(
                not p.defines and p.parent is function.parent and p not in self._written
                for p in places
            )
        symbol = part.symbol if isinstance(part, Name) else None
        outer = symbol is not None and symbol.parent is not function and symbol.name != "this"
        return outer and symbol is not None and symbol.kind is Kind.PARAMETER


def _is_shown(value: Expression) -> bool:
    if isinstance(value, Compound) and value.form is Form.ARITHMETIC:
        return any(_is_shown(p) or (isinstance(p, Constant) and p.text) for p in value.parts)
    is_text = isinstance(value, CallExpr) and last_name(value) in _TEXTS
    return is_text or (isinstance(value, Compound) and value.form in _SHOWN)


def _is_local(variable: Symbol) -> bool:
    inside = variable.parent is not None and variable.parent.kind is Kind.FUNCTION
    return inside and variable.kind is Kind.VARIABLE and not variable.defines


def _is_item(value: Expression) -> bool:
    return isinstance(value, Compound) and value.form is Form.SPREAD


def _is_collection(value: Expression) -> bool:
    return isinstance(value, Compound) and value.form in (Form.COLLECTION, Form.MAPPING)


def _is_argument(value: Expression, function: Symbol) -> bool:
    return isinstance(value, Name) and value.symbol in function.parameters


def _carries(name: str, value: Expression, function: Symbol) -> bool:
    """Whether a member is derived from the argument's, as in `{revision: draft.revision + 1}`."""
    if name == "...":
        return _is_argument(value, function)
    members = (part for part in walk(value) if isinstance(part, Member) and part.name == name)
    return not isinstance(value, Member) and any(_is_argument(m.owner, function) for m in members)


def _is_output(call: CallExpr) -> bool:
    name = last_name(call)
    return name == "emit" or (name[:2] == "on" and (name[2:3].isupper() or name[2:3] == "_"))

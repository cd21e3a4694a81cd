"""Lowers what binds a name in JavaScript and TypeScript: patterns, parameters and functions."""

from abc import ABC, abstractmethod

from tree_sitter import Node

from ....rules.frameworks.catalogue import KNOWN
from ..builder import FactsBuilder, reference
from ..facts import (
    NOTHING,
    Action,
    CallExpr,
    Compound,
    Expression,
    Form,
    Kind,
    Member,
    Name,
    Symbol,
    Trait,
    Typed,
    last_name,
)

_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_DEFAULTED = ("assignment_pattern", "object_assignment_pattern")
_OPAQUE_TYPES = frozenset({"function_type", "object_type", "predefined_type", "type_query"})
_FIELD_MODIFIERS = ("accessibility_modifier", "readonly")


class ScriptBindings(FactsBuilder, ABC):
    @abstractmethod
    def expression(self, node: Node | None) -> Expression: ...

    @abstractmethod
    def statement(self, node: Node) -> None: ...

    def statements(self, node: Node) -> None:
        self.each(node.named_children, self.statement)

    def declare_pattern(self, pattern: Node, value: Expression) -> None:
        """Lower `const PATTERN = value`."""
        if pattern.type == "array_pattern" and isinstance(value, CallExpr):
            name = last_name(value)
            if name in KNOWN.pairs or name in KNOWN.reducers:
                self._state_pair(pattern, value)
                return
        self.assign(pattern, value, Action.DECLARE)

    def assign(self, target: Node, value: Expression, action: Action) -> None:
        kind, at = target.type, target.start_byte
        if kind in _NAMES and action is Action.DECLARE:
            self.initialise(self.declare(self.text(target), at), value, at)
        elif kind in _DEFAULTED:
            default = self.expression(target.child_by_field_name("right"))
            self.assign(target.named_children[0], Compound(Form.EITHER, (value, default)), action)
        elif kind == "object_pattern":
            self._destructure(target, self._once(value, at), action)
        elif kind in ("array_pattern", "rest_pattern"):
            items = Compound(Form.SPREAD, (self._once(value, at),))
            for child in target.named_children:
                self.assign(child, items, action)
        elif kind != "comment":
            place = self.name(target) if kind in _NAMES[1:] else self.expression(target)
            if isinstance(place, Member) and (holder := self._holder(place.owner)):
                self.member(holder, place.name, place.at)
            self.emit(action, place, value, at)

    def initialise(self, variable: Symbol, value: Expression, at: int) -> None:
        made = value.parts[0] if isinstance(value, Compound) and value.parts else value
        if isinstance(made, CallExpr) and last_name(made) in KNOWN.holders:
            variable.traits += (Trait.STATE,)
        step = self.emit(Action.DECLARE, Name(variable.name, at, variable), value, at)
        if self.function is self.module or variable.kind is Kind.FIELD:
            step.owner = variable

    def function_of(self, node: Node, name: str, holder: Symbol | None = None) -> Symbol:
        """Lower a function. With a `holder`, it is a method of that class or object."""
        function = self.define(name, Kind.FUNCTION, node.start_byte, node.end_byte)
        function.parent = holder or function.parent
        with self.inside(function, self.scope):
            if holder and node.type != "arrow_function":
                function.receiver = self.scope.names["this"] = self.receiver_of(holder)
            given = node.child_by_field_name("parameters")
            listed = given.named_children if given else node.children_by_field_name("parameter")
            function.parameters = [
                self._parameter(function, child) for child in listed if child.type != "comment"
            ]
            body = node.child_by_field_name("body")
            if body and body.type == "statement_block":
                self.statements(body)
            elif body:
                self.emit(Action.RETURN, None, self.expression(body), body.start_byte)
        return function

    def receiver_of(self, holder: Symbol) -> Symbol:
        """All methods of a class share one `this`."""
        if holder.receiver is None:
            holder.receiver = self.hidden(holder, holder.start, Kind.PARAMETER)
        return holder.receiver

    def annotated(self, node: Node, value: Expression, *, injected: bool = False) -> Expression:
        """The value, or an instance of a class that the node's annotation names."""
        annotation = node.child_by_field_name("type")
        pending, typed = [annotation] if annotation else [], []
        for part in pending:
            if part.type == "type_identifier":
                typed.append(Typed(self.name(part), injected))
            elif part.type == "nested_type_identifier":
                owner, *_, name = part.named_children
                member = Member(self.name(owner), self.text(name), name.start_byte)
                typed.append(Typed(member, injected))
            elif part.type not in _OPAQUE_TYPES:
                pending += part.named_children
        return Compound(Form.EITHER, (value, *typed)) if typed else value

    def lookup(self, name: str) -> Symbol | None:
        """The declaration of a name, among those that have been extracted so far."""
        scope = self.scope
        while name not in scope.names and scope.outer:
            scope = scope.outer
        return scope.names.get(name)

    def key(self, node: Node | None) -> str:
        """A property's name, or `*` where that is computed."""
        if node and node.type == "computed_property_name":
            return "*"
        return self.text(node).strip("'\"")

    def _holder(self, owner: Expression) -> Symbol | None:
        receiver = self.lookup("this") if isinstance(owner, Name) and owner.name == "this" else None
        return receiver and receiver.parent

    def _once(self, value: Expression, at: int) -> Expression:
        """Store a value in a temporary, so that destructuring evaluates it only once."""
        if isinstance(value, Name):
            return value
        variable = self.hidden(self.function, at)
        self.initialise(variable, value, at)
        return reference(variable)

    def _destructure(self, pattern: Node, value: Expression, action: Action) -> None:
        for child in pattern.named_children:
            kind, at = child.type, child.start_byte
            if kind == "pair_pattern":
                key, *_, inner = child.named_children
                self.assign(inner, Member(value, self.key(key), at), action)
            elif kind == "rest_pattern":
                self.assign(child, value, action)
            elif kind != "comment":
                name = child.named_children[0] if kind in _DEFAULTED else child
                self.assign(child, Member(value, self.text(name), at), action)

    def _state_pair(self, pattern: Node, call: CallExpr) -> None:
        """Lower `const [state, setState] = useState()`, or the same with a reducer."""
        at, names = pattern.start_byte, pattern.named_children
        if not names:
            return
        if names[0].type == "identifier":
            state = self.declare(self.text(names[0]), at)
        else:
            state = self.hidden(self.function, at)
            self.assign(names[0], reference(state), Action.DECLARE)
        state.traits += (Trait.STATE,)
        self.initialise(state, call, at)
        if last_name(call) in KNOWN.reducers and call.arguments:
            following = CallExpr(call.arguments[0], [reference(state)], call.at)
            self.emit(Action.ASSIGN, reference(state), following, at)
        elif len(names) > 1:
            self.declare(self.text(names[1]), at).sets = state

    def _parameter(self, function: Symbol, node: Node) -> Symbol:
        pattern = node.child_by_field_name("pattern") or node
        at = pattern.start_byte
        parameter = self.hidden(function, at, Kind.PARAMETER)
        constructed = function.name == "constructor" and function.parent is not None
        given = self.expression(node.child_by_field_name("value"))
        given = self.annotated(node, given, injected=constructed)
        if given is not NOTHING:
            self.emit(Action.DECLARE, reference(parameter), given, at)
        if pattern.type == "identifier":
            parameter.name = self.text(pattern)
            self.scope.names[parameter.name] = parameter
        elif pattern.type != "this":
            parameter.traits = (Trait.REST,) if pattern.type == "rest_pattern" else ()
            self.assign(pattern, reference(parameter), Action.DECLARE)
        if constructed and any(child.type in _FIELD_MODIFIERS for child in node.children):
            field = self.member(function.parent or function, parameter.name, at)
            self.emit(Action.DECLARE, reference(field), reference(parameter), at)
        return parameter

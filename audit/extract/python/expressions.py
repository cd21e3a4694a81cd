"""Lowers Python's expressions, assignment targets and parameters to facts."""

import re
from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from ..builder import FactsBuilder, LexicalScope, ends, name_pattern, reference
from ..facts import (
    NOTHING,
    Action,
    CallExpr,
    Compound,
    Constant,
    Definition,
    Expression,
    Form,
    Index,
    Kind,
    Member,
    Name,
    Symbol,
    Trait,
    Typed,
    last_name,
)

_FORMS = {
    "binary_operator": Form.ARITHMETIC,
    "unary_operator": Form.ARITHMETIC,
    "comparison_operator": Form.COMPARISON,
    "not_operator": Form.COMPARISON,
    "concatenated_string": Form.TEXT,
    "dictionary": Form.MAPPING,
    "pair": Form.MAPPING,
    "list_splat": Form.SPREAD,
    "dictionary_splat": Form.SPREAD,
    **dict.fromkeys(("list", "set", "tuple", "expression_list"), Form.COLLECTION),
}
_CONSTANTS = frozenset({"integer", "float", "true", "false", "none", "ellipsis", "comment"})
_DOTTED = re.compile(r"[A-Za-z_][\w.]*")


class PythonExpressions(FactsBuilder):
    def expression(self, node: Node | None) -> Expression:
        if node is None:
            return NOTHING
        kind = node.type
        if kind == "identifier":
            return self.name(node)
        if read := _READERS.get(kind):
            return read(self, node)
        if kind in _CONSTANTS:
            return NOTHING
        parts = [self.expression(child) for child in node.named_children]
        if kind in _FORMS:
            operator = node.child(len(parts) > 1) if kind.endswith("_operator") else None
            return Compound(_FORMS[kind], parts, operator.type if operator else "")
        return parts[0] if len(parts) == 1 else Compound(Form.EITHER, parts)

    def assign(self, target: Node, value: Expression, action: Action = Action.ASSIGN) -> None:
        kind, at = target.type, target.start_byte
        if kind == "identifier":
            self._assign_name(self.text(target), value, action, at)
        elif kind in ("attribute", "subscript"):
            place = self.expression(target)
            self._declare_field(place)
            self.emit(action, place, value, at)
        else:
            self._unpack(target, value, action)

    def read_parameters(self, function: Symbol, node: Node | None, *, method: bool) -> None:
        """Declare the parameters in the current scope, which must be the function's."""
        parameters = []
        for child in node.named_children if node else ():
            if parameter := self._parameter(function, child):
                parameters.append(parameter)
        if method and parameters and Trait.REST not in parameters[0].traits:
            function.receiver = parameters.pop(0)
        function.parameters = parameters

    def annotation(self, node: Node | None) -> Expression:
        """An instance of each class that it names. `Annotated[X, f()]` also runs `f()`."""
        if node is None:
            return NOTHING
        kind = node.type
        if kind in ("identifier", "attribute"):
            injected = any(Trait.DECORATED in s.traits for s in self.scope.symbol.lineage())
            return Typed(self.expression(node), injected)
        if kind == "call":
            return self.expression(node)
        if kind == "string":
            names = _DOTTED.findall(self.text(node))
            return Compound(Form.EITHER, [Typed(self.dotted(n, node.start_byte)) for n in names])
        parts = [self.annotation(child) for child in node.named_children]
        return parts[0] if len(parts) == 1 else Compound(Form.EITHER, parts)

    def enclosing(self) -> LexicalScope:
        """The scope that a function defined here can see. Python skips class bodies."""
        scope = self.scope
        while scope.symbol.kind is Kind.CLASS and scope.outer:
            scope = scope.outer
        return scope

    def _parameter(self, function: Symbol, node: Node) -> Symbol | None:
        name, rest = node, False
        while name.type != "identifier":
            rest = rest or name.type.endswith("splat_pattern")
            if (inner := name.named_child(0) if name.named_child_count else None) is None:
                return None
            name = inner
        at = name.start_byte
        parameter = Symbol(self.text(name), Kind.PARAMETER, self.file, at, at, function)
        parameter.traits = (Trait.REST,) if rest else ()
        if name is not node:
            inner_scope, self.scope = self.scope, LexicalScope(function, self.scope.outer)
            given = self.annotation(node.child_by_field_name("type"))
            default = self.expression(node.child_by_field_name("value"))
            self.scope = inner_scope
            if given is not NOTHING or default is not NOTHING:
                value = Compound(Form.EITHER, (given, default))
                self.emit(Action.DECLARE, reference(parameter), value, at)
        self.scope.names[parameter.name] = parameter
        return parameter

    def _assign_name(self, name: str, value: Expression, action: Action, at: int) -> None:
        scope = self.scope
        if name not in scope.names and name not in self.outer_names.get(scope.symbol, ()):
            action = Action.DECLARE if action is Action.ASSIGN else action
            self.declare(name, at)
        variable = scope.names.get(name)
        step = self.emit(
            action, Name(name, at, variable) if variable else self.named(name, at), value, at
        )
        if variable and self.function is self.module:
            step.owner = variable

    def _declare_field(self, place: Expression) -> None:
        if not (isinstance(place, Member) and isinstance(place.owner, Name)):
            return
        for method in self.function.lineage():
            if method.receiver and method.receiver.name == place.owner.name and method.parent:
                self.member(method.parent, place.name, place.at)
                return

    def _unpack(self, target: Node, value: Expression, action: Action) -> None:
        targets = target.named_children
        values = (
            value.parts if isinstance(value, Compound) and value.form is Form.COLLECTION else ()
        )
        if len(values) != len(targets):
            values = [value] * len(targets)
        for one, part in zip(targets, values, strict=True):
            self.assign(one, part, action)

    def _attribute(self, node: Node) -> Expression:
        owner, name = ends(node)
        return Member(self.expression(owner), self.text(name), name.start_byte)

    def _subscript(self, node: Node) -> Expression:
        owner, *keys = [self.expression(child) for child in node.named_children]
        key = keys[0] if len(keys) == 1 else Compound(Form.COLLECTION, keys)
        return Index(owner, key, node.start_byte)

    def _call(self, node: Node) -> Expression:
        function, *_, given = node.named_children
        callee = self.expression(function)
        at = callee.at if isinstance(callee, Member) else node.start_byte
        arguments, keywords = [], []
        for child in given.named_children if given.type == "argument_list" else (given,):
            kind = child.type
            if kind == "keyword_argument":
                key, *_, value = child.named_children
                keywords.append((self.text(key), self.expression(value)))
            elif kind != "comment":
                arguments.append(self.expression(child))
        call = CallExpr(callee, arguments, at, keywords)
        return self._special(call) if last_name(callee) in _SPECIAL_CALLS else call

    def _special(self, call: CallExpr) -> Expression:
        """Lower `super()`, `getattr()` and `import_module()` to the references that they make."""
        name, arguments = last_name(call), call.arguments
        if name == "super":
            classes = (s for s in self.function.lineage() if s.kind is Kind.CLASS and s.bases)
            return next((Typed(reference(s.bases)) for s in classes if s.bases), NOTHING)
        if name == "getattr" and len(arguments) >= 2:
            owner, key, *default = arguments
            return Compound(Form.EITHER, [Member(owner, name_pattern(key), call.at), key, *default])
        if name == "import_module" and arguments:
            return self.imported(name_pattern(arguments[0]), None, call.at)
        return call

    def _string(self, node: Node) -> Expression:
        children = node.named_children[1:-1]
        if len(children) == 1 and children[0].type == "string_content":
            return Constant(self.text(children[0]))
        parts = [
            self.expression(child.child_by_field_name("expression"))
            if child.type == "interpolation"
            else Constant(self.text(child))
            for child in children
        ]
        return Compound(Form.TEXT, parts) if parts else NOTHING

    def _conditional(self, node: Node) -> Expression:
        parts = [self.expression(child) for child in node.named_children if child.type != "comment"]
        return Compound(Form.CHOICE, [*parts[1:2], *parts[:1], *parts[2:]])

    def _lambda(self, node: Node) -> Expression:
        function = self.define("", Kind.FUNCTION, node.start_byte, node.end_byte)
        with self.inside(function, self.enclosing()):
            self.read_parameters(function, node.child_by_field_name("parameters"), method=False)
            value = self.expression(node.child_by_field_name("body"))
            self.emit(Action.RETURN, None, value, node.start_byte)
        return Definition(function)

    def _comprehension(self, node: Node) -> Expression:
        outer = self.scope
        self.scope = LexicalScope(self.function, outer)
        parts: list[Expression] = []
        for child in node.named_children:
            if child.type == "for_in_clause":
                source = self.expression(child.child_by_field_name("right"))
                items = Compound(Form.SPREAD, (source,))
                self.assign(child.named_children[0], items, Action.DECLARE)
                parts.append(Compound(Form.COMPARISON, (items,)))
            else:
                parts.append(self.expression(child))
        self.scope = outer
        mapping = node.type == "dictionary_comprehension"
        return Compound(Form.MAPPING if mapping else Form.COLLECTION, parts)

    def _walrus(self, node: Node) -> Expression:
        value = self.expression(node.child_by_field_name("value"))
        self.assign(node.named_children[0], value)
        return value

    def _alias(self, node: Node) -> Expression:
        """`value as name`, after `with` or `except`."""
        first, *_, target = node.named_children
        value = self.expression(first)
        entered = CallExpr(Member(value, "__enter__", node.start_byte), (), node.start_byte)
        self.assign(target, Compound(Form.EITHER, (value, entered)), Action.DECLARE)
        return value

    def _yield(self, node: Node) -> Expression:
        for child in node.named_children:
            self.emit(Action.RETURN, None, self.expression(child), node.start_byte)
        return NOTHING


_SPECIAL_CALLS = frozenset({"getattr", "import_module", "super"})
_READERS: dict[str, Callable[[Any, Node], Expression]] = {
    "as_pattern": PythonExpressions._alias,
    "attribute": PythonExpressions._attribute,
    "call": PythonExpressions._call,
    "conditional_expression": PythonExpressions._conditional,
    "dictionary_comprehension": PythonExpressions._comprehension,
    "generator_expression": PythonExpressions._comprehension,
    "lambda": PythonExpressions._lambda,
    "list_comprehension": PythonExpressions._comprehension,
    "named_expression": PythonExpressions._walrus,
    "set_comprehension": PythonExpressions._comprehension,
    "string": PythonExpressions._string,
    "subscript": PythonExpressions._subscript,
    "yield": PythonExpressions._yield,
}

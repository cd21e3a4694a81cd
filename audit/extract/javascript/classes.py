"""Lowers JavaScript's classes, including those built on prototypes, and CommonJS exports."""

from collections.abc import Sequence

from tree_sitter import Node

from ....rules.frameworks.catalogue import KNOWN
from ..builder import LexicalScope, ends
from ..facts import (
    Action,
    CallExpr,
    Definition,
    Expression,
    Kind,
    Symbol,
    Trait,
    last_name,
)
from .angular_views import ScriptViews

_FIELDS = ("public_field_definition", "field_definition")


class ScriptClasses(ScriptViews):
    def class_of(self, node: Node, name: str, decorators: Sequence[Node] = ()) -> Symbol:
        symbol = self.define(name, Kind.CLASS, node.start_byte, node.end_byte)
        outer = self.scope
        with self.owned_by(symbol):
            for child in node.named_children:
                if child.type == "class_heritage" and child.named_child_count:
                    self._extend(symbol, child.named_children[0])
            self.scope = LexicalScope(self.function, outer, {"this": self.receiver_of(symbol)})
            body = node.child_by_field_name("body")
            self._members(symbol, body.named_children if body else ())
            for decorator in (*decorators, *node.children_by_field_name("decorator")):
                self._decorate_class(symbol, decorator)
        self.scope = outer
        return symbol

    def declared_function(self, node: Node, name: str) -> Symbol:
        """Lower a function declaration, as a class if it is written like a constructor."""
        spelled = name[:1].isupper() and (
            self.data.find(b"this.", node.start_byte, node.end_byte) >= 0
            or f"{name}.prototype".encode() in self.data
        )
        if not spelled or self.data.find(b"class ", node.start_byte, node.end_byte) >= 0:
            return self.function_of(node, name)
        symbol = self.define(name, Kind.CLASS, node.start_byte, node.end_byte)
        constructor = self.function_of(node, "constructor", symbol)
        constructor.traits += (Trait.CONSTRUCTOR,)
        self.bind(self.member(symbol, "constructor", node.start_byte), constructor)
        return symbol

    def assignment(self, node: Node) -> Expression:
        target, right = ends(node)
        if node.type != "assignment_expression":
            self.assign(target, value := self.expression(right), Action.UPDATE)
            self.facts.steps[-1].operator = node.children[1].type
            return value
        path = self.text(target).removeprefix("module.").split(".")
        if path[0] == "exports" and self.lookup("exports") is None and len(path) <= 2:
            return self._export(path[1:], right)
        variable = self.lookup(path[0]) if path[1:2] == ["prototype"] else None
        if variable and variable.defines and len(path) <= 3:
            return self._extend_prototype(variable.defines, path[2:], right)
        value = self.named_value(right, path[-1] if path[-1].isidentifier() else "")
        self.assign(target, value, Action.ASSIGN)
        return value

    def _export(self, names: list[str], node: Node) -> Expression:
        value = self.named_value(node, names[0] if names else "")
        if not names:
            self.inherit(self.module, value, node.start_byte)
            return value
        variable = Symbol(names[0], Kind.VARIABLE, self.file, node.start_byte, 0, self.module)
        self.initialise(self.facts.exports.setdefault(names[0], variable), value, node.start_byte)
        return value

    def _extend_prototype(self, holder: Symbol, names: list[str], node: Node) -> Expression:
        at = node.start_byte
        with self.owned_by(holder):
            value = self.named_value(node, names[0] if names else "", holder)
            if not names:
                self.inherit(holder, value, at)
            elif isinstance(value, Definition):
                self.bind(self.member(holder, names[0], at), value.symbol)
            elif names != ["constructor"]:
                self.initialise(self.member(holder, names[0], at), value, at)
        return value

    def _extend(self, symbol: Symbol, clause: Node) -> None:
        if clause.type != "implements_clause":
            base = (
                clause.child_by_field_name("value") if clause.type == "extends_clause" else clause
            )
            self.inherit(symbol, self.expression(base), clause.start_byte)

    def _members(self, holder: Symbol, nodes: Sequence[Node]) -> None:
        before: list[Node] = []
        for node in nodes:
            kind = node.type
            if kind == "decorator":
                before.append(node)
                continue
            if kind == "method_definition":
                function = self.method(node, holder)
                if function.name == "constructor":
                    function.traits += (Trait.CONSTRUCTOR,)
                if before or node.child_by_field_name("decorator"):
                    function.traits += (Trait.DECORATED,)
            elif kind in _FIELDS:
                self._field(holder, node)
            elif kind == "class_static_block":
                self.statements(node)
            before = before if kind == "comment" else []

    def _field(self, holder: Symbol, node: Node) -> None:
        key = node.child_by_field_name("name") or node.child_by_field_name("property")
        at = key.start_byte if key else node.start_byte
        field = self.member(holder, self.key(key), at)
        field.start = at
        with self.owned_by(field):
            value = self.named_value(node.child_by_field_name("value"), field.name, holder)
        if isinstance(value, Definition) and value.symbol.kind is Kind.FUNCTION:
            self.bind(field, value.symbol)
        else:
            self.initialise(field, self.annotated(node, value), at)

    def _decorate_class(self, symbol: Symbol, decorator: Node) -> None:
        at, call = decorator.start_byte, decorator.named_children[0]
        given = call.child_by_field_name("arguments")
        first = (
            next((c for c in given.named_children if c.type == "object"), None) if given else None
        )
        pairs = [pair for pair in first.named_children if pair.type == "pair"] if first else []
        options = {self.key(p.named_children[0]): p.named_children[-1] for p in pairs}
        callee = self.expression(call.child_by_field_name("function") or call)
        if last_name(callee) in KNOWN.views:
            self.view(symbol, options)
        parts = [
            (k, self.expression(v)) for k, v in options.items() if k not in ("host", "template")
        ]
        metadata = self.record(parts, self.define("", Kind.OBJECT, at, at))
        self.emit(Action.TEST, None, CallExpr(callee, [metadata], at), at)
        self.decorate(symbol, [callee], at)

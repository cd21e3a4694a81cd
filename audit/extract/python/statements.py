"""Lowers Python's statements, definitions and imports to facts."""

from collections.abc import Callable, Sequence
from typing import Any

from tree_sitter import Node

from ....core.source import Source
from ..builder import LexicalScope
from ..facts import (
    NOTHING,
    Action,
    BranchGuard,
    Compound,
    Constant,
    Expression,
    FileFacts,
    Form,
    Imported,
    Kind,
    Name,
    Symbol,
    Trait,
    last_name,
    walk,
)
from .expressions import PythonExpressions

_EXITS = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})
_DECORATOR_TRAITS = {
    "property": Trait.GETTER,
    "cached_property": Trait.GETTER,
    "setter": Trait.SETTER,
}
_CONSTRUCTORS = frozenset({"__init__", "__new__", "__post_init__"})


def python_facts(source: Source, root: Node, _read: Callable[[str], Source]) -> FileFacts:
    reader = _PythonStatements(source)
    reader.block(root)
    facts = reader.finish()
    facts.exports = facts.module.members
    return facts


class _PythonStatements(PythonExpressions):
    def block(self, node: Node | None) -> None:
        if node:
            self.each(node.named_children, self._statement)

    def _statement(self, node: Node) -> None:
        kind = node.type
        if read := _READERS.get(kind):
            read(self, node)
        elif kind.endswith(("_statement", "_clause")) or kind in ("block", "ERROR"):
            self.block(node)
        elif kind != "comment":
            self.emit(Action.TEST, None, self.expression(node), node.start_byte)

    def _expression_statement(self, node: Node) -> None:
        for child in node.named_children:
            kind = child.type
            if kind == "assignment":
                self._assignment(child)
            elif kind == "augmented_assignment":
                target, *_, value = child.named_children
                self._note_public(target, given := self.expression(value))
                self.assign(target, given, Action.UPDATE)
                self.facts.steps[-1].operator = child.children[1].type
            elif kind != "string":
                self.emit(Action.DROP, None, self.expression(child), child.start_byte)

    def _assignment(self, node: Node) -> Expression:
        target, right = node.named_children[0], node.child_by_field_name("right")
        chained = right is not None and right.type == "assignment"
        value = self._assignment(right) if right and chained else self.expression(right)
        self._note_public(target, value)
        if annotation := node.child_by_field_name("type"):
            value = Compound(Form.EITHER, (value, self.annotation(annotation)))
        self.assign(target, value)
        return value

    def _note_public(self, target: Node, value: Expression) -> None:
        """Record the names that an assignment adds to `__all__`."""
        if self.scope is self.top and self.text(target) == "__all__":
            names = [part.text for part in walk(value) if isinstance(part, Constant)]
            self.facts.public = [*(self.facts.public or ()), *names]

    def _return(self, node: Node) -> None:
        for child in node.named_children:
            self.emit(Action.RETURN, None, self.expression(child), node.start_byte)

    def _delete(self, node: Node) -> None:
        for child in node.named_children:
            self.assign(child, NOTHING, Action.DELETE)

    def _outer(self, node: Node) -> None:
        """Handle `global` and `nonlocal`."""
        for child in node.named_children:
            name = self.text(child)
            if node.type == "global_statement":
                self.scope.names[name] = self.declare(name, child.start_byte, self.top)
            else:
                self.outer_names.setdefault(self.function, set()).add(name)

    def _if(self, node: Node) -> None:
        outer, exits = self.guard, False
        for clause in (node, *node.children_by_field_name("alternative")):
            if (condition := clause.child_by_field_name("condition")) is None:
                self.block(clause)
                continue
            test = self.emit(Action.TEST, None, self.expression(condition), condition.start_byte)
            body = clause.child_by_field_name("consequence")
            around = self.guard
            self.guard = BranchGuard(test, True, around)
            self.block(body)
            self.guard = BranchGuard(test, False, around)
            exits = exits or _exits(body)
        if not exits:
            self.guard = outer

    def _match(self, node: Node) -> None:
        subjects = list(map(self.expression, node.children_by_field_name("subject")))
        subject = subjects[0] if len(subjects) == 1 else Compound(Form.EITHER, subjects)
        body = node.child_by_field_name("body")
        for case in body.named_children if body else ():
            *patterns, block = case.named_children or [case]
            parts = [subject, *(self._pattern(pattern, subject) for pattern in patterns)]
            test = self.emit(Action.TEST, None, Compound(Form.COMPARISON, parts), case.start_byte)
            self.guard = BranchGuard(test, True, outer := self.guard)
            self.block(block)
            self.guard = outer

    def _pattern(self, node: Node, subject: Expression) -> Expression:
        if node.type in ("string", "if_clause"):
            return self.expression(node)
        children = node.named_children
        if node.type == "identifier":
            self.assign(node, subject, Action.DECLARE)
            return NOTHING
        if node.type == "dotted_name" and len(children) > 1:
            return self.dotted(self.text(node), node.start_byte)
        captures = children[1:] if node.type in ("class_pattern", "keyword_pattern") else children
        return Compound(Form.COMPARISON, [self._pattern(child, subject) for child in captures])

    def _loop(self, node: Node) -> None:
        outer, guard = self.loop, self.guard
        if condition := node.child_by_field_name("condition"):
            self.loop = node.start_byte
            test = self.emit(Action.TEST, None, self.expression(condition), node.start_byte)
            self.guard = BranchGuard(test, False, guard)
        elif target := node.child_by_field_name("left"):
            source = self.expression(node.child_by_field_name("right"))
            self.assign(target, Compound(Form.SPREAD, (source,)), Action.DECLARE)
            self.loop = target.end_byte
            if last_name(source) == "range":
                self.assign(target, NOTHING)
        self.block(node.child_by_field_name("body"))
        self.loop, self.guard = outer, guard
        self.block(node.child_by_field_name("alternative"))

    def _import(self, node: Node) -> None:
        source = node.child_by_field_name("module_name")
        module, at = self.text(source), node.start_byte
        if any(child.type == "wildcard_import" for child in node.named_children):
            self.facts.stars.append(self.imported(module, None, at))
        for child in node.children_by_field_name("name"):
            alias = self.text(child.child_by_field_name("alias"))
            name = self.text(child.child_by_field_name("name") or child)
            found = self.imported(module, name, at) if source else self.imported(name, None, at)
            if not source and not alias and "." in name:
                name = name.partition(".")[0]
                found = self.imported(name, None, at)
            self._bind_import(alias or name, found, at)

    def _bind_import(self, name: str, found: Imported, at: int) -> None:
        rebinds = name in self.scope.names
        variable = self.declare(name, at)
        if rebinds:
            self.emit(Action.DECLARE, Name(name, at, variable), found, at).owner = variable
        else:
            variable.imports = found

    def _decorated(self, node: Node) -> None:
        *decorators, definition = node.named_children
        values = [self.expression(d.named_child(0)) for d in decorators if d.type == "decorator"]
        if definition.type == "class_definition":
            self._class(definition, values)
        else:
            self._function(definition, values)

    def _defined(self, node: Node, kind: Kind, decorators: Sequence[Expression]) -> Symbol:
        name = self.text(node.child_by_field_name("name"))
        symbol = self.define(name, kind, node.start_byte, node.end_byte)
        variable = self.declare(name, node.start_byte)
        if self.guard is None:  # A definition replaces an import of the same name.
            variable.imports = None
        self.bind(variable, symbol)
        self.decorate(symbol, decorators, node.start_byte)
        body = node.child_by_field_name("body")
        first = body.named_child(0) if body and body.named_child_count else None
        if first and self.data[first.start_byte] in b"\"'":
            symbol.doc = self.text(first)
        return symbol

    def _function(self, node: Node, decorators: Sequence[Expression] = ()) -> None:
        function = self._defined(node, Kind.FUNCTION, decorators)
        names = [last_name(decorator) for decorator in decorators]
        method = self.scope.symbol.kind is Kind.CLASS
        function.traits += tuple(_DECORATOR_TRAITS[n] for n in names if n in _DECORATOR_TRAITS)
        if method and function.name in _CONSTRUCTORS:
            function.traits += (Trait.CONSTRUCTOR,)
        with self.inside(function, self.enclosing()):
            parameters = node.child_by_field_name("parameters")
            self.read_parameters(
                function, parameters, method=method and "staticmethod" not in names
            )
            self.block(node.child_by_field_name("body"))

    def _class(self, node: Node, decorators: Sequence[Expression] = ()) -> None:
        symbol = self._defined(node, Kind.CLASS, decorators)
        bases = node.child_by_field_name("superclasses")
        with self.owned_by(symbol):
            for base in bases.named_children if bases else ():
                if base.type not in ("keyword_argument", "comment"):
                    generic = (
                        base.child_by_field_name("value") if base.type == "subscript" else None
                    )
                    self.inherit(symbol, given := self.expression(generic or base), base.start_byte)
                    symbol.traits += (Trait.PROTOCOL,) if last_name(given) == "Protocol" else ()
            outer, self.scope = self.scope, LexicalScope(symbol, self.enclosing(), symbol.members)
            self.block(node.child_by_field_name("body"))
            self.scope = outer


def _exits(body: Node | None) -> bool:
    count = body.named_child_count if body else 0
    last = body.named_child(count - 1) if body and count else None
    return last is not None and last.type in _EXITS


_READERS: dict[str, Callable[[Any, Node], None]] = {
    "class_definition": _PythonStatements._class,
    "decorated_definition": _PythonStatements._decorated,
    "delete_statement": _PythonStatements._delete,
    "expression_statement": _PythonStatements._expression_statement,
    "for_statement": _PythonStatements._loop,
    "function_definition": _PythonStatements._function,
    "global_statement": _PythonStatements._outer,
    "if_statement": _PythonStatements._if,
    "import_from_statement": _PythonStatements._import,
    "import_statement": _PythonStatements._import,
    "match_statement": _PythonStatements._match,
    "nonlocal_statement": _PythonStatements._outer,
    "return_statement": _PythonStatements._return,
    "while_statement": _PythonStatements._loop,
}

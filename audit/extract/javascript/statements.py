"""Lowers the statements, imports and exports of JavaScript and TypeScript to facts."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from tree_sitter import Node

from ....core.source import Source
from ..builder import LexicalScope
from ..facts import (
    NOTHING,
    Action,
    BranchGuard,
    Compound,
    Definition,
    FileFacts,
    Form,
    Imported,
    Kind,
    Symbol,
)
from .classes import ScriptClasses

_EXITS = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_TYPES = frozenset(
    {
        "ambient_declaration",
        "comment",
        "enum_declaration",
        "function_signature",
        "interface_declaration",
        "type_alias_declaration",
    }
)
_CLASSES = ("class_declaration", "abstract_class_declaration")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")


def script_facts(source: Source, root: Node, read: Callable[[str], Source]) -> FileFacts:
    """Extract a script. `read` loads the template files that its components name."""
    reader = ScriptStatements(source, read)
    reader.statements(root)
    return reader.finish()


class ScriptStatements(ScriptClasses):
    def statement(self, node: Node) -> None:
        kind = node.type
        if read := _READERS.get(kind):
            read(self, node)
        elif kind.endswith(("_statement", "_clause")) or kind == "ERROR":
            self.statements(node)
        elif kind not in _TYPES:
            self.emit(Action.TEST, None, self.expression(node), node.start_byte)

    def finish(self) -> FileFacts:
        facts = super().finish()
        for name, variable in facts.exports.items():
            if variable.kind is Kind.PARAMETER:  # A placeholder made by `_export_name`.
                facts.exports[name] = self.top.names.get(variable.name, variable)
        return facts

    def _block(self, node: Node) -> None:
        outer, self.scope = self.scope, LexicalScope(self.function, self.scope)
        self.statements(node)
        self.scope = outer

    def _expression_statement(self, node: Node) -> None:
        for child in node.named_children:
            kind = child.type
            if kind == "internal_module":
                self.statement(child)
                continue
            value = self.expression(child)
            if kind not in _ASSIGNMENTS and kind != "update_expression":
                self.emit(Action.DROP, None, value, child.start_byte)

    def _return(self, node: Node) -> None:
        for child in node.named_children:
            self.emit(Action.RETURN, None, self.expression(child), node.start_byte)

    def _variables(self, node: Node) -> None:
        for declarator in node.named_children:
            if (pattern := declarator.child_by_field_name("name")) is None:
                continue
            name = self.text(pattern) if pattern.type == "identifier" else ""
            self._shadow_type(name)
            value = self.named_value(declarator.child_by_field_name("value"), name)
            if name and node.type == "variable_declaration":
                self.scope.names[name] = self.declare(name, pattern.start_byte, self._hoisted())
            if name and isinstance(value, Definition) and value.symbol.kind is not Kind.OBJECT:
                self.bind(self.declare(name, pattern.start_byte), value.symbol)
            elif name and isinstance(value, Imported):
                self.declare(name, pattern.start_byte).imports = value
            else:
                self.declare_pattern(pattern, self.annotated(declarator, value))

    def _shadow_type(self, name: str) -> None:
        """Types have a namespace of their own, so a value may take an imported type's name."""
        if self.scope is self.top and name in self.top.names and self.top.names[name].imports:
            del self.top.names[name]

    def _hoisted(self) -> LexicalScope:
        scope = self.scope
        while scope.outer and scope.outer.symbol is scope.symbol:
            scope = scope.outer
        return scope

    def _declaration(self, node: Node, decorators: Sequence[Node] = ()) -> None:
        name = self.text(node.child_by_field_name("name"))
        self._shadow_type(name)
        variable = self.declare(name, node.start_byte)
        if node.type in _CLASSES:
            self.bind(variable, self.class_of(node, name, decorators))
        else:
            self.bind(variable, self.declared_function(node, name))

    def _namespace(self, node: Node) -> None:
        name = self.text(node.child_by_field_name("name"))
        symbol = self.define(name, Kind.OBJECT, node.start_byte, node.end_byte)
        self.bind(self.declare(name, node.start_byte), symbol)
        outer, self.scope = self.scope, LexicalScope(self.function, self.scope, symbol.members)
        self.statements(node.child_by_field_name("body") or node)
        self.scope = outer

    def _if(self, node: Node) -> None:
        outer, exits = self.guard, False
        clause: Node | None = node
        while clause and clause.type == "if_statement":
            condition = self.expression(clause.child_by_field_name("condition"))
            test, around = self.emit(Action.TEST, None, condition, clause.start_byte), self.guard
            self.guard = BranchGuard(test, True, around)
            if body := clause.child_by_field_name("consequence"):
                self.statement(body)
                last = body.named_children[-1:] if body.type == "statement_block" else [body]
                exits = exits or any(statement.type in _EXITS for statement in last)
            self.guard = BranchGuard(test, False, around)
            otherwise = clause.child_by_field_name("alternative")
            clause = otherwise.named_children[-1] if otherwise else None
        if clause:
            self.statement(clause)
        if not exits:
            self.guard = outer

    def _switch(self, node: Node) -> None:
        subject, outer = self.expression(node.child_by_field_name("value")), self.guard
        for case in node.named_children[-1].named_children:
            compared = (subject, self.expression(case.child_by_field_name("value")))
            test = self.emit(
                Action.TEST, None, Compound(Form.COMPARISON, compared), case.start_byte
            )
            self.guard = BranchGuard(test, True, outer)
            self.each(case.children_by_field_name("body"), self.statement)
        self.guard = outer

    def _loop(self, node: Node) -> None:
        saved = self.scope, self.loop, self.guard
        self.scope = LexicalScope(self.function, self.scope)
        start = node.child_by_field_name("initializer")
        if start:
            self.statement(start)
        if target := node.child_by_field_name("left"):
            items = Compound(Form.SPREAD, (self.expression(node.child_by_field_name("right")),))
            declares = node.child_by_field_name("kind") is not None
            self.assign(target, items, Action.DECLARE if declares else Action.ASSIGN)
        declared = start or target
        self.loop = declared.end_byte if declared else node.start_byte
        if condition := node.child_by_field_name("condition"):
            test = self.emit(Action.TEST, None, self.expression(condition), condition.start_byte)
            self.guard = BranchGuard(test, False, self.guard)
        self.expression(node.child_by_field_name("increment"))
        self.each(node.children_by_field_name("body"), self.statement)
        self.scope, self.loop, self.guard = saved

    def _import(self, node: Node) -> None:
        at, pending = node.start_byte, node.named_children
        module = self.key(node.child_by_field_name("source"))
        if module:
            self.imported(module, None, at)
        for part in pending:
            kind = part.type
            if kind in ("import_clause", "named_imports"):
                pending += part.named_children
            elif kind == "identifier":
                self.declare(self.text(part), at).imports = self.imported(module, "default", at)
            elif kind in ("namespace_import", "import_require_clause"):
                whole = self.imported(module or self.key(part.named_children[-1]), None, at)
                self.declare(self.text(part.named_children[0]), at).imports = whole
            elif kind == "import_specifier":
                name, alias = self._names(part)
                self.declare(alias, part.start_byte).imports = self.imported(module, name, at)

    def _names(self, specifier: Node) -> tuple[str, str]:
        name = self.key(specifier.child_by_field_name("name"))
        return name, self.key(specifier.child_by_field_name("alias")) or name

    def _export_statement(self, node: Node) -> None:
        kinds = {child.type: child for child in node.children}
        source = self.key(node.child_by_field_name("source"))
        if declaration := node.child_by_field_name("declaration"):
            self._export_declaration(node, declaration, "default" in kinds)
        elif "export_clause" in kinds:
            for specifier in kinds["export_clause"].named_children:
                name, alias = self._names(specifier)
                self._export_name(alias, name, source, specifier.start_byte)
        elif "namespace_export" in kinds:
            alias = self.key(kinds["namespace_export"].named_children[0])
            self._export_name(alias, None, source, node.start_byte)
        elif source:
            self.facts.stars.append(self.imported(source, None, node.start_byte))
        elif node.named_child_count:
            value = node.child_by_field_name("value") or node.named_children[0]
            self._export(["default"] if "default" in kinds else [], value)

    def _export_declaration(self, node: Node, declaration: Node, default: bool) -> None:
        if declaration.type in _CLASSES:
            self._declaration(declaration, node.children_by_field_name("decorator"))
        else:
            self.statement(declaration)
        latest = reversed(self.top.names.values()) if self.scope is self.top else ()
        for variable in reversed([*takewhile(lambda one: one.start >= node.start_byte, latest)]):
            self.facts.exports["default" if default else variable.name] = variable

    def _export_name(self, alias: str, name: str | None, source: str, at: int) -> None:
        kind = Kind.VARIABLE if source else Kind.PARAMETER
        variable = Symbol(name or alias, kind, self.file, at, at, self.module)
        variable.imports = self.imported(source, name, at) if source else None
        self.facts.exports[alias] = variable

    def _catch(self, node: Node) -> None:
        outer, self.scope = self.scope, LexicalScope(self.function, self.scope)
        for parameter in node.children_by_field_name("parameter"):
            self.assign(parameter, NOTHING, Action.DECLARE)
        self.each(node.children_by_field_name("body"), self.statement)
        self.scope = outer


_READERS: dict[str, Callable[[Any, Node], None]] = {
    "abstract_class_declaration": ScriptStatements._declaration,
    "catch_clause": ScriptStatements._catch,
    "class_declaration": ScriptStatements._declaration,
    "do_statement": ScriptStatements._loop,
    "export_statement": ScriptStatements._export_statement,
    "expression_statement": ScriptStatements._expression_statement,
    "for_in_statement": ScriptStatements._loop,
    "for_statement": ScriptStatements._loop,
    "function_declaration": ScriptStatements._declaration,
    "generator_function_declaration": ScriptStatements._declaration,
    "if_statement": ScriptStatements._if,
    "import_statement": ScriptStatements._import,
    "internal_module": ScriptStatements._namespace,
    "lexical_declaration": ScriptStatements._variables,
    "return_statement": ScriptStatements._return,
    "statement_block": ScriptStatements._block,
    "switch_statement": ScriptStatements._switch,
    "variable_declaration": ScriptStatements._variables,
    "while_statement": ScriptStatements._loop,
}

"""JavaScript and TypeScript: stubs are appended to the module, as ES or CommonJS exports."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from tree_sitter import Node

from ...core.source import Source
from ..dialect import Aside, Dialect, Stubbed
from ..syntax import descendants, language_of, parse, text
from .components import is_component
from .operators import TABLE

_CLASSES = ("class", "class_declaration", "abstract_class_declaration")
_TYPES = (
    *("interface_declaration", "type_alias_declaration", "ambient_declaration"),
    *("type_annotation", "type_arguments", "type_parameters", "function_signature"),
    *("accessibility_modifier", "implements_clause", "readonly"),
    *("abstract_method_signature", "method_signature", "index_signature", "override_modifier"),
    *("type_predicate_annotation", "asserts_annotation"),
)
_CASTS = ("as_expression", "satisfies_expression", "non_null_expression")
_NO_SUCH_NAME = "TS(2304|2305|2307|2339|2353|2551|2561|2614|2694|2724)"
_STYLING = ("className", "class", "style")
_THROWS = "(() => {{ throw new Error(); }})()"
_COMMON_JS = re.compile(r"(?:module\.)?exports(?:\.([\w$]+))?")
_WHOLE = "module.exports"
_STATEMENTS = ("expression_statement", "lexical_declaration", "variable_declaration")
_WIRING = re.compile(
    r"((const|let|var)\s[^=]+=\s*require\([^()]*\)|module\.exports\s*=\s*\{[\w$,\s]*\}"
    r"|['\"]use strict['\"]);?"
)
_PREAMBLE = re.compile(rb"(#![^\n]*\n)?(\s*/\*.*?\*/)?", re.DOTALL)


class JavaScriptDialect(Dialect):
    table = TABLE
    missing_name = re.compile(
        r"is not (a function|a constructor|defined|iterable)|Cannot read propert"
        rf"|\b{_NO_SUCH_NAME}\b"
        r"|Cannot find (module|package)|does not (exist|provide an export)|not a spy|ERR_MODULE"
        r"|Failed to (resolve|load)|is not exported|No matching export|(?i:\bundefined\b)"
        r"|to have property|toHaveProperty|Named export"
    )
    undeclared = re.compile(rf"(error {_NO_SUCH_NAME}: .*(\n|$))+")
    missing_package = re.compile(
        r"""(?:Cannot find (?:module|package)|Failed to resolve import) ['"]@?([a-z][\w.-]*)"""
    )
    containers = frozenset({"program", "export_statement", "class_body", *_CLASSES})
    types = frozenset({*_TYPES, "enum_declaration"})
    reporting = re.compile(r"throw |new [\w.]*(Error|Exception)\(|description:")
    raises_before = _THROWS + "; {0}"
    raises_if_true = f"(({{0}}) && {_THROWS})"
    raises_if_false = f"(({{0}}) || {_THROWS})"
    raises_if_unequal = f"(Object.is({{0}}, {{1}}) ? {{0}} : {_THROWS})"
    null = "undefined"

    def stubbed(self, old: Source | None, new: Source) -> Stubbed:
        if is_component(new.path):
            empty = b"<template><i></i></template>" if new.path.endswith(".vue") else b""
            module = frozenset(() if old else [_module_name(new.path)])
            return Stubbed(old or Source(new.path, empty), module)
        before = _exports(parse(old)) if old else {}
        after, typed = _exports(parse(new)), language_of(new.path) == "typescript"
        stubs, names = [], set() if old else {_module_name(new.path)}
        for number, (name, export) in enumerate(after.items()):
            if name not in before:
                stubs.append(export.stub(name, f"deadloadStub{number}", typed))
                names.add(name)
                continue
            known = dict(_members(before[name].value))
            for member, node in _members(export.value):
                if member not in known and (owner := before[name].local):
                    stubs.append(_new_member(owner, member, node))
                    names.add(member)
        old = old or Source(new.path, b"")
        data = old.data + "".join(f"\n;{stub}\n" for stub in stubs).encode()
        if typed:  # Stubs have no types. ts-jest would object.
            data = _PREAMBLE.sub(rb"\g<0>// @ts-nocheck\n", data, count=1)
        return Stubbed(Source(new.path, data, old.encoding), frozenset(names))

    def is_inert(self, node: Node) -> bool:
        if node.type == "export_statement":
            inner = node.child_by_field_name("declaration") or node.child_by_field_name("value")
            return inner is None
        if node.type in _STATEMENTS and _WIRING.fullmatch(text(node)):
            return True
        return node.type in ("comment", "import_statement", "empty_statement")

    def aside(self, node: Node) -> Aside | None:
        styles = node.type == "jsx_attribute" and text(node.children[0]) in _STYLING
        return "messages" if styles else super().aside(node)

    def is_type(self, node: Node) -> bool:
        if node.type == "export_statement":
            node = node.child_by_field_name("declaration") or node
        field = node.type == "public_field_definition" and not node.child_by_field_name("value")
        return field or super().is_type(node)

    def without_cast(self, node: Node) -> Node | None:
        return node.named_children[0] if node.type in _CASTS else None


@dataclass(frozen=True)
class _Export:
    value: Node | None
    local: str = ""
    """An expression that reaches the value from the module's last line, if there is one."""
    origin: str = ""
    """For a re-export, the statement that makes it."""
    common: bool = False

    def stub(self, name: str, alias: str, typed: bool) -> str:
        if self.origin:
            return self.origin
        if not self.common:
            declared = f"{alias}: any" if typed else alias
            return f"const {declared} = {_stub(self.value)}; export {{ {alias} as {name} }};"
        target = _WHOLE if name == _WHOLE else f"{_WHOLE}[{json.dumps(name)}]"
        return f"{target} = {_stub(self.value)};"


def _module_name(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.stem == "index" else file.stem


def _exports(program: Node) -> dict[str, _Export]:
    values = dict(pair for node in program.named_children for pair in _bound(node))
    found: dict[str, _Export] = {}
    for node in program.named_children:
        if node.type == "export_statement":
            found |= _es_exports(node, values)
        elif node.type == "expression_statement":
            found |= _common_exports(node.children[0], values)
    return found


def _bound(node: Node) -> Iterator[tuple[str, Node]]:
    """The names that a statement declares, with their values."""
    if inner := node.child_by_field_name("declaration"):
        yield from _bound(inner)
    elif node.type in ("lexical_declaration", "variable_declaration"):
        for declarator in node.named_children:
            value = declarator.child_by_field_name("value") or declarator
            target = declarator.child_by_field_name("name")
            for name in descendants(target) if target else ():
                if name.type in ("identifier", "shorthand_property_identifier_pattern"):
                    yield text(name), value
    elif node.type not in _TYPES and (name_node := node.child_by_field_name("name")):
        yield text(name_node), node


def _es_exports(statement: Node, values: dict[str, Node]) -> Iterator[tuple[str, _Export]]:
    source = text(statement.child_by_field_name("source"))
    words = [child.type for child in statement.children]
    if "type" in words:
        return
    if "default" in words:
        value = statement.child_by_field_name("value")
        local = next((name for name, _ in _bound(statement)), text(value))
        yield "default", _Export(values.get(local, value), local if local in values else "")
    elif source and "export_clause" not in words:
        yield " ".join(text(statement).rstrip(";").split()), _Export(None, origin=text(statement))
    elif "export_clause" in words:
        for specifier in statement.children[words.index("export_clause")].named_children:
            local = text(specifier.child_by_field_name("name"))
            if local and specifier.children[0].type != "type":
                origin = f"export {{ {text(specifier)} }} from {source};" if source else ""
                name = text(specifier.child_by_field_name("alias")) or local
                yield name, _Export(values.get(local), "" if source else local, origin)
    else:
        yield from ((name, _Export(value, name)) for name, value in _bound(statement))


def _common_exports(assignment: Node, values: dict[str, Node]) -> Iterator[tuple[str, _Export]]:
    target = _COMMON_JS.fullmatch(text(assignment.child_by_field_name("left")))
    if not target or not (value := assignment.child_by_field_name("right")):
        return
    if target[1] or value.type != "object":
        local = f"{_WHOLE}.{target[1]}" if target[1] else _WHOLE
        yield target[1] or _WHOLE, _Export(values.get(text(value), value), local, common=True)
        return
    for name, entry in _members(value):
        held = entry.child_by_field_name("value") or entry
        local = f"{_WHOLE}[{json.dumps(name)}]"
        yield name, _Export(values.get(text(held), held), local, common=True)
    for entry in value.named_children:
        if text(entry).startswith("...require("):
            yield text(entry), _Export(None, origin=f"Object.assign({_WHOLE}, {text(entry)[3:]});")


def _members(value: Node | None) -> Iterator[tuple[str, Node]]:
    """Yield the members of a class, an object literal or an enumeration."""
    if value is None or value.type not in (*_CLASSES, "object", "enum_declaration"):
        return
    for member in (value.child_by_field_name("body") or value).named_children:
        key = next(
            filter(None, map(member.child_by_field_name, ("name", "key", "property"))), member
        )
        name = text(key).strip("'\"")
        if re.fullmatch(r"[\w$]+", name) and name != "constructor":
            yield name, member


def _stub(value: Node | None) -> str:
    """Most values are stubbed by a function. That is truthy, so `true` becomes `undefined`."""
    if value is None:
        return "function () {}"
    if value.type in (*_CLASSES, "object", "enum_declaration"):
        members = "".join(_new_member("stub", name, node) for name, node in _members(value))
        start = "class {}" if value.type in _CLASSES else "{}"
        return f"(() => {{ const stub = {start}; {members} return stub; }})()"
    words = {child.type for child in value.children}
    if value.type == "true" or words & {"get", "set", "true"}:
        return "undefined"
    return "async function () {}" if "async" in words else "function () {}"


def _new_member(owner: str, name: str, member: Node) -> str:
    in_class = member.parent is not None and member.parent.type == "class_body"
    if in_class and "static" not in (child.type for child in member.children):
        owner += ".prototype"
    key = json.dumps(name)
    # Assigning would throw on a frozen object, and replace what a class inherits.
    described = f"{{ value: {_stub(member)}, writable: true, configurable: true }}"
    return f"{key} in {owner} || Reflect.defineProperty({owner}, {key}, {described});"


DIALECT = JavaScriptDialect()

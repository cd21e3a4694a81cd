"""No-ops for TypeScript and JavaScript: a return goes before the body, which then never runs.

The compiler cannot tell that the return is always taken. So every parameter, import and private
member is still used, each inferred type stays what it was, and so does each line's number.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...core.source import Edit, Source
from ..function import RAISED, Function, Kind
from ..syntax import ancestors, descendants, language_of, parse, text
from .returns import FUNCTIONS, children, has_keyword, neutral_values, returns

_CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
_FIELDS = frozenset({"field_definition", "public_field_definition"})
_NAMING_FIELD = {
    "variable_declarator": "name",
    "public_field_definition": "name",
    "field_definition": "property",
    "pair": "key",
    "assignment_expression": "left",
}
_TRANSPARENT = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression"})
_CONSTANTS = frozenset({"true", "false", "null", "undefined", "number", "string"})
_NO_RESULT = re.compile(r"^:\s*(asserts\b|(Promise<)?void>?$)")
_THROW = f'throw new Error("{RAISED}");'


def functions(source: Source) -> Iterator[Function]:
    typed = language_of(source.path) == "typescript"
    for node in descendants(parse(source)):
        if node.type in FUNCTIONS and (body := node.child_by_field_name("body")):
            name = name_of(node)
            values = neutral_values(node) if _has_result(node) else (None,)
            yield Function(
                name=_qualified(node),
                kind=_kind(node),
                start=_holder(node).start_byte,
                end=node.end_byte,
                line=source.line_at((name or node).start_byte),
                noops=tuple(_returning(body, value, typed) for value in values),
                raising=_guard(body, _THROW, f"(() => {{ {_THROW} }})()", typed),
                trivial=_does_nothing(body, values[0]),
            )


def _has_result(function: Node) -> bool:
    declared = text(function.child_by_field_name("return_type"))
    return any(returns(function)) or (bool(declared) and not _NO_RESULT.search(declared))


def _returning(body: Node, value: str | None, typed: bool) -> Edit:
    if value is None:
        return _guard(body, "return;", "undefined", typed)
    if typed:  # `never` fits any declared type, and adds nothing to an inferred one.
        value = f"({value}) as never" if "=>" in value else f"{value} as never"
    return _guard(body, f"return {value};", value, typed)


def _guard(body: Node, statement: str, expression: str, typed: bool) -> Edit:
    always = "true as boolean" if typed else "true"
    if body.type != "statement_block":
        return Edit(body.start_byte, body.start_byte, f"({always}) ? {expression} : ")
    guard = f" if ({always}) {statement}"
    for first in children(body):
        if text(first).startswith("super("):  # A derived constructor cannot return before it.
            return Edit(first.end_byte, first.end_byte, f";{guard}")
    return Edit(body.start_byte + 1, body.start_byte + 1, guard)


def _holder(node: Node) -> Node:
    """The declaration, field or property that gives a function or a class its name."""
    value = node
    for parent in ancestors(node):
        if parent.type in _NAMING_FIELD:
            return parent
        if not (parent.type in _TRANSPARENT or _wraps(parent, value)):
            break
        value = parent
    return node


def _wraps(parent: Node, value: Node) -> bool:
    """Whether this is a step of `useCallback(f)` or `React.memo(f)`, unlike `items.map(f)`."""
    if parent.type == "arguments":
        return children(parent)[0] == value
    callee = parent.child_by_field_name("function")
    return (
        parent.type == "call_expression"
        and value.type == "arguments"
        and text(callee).removeprefix("React.").isidentifier()
    )


def name_of(node: Node) -> Node | None:
    holder = _holder(node)
    given = holder.child_by_field_name(_NAMING_FIELD.get(holder.type, "name"))
    if given and given.type == "member_expression":
        given = given.child_by_field_name("property")
    if given and (given.type.endswith("pattern") or text(given) == "exports"):
        given = None
    return given or node.child_by_field_name("name")


def _is_default_export(node: Node) -> bool:
    holder = _holder(node)
    exported = text(holder.child_by_field_name("left")) == "module.exports"
    return exported or (node.parent is not None and node.parent.type == "export_statement")


def _qualified(node: Node) -> str:
    around = [each for each in ancestors(node) if each.type in FUNCTIONS | _CLASSES]
    names = [text(name_of(each)).strip("'\"") for each in (node, *around)]
    names[0] = names[0] or ("default" if _is_default_export(node) else "(callback)")
    owner, prototype, _ = text(_holder(node).child_by_field_name("left")).partition(".prototype.")
    names.insert(1, owner if prototype else "")
    return ".".join(filter(None, reversed(names)))


def _kind(node: Node) -> Kind:
    if node.type == "method_definition":
        if text(name_of(node)) == "constructor":
            return "constructor"
        return "accessor" if has_keyword(node, "get") or has_keyword(node, "set") else "method"
    if _holder(node).type in _FIELDS:
        return "method"
    if not (name_of(node) or _is_default_export(node)):
        return "callback"
    return "closure" if any(each.type in FUNCTIONS for each in ancestors(node)) else "function"


def _does_nothing(node: Node, neutral: str | None) -> bool:
    if node.type in ("statement_block", "return_statement"):
        return all(_does_nothing(child, neutral) for child in children(node))
    return node.type in _CONSTANTS or text(node) == neutral

"""No-ops for Java, Rust and Go: a return goes before the body, which then never runs.

The body stays, so every import and parameter is still used and every line keeps its number.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from ...core.source import Edit, Source
from ..function import RAISED, Function, Kind
from ..go import neutral as go
from ..java import neutral as java
from ..operators import operands, table_for
from ..rust import neutral as rust
from ..syntax import ancestors, descendants, language_of, parse, text

LANGUAGES = ("java", "rust", "go")

_CONSTANT = re.compile(r'\{\s*(return\b)?\s*(true|false|null|nil|None|[\d.]+|"[^"]*")?\s*;?\s*\}')


@dataclass(frozen=True)
class _Language:
    functions: tuple[str, ...]
    guard: str
    """A statement that always runs, though the compiler does not take the rest for unreachable."""
    raising: str
    values: Callable[[Node], tuple[str, ...]]
    kind: Callable[[Node], Kind]


def functions(source: Source) -> Iterator[Function]:
    name = language_of(source.path) or ""
    language, table = _BY_NAME[name], table_for(name)
    assert table
    for node in descendants(parse(source)):
        body = node.child_by_field_name("body")
        if node.type not in language.functions or not body:
            continue
        chain = [node, *ancestors(node)]
        if any(map(table.left_alone, chain)):
            continue
        returns = (f"return {value}".rstrip() for value in language.values(node))
        yield Function(
            name=".".join(filter(None, map(table.scope, reversed(chain)))),
            kind=language.kind(node),
            start=node.start_byte,
            end=node.end_byte,
            line=source.line_at((node.child_by_field_name("name") or node).start_byte),
            noops=tuple(_before(body, language.guard.format(each)) for each in returns),
            raising=_before(body, language.guard.format(language.raising.format(RAISED))),
            trivial=bool(_CONSTANT.fullmatch(text(body))),
        )


def _before(body: Node, statement: str) -> Edit:
    first = ("explicit_constructor_invocation", "inner_attribute_item")
    start = max(
        (n.end_byte for n in operands(body) if n.type in first), default=body.start_byte + 1
    )
    return Edit(start, start, statement)


def java_values(method: Node) -> tuple[str, ...]:
    kind = method.child_by_field_name("type")
    if kind is None or kind.type == "void_type":
        return ("",)
    if text(kind) not in java.SCALARS:
        owner = method.parent and method.parent.parent
        is_own = text(kind).partition("<")[0] == text(owner and owner.child_by_field_name("name"))
        if is_own and "static" not in text(method.children[0]).split():
            return ("this",)
        for parameter in operands(method.child_by_field_name("parameters") or method):
            if text(parameter.child_by_field_name("type")) == text(kind):
                return (text(parameter.child_by_field_name("name")),)
    return java.values_of(kind)


def _java_kind(method: Node) -> Kind:
    return "method" if method.type == "method_declaration" else "constructor"


def rust_values(function: Node) -> tuple[str, ...]:
    kind = function.child_by_field_name("return_type")
    if kind is None:
        return ("",)
    if rust.name_of(kind) not in rust.SCALARS:
        for name, given in _rust_parameters(function):
            if given == _spelled(function, text(kind)):
                return (name,)
    unknown = f"Ok({rust.ANY})" if rust.name_of(kind) == "Result" else rust.ANY
    return rust.values_of(kind) or (unknown,)


def _rust_parameters(function: Node) -> Iterator[tuple[str, str]]:
    for parameter in operands(function.child_by_field_name("parameters") or function):
        name = text(parameter.child_by_field_name("pattern"))
        if parameter.type == "self_parameter":
            given = text(parameter).removeprefix("mut ").replace("self", "Self")
            yield "self", _spelled(function, given)
        elif name.isidentifier() and name != "_":
            yield name, _spelled(function, text(parameter.child_by_field_name("type")))


def _spelled(function: Node, kind: str) -> str:
    """A type without lifetimes, and with the type that `Self` stands for."""
    owner = function.parent and function.parent.parent
    own = text(owner and owner.child_by_field_name("type")) or "Self"
    return re.sub(r"(?<=&)'\w+ ", "", kind).replace("Self", own)


def rust_kind(function: Node) -> Kind:
    if any(name == "self" for name, _ in _rust_parameters(function)):
        return "method"
    made = _spelled(function, text(function.child_by_field_name("return_type")))
    if re.search(rf"\b{re.escape(_spelled(function, 'Self'))}(?!\w)", made):
        return "constructor"
    nested = any(outer.type == "function_item" for outer in ancestors(function))
    return "closure" if nested else "function"


def go_values(function: Node) -> tuple[str, ...]:
    given = {
        text(kind): text(name)
        for field in ("parameters", "receiver")
        for name, kind in reversed(go.declared(function.child_by_field_name(field)))
        if text(name) not in ("", "_") and text(kind) not in go.SCALARS
        if kind.parent and kind.parent.type == "parameter_declaration"
    }
    choices = [
        (given[text(kind)],) if text(kind) in given else go.values_of(kind)
        for kind in go.result_types(function)
    ]
    both = (", ".join(values[end] for values in choices) for end in (0, -1))
    return tuple(dict.fromkeys(both))


def _go_kind(function: Node) -> Kind:
    if function.type == "method_declaration":
        return "method"
    makes = re.fullmatch(r"[Nn]ew([A-Z]\w*)?|init", text(function.child_by_field_name("name")))
    return "constructor" if makes else "function"


_BY_NAME = {
    "java": _Language(
        ("method_declaration", "constructor_declaration"),
        " if (true) {};",
        'throw new Error("{}")',
        java_values,
        _java_kind,
    ),
    "rust": _Language(
        ("function_item",), " if true {{ {}; }}", 'panic!("{}")', rust_values, rust_kind
    ),
    "go": _Language(
        ("function_declaration", "method_declaration"),
        " if true {{ {} }};",
        'panic("{}")',
        go_values,
        _go_kind,
    ),
}

"""Rust's declarations, and which of them other crates can use."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from ..language import ReadFile
from ..naming import Declaration, Naming
from ..syntax import descendants, text
from .attributes import is_test_item, leading

_INERT = re.compile(r"#\[(derive|inline|must_use|allow|expect|doc|cfg|repr|serde|cold)\b")
_TYPES = ("struct_item", "enum_item")


def _declarations(parent: Node) -> Iterator[Declaration]:
    for node in parent.named_children:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if not node.type.endswith("_item") or node.type.endswith("attribute_item"):
            continue
        if is_test_item(node):
            yield _declared(node, name or node.children[0], is_test=True)
        elif node.type == "mod_item" and body and not _has_macro(node):
            yield from _declarations(body)
        elif node.type == "impl_item" and body:
            yield from _methods(node, body)
        elif name and node.type in ("function_item", *_TYPES):
            yield _declared(node, name)


def _methods(node: Node, body: Node) -> Iterator[Declaration]:
    inside = descendants(node.child_by_field_name("type") or body)
    receiver = next((one for one in inside if one.type == "type_identifier"), None)
    is_driven = node.child_by_field_name("trait") is not None or _has_macro(node)
    for method in _declarations(body):
        yield replace(method, receiver=receiver, is_hooked=is_driven or method.is_hooked)


def _declared(node: Node, name: Node, *, is_test: bool = False) -> Declaration:
    modifiers = [text(one) for one in node.children if "modifier" in one.type]
    # The compiler takes a leading underscore to mean that an item is unused on purpose.
    is_implicit = text(name) == "main" or text(name).startswith("_")
    return Declaration(
        kind="class" if node.type in _TYPES else "function",
        name=name,
        start=node.start_byte,
        end=node.end_byte,
        is_public="pub" in modifiers,
        is_hooked=is_implicit or _has_macro(node) or any("extern" in one for one in modifiers),
        is_test=is_test,
    )


def _has_macro(node: Node) -> bool:
    return any(not one.is_extra and not _INERT.match(text(one)) for one in leading(node))


def _is_importable(path: str, folder: str, read: ReadFile) -> bool:
    has_library = read(f"{folder}/src/lib.rs") is not None
    is_program = path.endswith("src/main.rs") or "src/bin/" in path
    return not is_program and (has_library or b"[lib]" in (read(f"{folder}/Cargo.toml") or b""))


NAMING = Naming(
    declarations=_declarations,
    query="""
        [(line_comment) (block_comment)] @prose
        (use_declaration) @import
        (use_as_clause path: (_) @renamed)
    """,
    reflection=None,
    is_private_to_folder=False,
    modules=None,
    is_importable=_is_importable,
)

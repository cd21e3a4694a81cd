"""Go's declarations, and which of them other modules can use."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..language import ReadFile
from ..naming import Declaration, Naming
from ..syntax import descendants, text

_PROGRAM = re.compile(rb"^package main\b", re.MULTILINE)
_DIRECTIVE = ("//export ", "//go:linkname ", "//go:wasmexport ")


def _declarations(root: Node) -> Iterator[Declaration]:
    for outer in root.named_children:
        is_type = outer.type == "type_declaration"
        for node in outer.named_children if is_type else [outer]:
            name = node.child_by_field_name("name")
            if not name:
                continue
            receiver = node.child_by_field_name("receiver")
            inside = descendants(receiver) if receiver else ()
            is_exported = text(name)[:1].isupper()
            # A type satisfies an interface without saying so, and the interface may be anyone's.
            is_implicit = is_exported if receiver else text(name) in ("main", "init", "_")
            yield Declaration(
                kind="class" if is_type else "function",
                name=name,
                start=node.start_byte,
                end=node.end_byte,
                is_public=is_exported,
                is_hooked=is_implicit or _has_directive(outer),
                receiver=next((one for one in inside if one.type == "type_identifier"), None),
            )


def _has_directive(node: Node) -> bool:
    above = node.prev_named_sibling
    return above is not None and above.is_extra and text(above).startswith(_DIRECTIVE)


def _is_importable(path: str, folder: str, read: ReadFile) -> bool:
    return "/internal/" not in f"/{path}" and not _PROGRAM.search(read(path) or b"")


NAMING = Naming(
    declarations=_declarations,
    query="[(comment) (import_declaration) (package_clause)] @prose",
    reflection=None,
    is_private_to_folder=True,
    modules=None,
    is_importable=_is_importable,
)

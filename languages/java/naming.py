"""Java's declarations, and the ways in which it uses code without naming it."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..language import ReadFile
from ..naming import Declaration, Naming
from ..syntax import text

_TYPES = re.compile(r"(class|interface|enum|record)_declaration")
_ANNOTATION = re.compile(r"@(?!Deprecated|SuppressWarnings|SafeVarargs|Nullable|NonNull)[\w.]+")
_SERIALIZATION = re.compile(r"(read|write)Object|readResolve|writeReplace|readObjectNoData")
_BEAN = re.compile(r"(get|set|is)[A-Z_]\w*|toString|equals|hashCode|valueOf|fromString|of")
_SUPERTYPE = re.compile(r"(?:\bextends|\bimplements|,)\s*+(?:\w++\.)*+(\w++)")
_HERITAGE = ("superclass", "super_interfaces", "extends_interfaces")


def _declarations(parent: Node) -> Iterator[Declaration]:
    for node in parent.named_children:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        is_type = _TYPES.fullmatch(node.type) is not None
        if node.type == "enum_body_declarations":
            yield from _declarations(node)
        elif name and (is_type or node.type == "method_declaration"):
            modifiers = "".join(text(one) for one in node.children if one.type == "modifiers")
            heritage = " ".join(text(one) for one in node.children if one.type in _HERITAGE)
            hooks = _ANNOTATION.findall(modifiers)
            members = tuple(_declarations(body)) if is_type and body else ()
            is_public = parent.type == "interface_body" or bool(
                {"public", "protected"}.intersection(modifiers.split())
            )
            names = {text(name), *(text(member.name) for member in members)}
            is_implicit = _SERIALIZATION.fullmatch(text(name)) or (
                is_public and _BEAN.fullmatch(text(name))
            )
            yield Declaration(
                kind="class" if is_type else "function",
                name=name,
                start=node.start_byte,
                end=node.end_byte,
                is_public=is_public,
                is_hooked=bool(hooks or is_implicit or "main" in names),
                bases=(*hooks, *_SUPERTYPE.findall(heritage)),
                members=members,
            )


def _is_importable(path: str, folder: str, read: ReadFile) -> bool:
    """Any jar can be put on a class path, unless it is repackaged as an executable."""
    return b"spring-boot-maven-plugin" not in (read(f"{folder}/pom.xml") or b"")


NAMING = Naming(
    declarations=_declarations,
    query="""
        [(line_comment) (block_comment) (package_declaration)] @prose
        (import_declaration "static") @renamed
        (import_declaration) @import
    """,
    reflection=re.compile(r"\bget(?:Declared)?Methods?\((?!\")"),
    is_private_to_folder=False,
    modules=None,
    is_importable=_is_importable,
)

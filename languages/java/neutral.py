"""Java's neutral values, with a second value where a type has an obvious one."""

import re

from tree_sitter import Node

from ..syntax import text

SCALARS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("boolean", "Boolean"), ("false", "true")),
    **dict.fromkeys(("int", "short", "byte", "Integer", "Short", "Byte"), ("0", "1")),
    **dict.fromkeys(("long", "Long"), ("0L", "1L")),
    **dict.fromkeys(("float", "Float"), ("0f", "1f")),
    **dict.fromkeys(("double", "Double"), ("0d", "1d")),
    **dict.fromkeys(("char", "Character"), ("' '", "'A'")),
    **dict.fromkeys(("String", "CharSequence"), ('""', '"A"')),
}
"""By the name of a type. Any other type prefers an argument of that type, unchanged."""

_EMPTY = {
    **dict.fromkeys(("List", "ArrayList", "Collection", "Iterable"), "new java.util.ArrayList<>()"),
    **dict.fromkeys(("Set", "HashSet"), "new java.util.HashSet<>()"),
    **dict.fromkeys(("Map", "HashMap"), "new java.util.HashMap<>()"),
    **dict.fromkeys(("Queue", "Deque"), "new java.util.ArrayDeque<>()"),
    "Iterator": "java.util.Collections.emptyIterator()",
    "Optional": "java.util.Optional.empty()",
}


def values_of(kind: Node | None) -> tuple[str, ...]:
    written = text(kind)
    if re.fullmatch(r"([a-z]+|String)\[\]", written):
        return (f"new {written[:-2]}[0]",)
    name = re.sub(r"^java\.\w+\.", "", written.partition("<")[0])
    if kind and kind.type == "generic_type":
        return (_EMPTY.get(name, "null"),)
    return SCALARS.get(name, ("null",))

"""Go's zero values, with a second value where a type has an obvious one."""

from tree_sitter import Node

from ..syntax import text

_NUMBERS = "int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 byte rune float32 float64"
_NILABLE = {"pointer_type", "slice_type", "map_type", "channel_type", "function_type"}

SCALARS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(_NUMBERS.split(), ("0", "1")),
    "bool": ("false", "true"),
    "string": ('""', '"A"'),
    **dict.fromkeys(("error", "any", "interface{}"), ("nil",)),
}
"""By the name of a type. Any other type prefers an argument of that type, unchanged."""


def values_of(kind: Node) -> tuple[str, ...]:
    return SCALARS.get(text(kind)) or ("nil" if kind.type in _NILABLE else f"*new({text(kind)})",)


def result_types(function: Node) -> list[Node]:
    result = function.child_by_field_name("result")
    if result and result.type != "parameter_list":
        return [result]
    return [kind for _, kind in declared(result)]


def declared(parameters: Node | None) -> list[tuple[Node | None, Node]]:
    """The name, if any, and the type of each parameter."""
    return [
        (name, kind)
        for group in (parameters.named_children if parameters else ())
        if (kind := group.child_by_field_name("type"))
        for name in group.children_by_field_name("name") or (None,)
    ]

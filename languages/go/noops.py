"""The functions of a Go file, and the values that their no-ops return."""

import re

from tree_sitter import Node

from ..compiled.noops import EarlyReturn
from ..function import Kind
from ..syntax import text
from . import neutral
from .operators import TABLE


def noop_values(function: Node) -> tuple[str, ...]:
    given = {
        text(kind): text(name)
        for field in ("parameters", "receiver")
        for name, kind in reversed(neutral.declared(function.child_by_field_name(field)))
        if text(name) not in ("", "_") and text(kind) not in neutral.SCALARS
        if kind.parent and kind.parent.type == "parameter_declaration"
    }
    choices = [
        (given[text(kind)],) if text(kind) in given else neutral.values_of(kind)
        for kind in neutral.result_types(function)
    ]
    both = (", ".join(values[end] for values in choices) for end in (0, -1))
    return tuple(dict.fromkeys(both))


def kind_of(function: Node) -> Kind:
    if function.type == "method_declaration":
        return "method"
    makes = re.fullmatch(r"[Nn]ew([A-Z]\w*)?|init", text(function.child_by_field_name("name")))
    return "constructor" if makes else "function"


EARLY_RETURN = EarlyReturn(
    table=TABLE,
    nodes=("function_declaration", "method_declaration"),
    prologue=(),
    guard=" if true {{ {} }};",
    raising='panic("{}")',
    values=noop_values,
    kind=kind_of,
)

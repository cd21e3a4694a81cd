"""The functions of a Rust file, and the values that their no-ops return."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..compiled.noops import EarlyReturn
from ..function import Kind
from ..operators import operands
from ..syntax import ancestors, text
from . import neutral
from .operators import TABLE


def noop_values(function: Node) -> tuple[str, ...]:
    kind = function.child_by_field_name("return_type")
    if kind is None:
        return ("",)
    if neutral.name_of(kind) not in neutral.SCALARS:
        for name, given in _parameters(function):
            if given == _spelled(function, text(kind)):
                return (name,)
    unknown = f"Ok({neutral.ANY})" if neutral.name_of(kind) == "Result" else neutral.ANY
    return neutral.values_of(kind) or (unknown,)


def _parameters(function: Node) -> Iterator[tuple[str, str]]:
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


def kind_of(function: Node) -> Kind:
    if any(name == "self" for name, _ in _parameters(function)):
        return "method"
    made = _spelled(function, text(function.child_by_field_name("return_type")))
    if re.search(rf"\b{re.escape(_spelled(function, 'Self'))}(?!\w)", made):
        return "constructor"
    nested = any(outer.type == "function_item" for outer in ancestors(function))
    return "closure" if nested else "function"


EARLY_RETURN = EarlyReturn(
    table=TABLE,
    nodes=("function_item",),
    prologue=("inner_attribute_item",),
    guard=" if true {{ {}; }}",
    raising='panic!("{}")',
    values=noop_values,
    kind=kind_of,
)

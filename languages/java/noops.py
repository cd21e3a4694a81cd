"""The functions of a Java file, and the values that their no-ops return."""

from tree_sitter import Node

from ..compiled.noops import EarlyReturn
from ..function import Kind
from ..operators import operands
from ..syntax import text
from . import neutral
from .operators import TABLE


def noop_values(method: Node) -> tuple[str, ...]:
    kind = method.child_by_field_name("type")
    if kind is None or kind.type == "void_type":
        return ("",)
    if text(kind) not in neutral.SCALARS:
        owner = method.parent and method.parent.parent
        is_own = text(kind).partition("<")[0] == text(owner and owner.child_by_field_name("name"))
        if is_own and "static" not in text(method.children[0]).split():
            return ("this",)
        for parameter in operands(method.child_by_field_name("parameters") or method):
            if text(parameter.child_by_field_name("type")) == text(kind):
                return (text(parameter.child_by_field_name("name")),)
    return neutral.values_of(kind)


def kind_of(method: Node) -> Kind:
    return "method" if method.type == "method_declaration" else "constructor"


EARLY_RETURN = EarlyReturn(
    table=TABLE,
    nodes=("method_declaration", "constructor_declaration"),
    prologue=("explicit_constructor_invocation",),
    guard=" if (true) {};",
    raising='throw new Error("{}")',
    values=noop_values,
    kind=kind_of,
)

"""Finds an edit's mutation site: the smallest code around it that a switch can choose."""

from dataclasses import dataclass

from tree_sitter import Node

from ....core.source import Edit
from ....languages.javascript.operators import FUNCTIONS
from ....languages.operators import operands
from ....languages.syntax import text

# These take any expression and use only its value, so neither precedence nor `this` is at stake.
_ANY_CHILD = {
    "arguments", "array", "computed_property_name", "jsx_expression", "return_statement",
    "spread_element", "template_substitution", "throw_statement", "yield_expression",
}  # fmt: skip
_FIELDS = {
    "arrow_function": ("body",),
    "for_statement": ("initializer", "condition", "increment"),
    "subscript_expression": ("index",),
    "ternary_expression": ("consequence", "alternative"),
    **dict.fromkeys(
        ("assignment_expression", "assignment_pattern", "augmented_assignment_expression",
         "for_in_statement", "object_assignment_pattern"),
        ("right",),
    ),
    **dict.fromkeys(
        ("export_statement", "field_definition", "optional_parameter", "pair",
         "public_field_definition", "required_parameter", "switch_case", "variable_declarator"),
        ("value",),
    ),
}  # fmt: skip
_NO_VALUE = {"spread_element", "statement_block", "lexical_declaration", "variable_declaration"}
_STATEMENTS = {"expression_statement", "break_statement", "continue_statement"}
_CONDITIONAL_LOOPS = {"for_statement", "while_statement", "do_statement"}


@dataclass(frozen=True, slots=True)
class SwitchSite:
    start: int
    end: int
    statement: bool


def site_of(root: Node, edit: Edit) -> SwitchSite | None:
    for node in reversed(_around(root, edit)):
        # A function or a class takes its name from where it stands, and a switch would move it.
        if (node.type in FUNCTIONS or node.type == "class") and _is_within(edit, node):
            return None
        if node.type in _STATEMENTS:
            # Compilers put the fields of a class after `super()`, and look for it at the top.
            fixed = text(node).startswith("super(")
            return None if fixed else SwitchSite(node.start_byte, node.end_byte, statement=True)
        if _is_value(node):
            return SwitchSite(node.start_byte, node.end_byte, statement=False)
        if node.type == "statement_block" and edit.start == edit.end == node.start_byte + 1:
            directive = text(next(iter(operands(node)), None)).startswith(("'use ", '"use '))
            return None if directive else SwitchSite(edit.start, edit.end, statement=True)
    return None


def is_near_a_loop(root: Node, edit: Edit) -> bool:
    """Whether the edit is in a conditional loop or in a function with one, and so may
    cause a hang.
    """
    around = _around(root, edit)
    function = next((node for node in reversed(around) if node.type in FUNCTIONS), None)
    body = function and function.child_by_field_name("body")
    return any(n.type in _CONDITIONAL_LOOPS for n in [*around, *(operands(body) if body else ())])


def _around(root: Node, edit: Edit) -> list[Node]:
    """The nodes that hold an edit, outermost first."""
    nodes = [root]
    while inner := [
        child
        for child in operands(nodes[-1])
        if child.start_byte <= edit.start and edit.end <= child.end_byte
    ]:
        nodes.append(inner[0])
    return nodes


def _is_within(edit: Edit, node: Node) -> bool:
    return (edit.start, edit.end) != (node.start_byte, node.end_byte)


def _is_value(node: Node) -> bool:
    parent = node.parent
    if not parent or node.type in _NO_VALUE:
        return False
    if parent.type == "parenthesized_expression":
        return bool(parent.parent and parent.parent.type.endswith("statement"))
    if parent.type == "binary_expression":
        lazy = text(parent.child_by_field_name("operator")) in ("&&", "||", "??")
        return lazy and node == parent.child_by_field_name("right")
    fields = _FIELDS.get(parent.type, ())
    return parent.type in _ANY_CHILD or node in map(parent.child_by_field_name, fields)

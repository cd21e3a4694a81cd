"""Rust's mutation operators. Only a formatting macro has its arguments mutated."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from tree_sitter import Node

from ...core.source import Edit
from ..compiled.operators import (
    ORDER_BLIND,
    common_operators,
    flipped,
    forced,
    last_name,
    longer_string,
    successor,
)
from ..operators import (
    Operator,
    Table,
    becomes,
    operands,
    replace,
    swapped,
    tokens,
)
from ..patterns import regex_arguments
from ..syntax import ancestors, text
from .attributes import is_test_item
from .macros import formatted_arguments
from .neutral import values_of

_NOT_CODE = {"attribute_item", "inner_attribute_item", "token_tree", "macro_definition"}
_NOT_CODE |= {"array_type", "type_arguments", "extern_modifier", "foreign_mod_item"}
_BLOCKS = ("if_expression", "match_expression", "block", "loop_expression", "unsafe_block")
_DIVERGING = ("return_expression", "macro_invocation")


def _number(node: Node) -> Iterator[Edit]:
    if node.parent and node.parent.type != "field_expression":  # As in `pair.0`.
        yield from successor(node)


def _forced_condition(node: Node) -> Iterator[Edit]:
    condition = node.child_by_field_name("condition")
    if condition and not condition.type.startswith("let_"):
        values = ("false",) if node.type == "while_expression" else ("true", "false")
        yield from forced(condition, *values)


def _returns_neutral(node: Node) -> Iterator[Edit]:
    """At a `return`, or at the last expression of a function."""
    kinds = ("function_item", "closure_expression", "async_block")
    function = next((outer for outer in (node, *ancestors(node)) if outer.type in kinds), None)
    values = values_of(function and function.child_by_field_name("return_type"))
    for value in operands(node.child_by_field_name("body") or node)[-1:] if values else ():
        if value.type == "expression_statement" and value.children[-1].type in _BLOCKS:
            value = value.children[-1]
        if not value.type.endswith(("statement", "declaration", "item", "_literal", *_DIVERGING)):
            yield replace(value, values[0])


def _dropped(*kinds: str) -> Operator:
    def rewrite(statement: Node) -> Iterator[Edit]:
        if statement.children[0].type in kinds:
            # Left in, it still uses its variables and tells the compiler their types.
            yield replace(statement, f"if false {{ {text(statement)} }}")

    name = "drop-call" if "call_expression" in kinds else "drop-assignment"
    return Operator(name, "expression_statement", rewrite)


def _range_bounds(node: Node) -> Iterator[Edit]:
    if len(operands(node)) == 2:
        yield from tokens({"..": "..=", "..=": ".."})(node)


def _swapped_arguments(node: Node) -> Iterator[Edit]:
    if last_name(node.prev_named_sibling) not in ORDER_BLIND:
        yield from swapped(node, operands(node))


def _swapped_values(macro: Node) -> Iterator[Edit]:
    """Swap two of the values that follow a format string. Named ones have no order."""
    if arguments := formatted_arguments(macro):
        rest = list(dropwhile(lambda one: "string" not in one.type, operands(arguments)))[1:]
        yield from swapped(arguments, [one for one in rest if one.type != "assignment_expression"])


def _swapped_elements(node: Node) -> Iterator[Edit]:
    if not node.child_by_field_name("length"):
        yield from swapped(node, operands(node))


def _reversed_loop(loop: Node) -> Iterator[Edit]:
    if (items := loop.child_by_field_name("value")) and not text(items).endswith(".rev()"):
        yield replace(items, f"IntoIterator::into_iter({text(items)}).rev()")


def _reversed_call(call: Node) -> Iterator[Edit]:
    callee = call.children[0]
    subject = callee.child_by_field_name("value")
    if subject and text(call).endswith(".rev()"):
        yield Edit(subject.end_byte, call.end_byte, "")
    elif subject and last_name(callee) == "cmp":
        yield Edit(call.end_byte, call.end_byte, ".reverse()")


def _left_alone(node: Node) -> bool:
    return node.type in _NOT_CODE or is_test_item(node)


def _scope(node: Node) -> str | None:
    if node.type == "impl_item":
        return re.sub(r"<.*", "", text(node.child_by_field_name("type")), flags=re.DOTALL)
    named = node.type in ("function_item", "mod_item", "trait_item")
    return text(node.child_by_field_name("name")) if named else None


TABLE = Table(
    operators=[
        *common_operators("compound_assignment_expr"),
        Operator("number", "integer_literal float_literal", _number),
        Operator("boolean", "boolean_literal", flipped),
        Operator("string", "string_literal raw_string_literal", longer_string),
        Operator("regex", "arguments", regex_arguments(r"\bRegex(Builder)?::new", raw="r")),
        Operator("condition", "if_expression while_expression match_pattern", _forced_condition),
        Operator("return-value", "return_expression function_item", _returns_neutral),
        _dropped("call_expression", "try_expression", "await_expression"),
        _dropped("assignment_expression", "compound_assignment_expr"),
        Operator("loop-control", "break_expression", becomes("continue")),
        Operator("loop-control", "continue_expression", becomes("break")),
        Operator("slice", "range_expression", _range_bounds),
        Operator("swap-arguments", "arguments", _swapped_arguments),
        Operator("swap-arguments", "macro_invocation", _swapped_values),
        Operator("swap-elements", "tuple_expression array_expression", _swapped_elements),
        Operator("reverse", "for_expression", _reversed_loop),
        Operator("reverse", "call_expression", _reversed_call),
    ],
    left_alone=_left_alone,
    scope=_scope,
    rejected=lambda _: True,
    unpacked=formatted_arguments,
)

"""Java's mutation operators."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...core.source import Edit
from ..compiled.operators import (
    ORDER_BLIND,
    STEPS,
    common_operators,
    flipped,
    forced,
    longer_string,
    successor,
)
from ..operators import (
    Operator,
    Table,
    becomes,
    named_by_field,
    operands,
    replace,
    swapped,
    tokens,
)
from ..patterns import regex_arguments
from ..syntax import ancestors, text
from .neutral import values_of

_NUMBERS = (
    "decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal "
    "decimal_floating_point_literal"
)
_LOGGING = re.compile(
    r"(^|\.)log(ger)?\.(trace|debug|info|warn|warning|error|severe|fine|finer|finest|log)$",
    re.IGNORECASE,
)
_TAKES_PATTERN = r"\bPattern\.compile|\.(matches|replaceAll|replaceFirst|split)"
_SEQUENCE_MAKERS = {"of", "asList"}
_REVERSALS = {
    "naturalOrder": "reverseOrder",
    "reverseOrder": "naturalOrder",
    "addFirst": "addLast",
    "addLast": "addFirst",
}


def _forced_condition(node: Node) -> Iterator[Edit]:
    condition = node.child_by_field_name("condition")
    if condition and node.type == "if_statement":
        condition = operands(condition)[0]
    return forced(condition, "true", "false")


def _skipped_loop(node: Node) -> Iterator[Edit]:
    """With a constant `false`, the body would be unreachable, which is an error."""
    condition = node.child_by_field_name("condition")
    if condition and node.type == "while_statement":
        condition = operands(condition)[0]
    return forced(condition, "Boolean.FALSE")


def _returns_neutral(statement: Node) -> Iterator[Edit]:
    kinds = ("method_declaration", "lambda_expression")
    method = next((outer for outer in ancestors(statement) if outer.type in kinds), None)
    for value in operands(statement):
        if method and not value.type.endswith(("_literal", "true", "false")):
            yield replace(value, values_of(method.child_by_field_name("type"))[0])


def _dropped(*kinds: str) -> Operator:
    def rewrite(statement: Node) -> Iterator[Edit]:
        # The branch of a `switch` expression is a value, not a statement.
        is_value = statement.parent and statement.parent.type == "switch_rule"
        if statement.children[0].type in kinds and not is_value:
            yield replace(statement, "{}")

    name = "drop-call" if "method_invocation" in kinds else "drop-assignment"
    return Operator(name, "expression_statement", rewrite)


def _called(arguments: Node) -> str:
    return text(arguments.parent and arguments.parent.child_by_field_name("name"))


def _swapped_arguments(node: Node) -> Iterator[Edit]:
    if _called(node) not in ORDER_BLIND | _SEQUENCE_MAKERS:
        yield from swapped(node, operands(node))


def _swapped_elements(node: Node) -> Iterator[Edit]:
    if node.type == "array_initializer" or _called(node) in _SEQUENCE_MAKERS:
        yield from swapped(node, operands(node))


def _reversed_loop(loop: Node) -> Iterator[Edit]:
    """It compiles for a collection, not for an array."""
    if items := loop.child_by_field_name("value"):
        backwards = "(Iterable<{0}>) new java.util.LinkedList<{0}>({1})::descendingIterator"
        kind = loop.child_by_field_name("type")
        if kind and kind.type.endswith(("type_identifier", "generic_type")) and text(kind) != "var":
            yield replace(items, backwards.format(text(kind), text(items)))


def _reversed_call(call: Node) -> Iterator[Edit]:
    name, subject = call.child_by_field_name("name"), call.child_by_field_name("object")
    if name and text(name) in _REVERSALS:
        yield replace(name, _REVERSALS[text(name)])
    elif subject and text(call).endswith((".reversed()", ".reverse()")):
        yield Edit(subject.end_byte, call.end_byte, "")
    elif text(name) in ("compareTo", "compare"):
        yield replace(call, f"(-{text(call)})")


def _left_alone(node: Node) -> bool:
    match node.type:
        case "annotation" | "annotation_type_declaration":
            return True
        case "variable_declarator":
            return text(node.child_by_field_name("name")) == "serialVersionUID"
        case "expression_statement":
            return _left_alone(node.children[0])
        case "method_invocation":
            parts = (text(node.child_by_field_name(field)) for field in ("object", "name"))
            return bool(_LOGGING.search(".".join(parts)))
    return False


TABLE = Table(
    operators=[
        *common_operators("assignment_expression"),
        Operator("augmented", "update_expression", tokens(STEPS)),
        Operator("number", _NUMBERS, successor),
        Operator("boolean", "true false", flipped),
        Operator("string", "string_literal", longer_string),
        Operator("regex", "argument_list", regex_arguments(_TAKES_PATTERN)),
        Operator("condition", "if_statement ternary_expression", _forced_condition),
        Operator("condition", "while_statement for_statement", _skipped_loop),
        Operator("return-value", "return_statement", _returns_neutral),
        _dropped("method_invocation"),
        _dropped("assignment_expression", "update_expression"),
        Operator("loop-control", "break_statement", becomes("continue;")),
        Operator("loop-control", "continue_statement", becomes("break;")),
        Operator("swap-arguments", "argument_list", _swapped_arguments),
        Operator("swap-elements", "array_initializer argument_list", _swapped_elements),
        Operator("reverse", "enhanced_for_statement", _reversed_loop),
        Operator("reverse", "method_invocation", _reversed_call),
    ],
    left_alone=_left_alone,
    scope=named_by_field(
        *("class_declaration", "interface_declaration", "enum_declaration", "record_declaration"),
        *("method_declaration", "constructor_declaration", "compact_constructor_declaration"),
    ),
    rejected=lambda _: True,
)

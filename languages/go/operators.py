"""Go's mutation operators."""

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
from .neutral import result_types, values_of

_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
_LOGGING = re.compile(r"(^|\.)s?log(ger)?\.(Print|Debug|Info|Warn|Error|Trace)\w*$", re.IGNORECASE)
_GENERATED = re.compile(r"^// Code generated .* DO NOT EDIT\.\r?$", re.MULTILINE)
_LITERALS = ("true", "false", "int_literal", "float_literal", "interpreted_string_literal")
_TAKES_PATTERN = r"\bregexp\.((Must)?Compile|Match)\w*"
_REVERSALS = {"sort.Reverse": "sort.Interface", "slices.Backward": "slices.All"}


def _forced_condition(node: Node) -> Iterator[Edit]:
    return forced(node.child_by_field_name("condition"), "true", "false")


def _skipped_loop(node: Node) -> Iterator[Edit]:
    head = operands(node)[0]
    if head.type not in ("range_clause", "block"):
        clause = head.type == "for_clause"
        yield from forced(head.child_by_field_name("condition") if clause else head, "false")


def _returns_zero(statement: Node) -> Iterator[Edit]:
    function = next((outer for outer in ancestors(statement) if outer.type in _FUNCTIONS), None)
    values = [value for listed in operands(statement) for value in operands(listed)]
    if function and len(values) == len(types := result_types(function)):
        for value, kind in zip(values, types, strict=True):
            if value.type not in (*_LITERALS, "nil"):
                yield replace(value, values_of(kind)[0])


def _dropped_call(statement: Node) -> Iterator[Edit]:
    call = operands(statement)[0]
    if call.type == "call_expression" and text(call.children[0]) != "panic":
        yield from _dropped(statement)


def _dropped(statement: Node) -> Iterator[Edit]:
    """Go rejects an unused variable or import, so the statement stays, where it never runs."""
    if statement.parent and statement.parent.type == "statement_list":
        yield replace(statement, f"if false {{ {text(statement)} }}")


def _slice_bounds(node: Node) -> Iterator[Edit]:
    for field, step in (("start", "+"), ("end", "-")):
        if bound := node.child_by_field_name(field):
            if text(bound) != "0":
                yield replace(bound, "")
            if bound.type != "int_literal":
                yield replace(bound, f"({text(bound)}) {step} 1")


def _swapped_arguments(node: Node) -> Iterator[Edit]:
    callee = last_name(node.prev_named_sibling)
    if callee not in ORDER_BLIND | {"make", "append", "delete"}:
        yield from swapped(node, [a for a in operands(node) if a.type != "variadic_argument"])


def _swapped_elements(node: Node) -> Iterator[Edit]:
    parent = node.parent
    assert parent
    if node.type == "literal_value":
        yield from swapped(node, [e for e in operands(node) if e.type == "literal_element"])
    elif parent.type == "return_statement" or parent.child_by_field_name("right") == node:
        yield from swapped(node, operands(node))


def _reversed_loop(loop: Node) -> Iterator[Edit]:
    """It compiles for a slice or an array."""
    clause, body = operands(loop)[0], operands(loop)[-1]
    names, items = clause.child_by_field_name("left"), clause.child_by_field_name("right")
    if clause.type != "range_clause" or not names or not items or ":=" not in text(clause):
        return
    if len(operands(names)) == 2 and items.type in ("identifier", "selector_expression"):
        index, item = map(text, operands(names))
        index, sliced = "deadloadIndex" if index == "_" else index, f"{text(items)}[:]"
        head = f"{index} := range {sliced} {{ {index} = len({sliced}) - 1 - {index};"
        yield Edit(clause.start_byte, body.start_byte + 1, f"{head} {item} := {sliced}[{index}];")


def _reversed_call(call: Node) -> Iterator[Edit]:
    if other := _REVERSALS.get(text(call.children[0])):
        yield replace(call.children[0], other)


def _left_alone(node: Node) -> bool:
    match node.type:
        case "source_file":
            return bool(_GENERATED.search(text(node).partition("\npackage ")[0]))
        case "import_declaration" | "type_declaration" | "struct_type" | "array_type":
            return True
        case "expression_statement":
            return _left_alone(node.children[0])
        case "call_expression":
            return bool(_LOGGING.search(text(node.children[0])))
    return False


def _scope(node: Node) -> str | None:
    if node.type not in ("function_declaration", "method_declaration"):
        return None
    receiver = re.search(r"(\w+)(?:\[.*\])?\s*,?\)$", text(node.child_by_field_name("receiver")))
    return (f"{receiver[1]}." if receiver else "") + text(node.child_by_field_name("name"))


TABLE = Table(
    operators=[
        *common_operators("assignment_statement"),
        Operator("augmented", "inc_statement dec_statement", tokens(STEPS)),
        Operator("number", "int_literal float_literal", successor),
        Operator("boolean", "true false", flipped),
        Operator("string", "interpreted_string_literal raw_string_literal", longer_string),
        Operator("regex", "argument_list", regex_arguments(_TAKES_PATTERN, raw="`")),
        Operator("condition", "if_statement", _forced_condition),
        Operator("condition", "for_statement", _skipped_loop),
        Operator("return-value", "return_statement", _returns_zero),
        Operator("drop-call", "expression_statement defer_statement", _dropped_call),
        Operator("drop-assignment", "assignment_statement inc_statement dec_statement", _dropped),
        Operator("loop-control", "break_statement", becomes("continue")),
        Operator("loop-control", "continue_statement", becomes("break")),
        Operator("slice", "slice_expression", _slice_bounds),
        Operator("swap-arguments", "argument_list", _swapped_arguments),
        Operator("swap-elements", "literal_value expression_list", _swapped_elements),
        Operator("reverse", "for_statement", _reversed_loop),
        Operator("reverse", "call_expression", _reversed_call),
    ],
    left_alone=_left_alone,
    scope=_scope,
    rejected=lambda _: True,
)

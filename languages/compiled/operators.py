"""Mutation operators for the C-like syntax that several compiled languages share."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...core.source import Edit
from ..operators import BOUNDARY, NEGATION, Operator, Rewrite, operands, replace, tokens
from ..syntax import text

_ARITHMETIC = {"+": "-", "-": "+", "*": "/", "/": "*", "%": "/"}
_BITS = {"&": "|", "|": "&", "^": "|", "<<": ">>", ">>": "<<", ">>>": "<<", "&^": "&"}
_AUGMENTED = {f"{old}=": f"{new}=" for old, new in (_ARITHMETIC | _BITS).items()}
_INTEGER = re.compile(r"(0[xX][\da-fA-F_]+|0[bBoO][\d_]+|\d[\d_]*)([lL]|[iu](?:\d+|size))?")
_FLOAT = re.compile(r"([\d._]+(?:[eE][+-]?\d+)?)([fFdD]|f32|f64)?")
_NOT_INTEGRAL = re.compile(r"string|float")

STEPS = {"++": "--", "--": "++"}
ORDER_BLIND = frozenset({"min", "max", "Min", "Max", "swap", "Equal", "DeepEqual", "equals", "eq"})


def common_operators(assignment: str) -> list[Operator]:
    """`assignment` is the grammar's name for `a += b`."""
    binary = "binary_expression"
    return [
        Operator("boundary", binary, tokens(BOUNDARY)),
        Operator("negation", binary, tokens(NEGATION)),
        Operator("arithmetic", binary, _on_numbers(tokens(_ARITHMETIC))),
        Operator("arithmetic", "unary_expression", _without("-")),
        Operator("augmented", assignment, _on_numbers(tokens(_AUGMENTED))),
        Operator("bitwise", binary, tokens(_BITS)),
        Operator("bitwise", f"{binary} {assignment}", _sum_or_union),
        Operator("logical", binary, tokens({"&&": "||", "||": "&&"})),
        Operator("not", "unary_expression", _without("!")),
    ]


def successor(node: Node) -> Iterator[Edit]:
    """Add one to a number, keeping the suffix that gives its type."""
    if integer := _INTEGER.fullmatch(text(node)):
        digits = integer[1].replace("_", "")
        octal = digits.isdigit() and digits[0] == "0" and node.type != "integer_literal"
        value = int(digits, 8 if octal else 10 if digits.isdigit() else 0) + 1
        written = hex(value) if digits[:2] in ("0x", "0X") else str(value)
        yield replace(node, written + (integer[2] or ""))
    elif real := _FLOAT.fullmatch(text(node)):
        number = float(real[1].replace("_", ""))
        if number + 1 != number:
            yield replace(node, repr(number + 1) + (real[2] or ""))


def flipped(node: Node) -> Iterator[Edit]:
    yield replace(node, "false" if text(node) == "true" else "true")


def longer_string(node: Node) -> Iterator[Edit]:
    if opening := re.match(rb'"""[^\n]*\n|[^"`]*["`]', node.text or b""):
        start = node.start_byte + opening.end()
        yield Edit(start, start, "XX")


def forced(condition: Node | None, *values: str) -> Iterator[Edit]:
    if condition and text(condition) not in ("true", "false"):
        yield from (replace(condition, value) for value in values)


def last_name(callee: Node | None) -> str:
    """`push` for `self.items.push`, and `max` for `cmp::max`."""
    return re.split(r"[.:]", text(callee))[-1]


def _without(sign: str) -> Rewrite:
    def rewrite(node: Node) -> Iterator[Edit]:
        if node.children[0].type == sign:
            yield replace(node, text(operands(node)[0]))

    return rewrite


def _has_operand(node: Node, kind: re.Pattern[str]) -> bool:
    return any(
        kind.search(operand.type) or (operand.type == node.type and _has_operand(operand, kind))
        for operand in operands(node)
    )


def _on_numbers(rewrite: Rewrite) -> Rewrite:
    """Skip operations on strings, where any operator but `+` would not compile."""
    return lambda node: () if _has_operand(node, re.compile("string")) else rewrite(node)


def _sum_or_union(node: Node) -> Iterator[Edit]:
    """Swap `+` and `|`. They agree unless operands share a bit, which simple test data misses."""
    if not _has_operand(node, _NOT_INTEGRAL):
        yield from tokens({"+": "|", "|": "+", "+=": "|=", "|=": "+="})(node)

"""Python's mutation operators."""

import re
import warnings
from collections.abc import Iterator

from tree_sitter import Node

from ...core.source import Edit, Source
from ..operators import (
    BOUNDARY,
    NEGATION,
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

_MEMBERSHIP = {"is": "is not", "is not": "is", "in": "not in", "not in": "in"}
_ARITHMETIC = {"+": "-", "-": "+", "*": "/", "/": "*", "//": "*", "%": "//", "**": "*"}
_BITS = {"&": "|", "|": "&", "^": "|", "<<": ">>", ">>": "<<"}
_AUGMENTED = {f"{old}=": f"{new}=" for old, new in (_ARITHMETIC | _BITS).items()}
_SEQUENCES = {"string", "concatenated_string", "list", "tuple", "list_comprehension"}
_NOT_POSITIONAL = {"keyword_argument", "list_splat", "dictionary_splat"}
_TYPE_TESTS = {"isinstance", "issubclass"}
_ORDER_BLIND = _TYPE_TESTS | {"min", "max", "getattr", "hasattr", "setattr", "super", "cast"}
_FINITE = re.compile(r"range|enumerate|zip|list|tuple|.*\.(items|keys|values|split|splitlines)")
_LOGGING = re.compile(
    r"(^|[._]|get)(log|logs|logger|logging)(\(.*\))?"
    r"\.(trace|debug|info|warn|warning|error|exception|critical|log)$",
    re.IGNORECASE | re.DOTALL,
)
# For source that is too new for our own compiler. A warning made an error has other words.
_SYNTAX_ERROR = re.compile(r'\s*File "[^<].*\nSyntaxError: (invalid syntax|expected)', re.DOTALL)
_TAKES_PATTERN = r"\b(re|regex)\.(compile|(full)?match|search|split|findall|finditer|subn?)"
_TYPING = re.compile(r"(\w+\.)?(TypeVar|ParamSpec|TypeVarTuple|NewType)")


def _callee(node: Node | None) -> str:
    return text(node.child_by_field_name("function")) if node and node.type == "call" else ""


def _sum_or_union(node: Node) -> Iterator[Edit]:
    """Swap `+` and `|`. They agree unless operands share a bit, which simple test data misses."""
    if not any(operand.type in _SEQUENCES or operand.type == "float" for operand in operands(node)):
        yield from tokens({"+": "|", "|": "+", "+=": "|=", "|=": "+="})(node)


def _without_operator(node: Node) -> Iterator[Edit]:
    if node.children[0].type != "+":
        yield replace(node, text(operands(node)[0]))


def _successor(node: Node) -> Iterator[Edit]:
    try:
        value = int(text(node), 0) if node.type == "integer" else float(text(node))
    except ValueError:  # An imaginary number.
        return
    if value + 1 != value:
        yield replace(node, repr(value + 1))


def _longer_string(node: Node) -> Iterator[Edit]:
    if not any(child.type == "interpolation" for child in node.children):
        yield Edit(node.children[0].end_byte, node.children[0].end_byte, "XX")
    elif words := next((c for c in node.children if c.type == "string_content"), None):
        yield Edit(words.start_byte, words.start_byte, "XX")


def _forced_condition(node: Node) -> Iterator[Edit]:
    condition = operands(node)[1 if node.type == "conditional_expression" else 0]
    if condition.type not in ("true", "false") and not _is_for_type_checkers(node):
        yield from becomes("True", "False")(condition)


def _returns_none(node: Node) -> Iterator[Edit]:
    for value in operands(node)[-1:]:
        if value.type not in ("none", "true", "false"):
            yield replace(value, "None")


def _dropped_call(statement: Node) -> Iterator[Edit]:
    if operands(statement)[0].type in ("call", "await"):
        yield replace(statement, "pass")


def _dropped_assignment(statement: Node) -> Iterator[Edit]:
    assignment = operands(statement)[0]
    if not assignment.type.endswith("assignment") or not assignment.child_by_field_name("right"):
        return
    # Without a module's or a class's own name, every use fails: that says nothing of the tests.
    defines = assignment.type == "assignment" and assignment.children[0].type == "identifier"
    if not defines or any(outer.type == "function_definition" for outer in ancestors(statement)):
        yield replace(statement, "pass")


def _slice_bounds(node: Node) -> Iterator[Edit]:
    colons = 0
    for child in node.children:
        colons += child.type == ":"
        if child.is_named and not child.is_extra and colons < 2:
            yield replace(child, "")
            if not text(child).lstrip("-").isdigit():
                yield replace(child, f"({text(child)}) {'-' if colons else '+'} 1")


def _swapped_arguments(node: Node) -> Iterator[Edit]:
    if _callee(node.parent).rpartition(".")[2] not in _ORDER_BLIND | {""}:
        yield from swapped(node, [a for a in operands(node) if a.type not in _NOT_POSITIONAL])


def _swapped_elements(node: Node) -> Iterator[Edit]:
    parent = node.parent
    assert parent
    membership = node.prev_sibling and node.prev_sibling.type in ("in", "not in")
    if not (
        (membership and parent.type == "comparison_operator")
        or parent.type in ("except_clause", "as_pattern", "delete_statement")
        or _callee(parent.parent) in _TYPE_TESTS
        or text(parent.child_by_field_name("left")) == "__slots__"
    ):
        yield from swapped(node, operands(node))


def _reversed_loop(node: Node) -> Iterator[Edit]:
    items = node.child_by_field_name("right")
    if items and node.children[0].type != "async":
        finite = _FINITE.fullmatch(_callee(items))
        if finite or items.type in ("identifier", "attribute", "subscript", "list", "tuple"):
            yield replace(items, f"[*{text(items)}][::-1]")


def _reversed_call(node: Node) -> Iterator[Edit]:
    callee = node.children[0]
    if text(callee) == "sorted":
        yield Edit(node.end_byte, node.end_byte, "[::-1]")
    elif text(callee) == "reversed":
        yield replace(callee, "iter")


def _left_alone(node: Node) -> bool:
    match node.type:
        case "type" | "type_alias_statement" | "type_parameter":
            return True
        case "expression_statement":
            first = node.children[0]
            return first.type in ("string", "concatenated_string") or _left_alone(first)
        case "call":
            return bool(_LOGGING.search(_callee(node)) or _TYPING.fullmatch(_callee(node)))
        case "assignment" | "augmented_assignment":
            annotation = text(node.child_by_field_name("type"))
            return text(node.children[0]) == "__all__" or annotation.endswith("TypeAlias")
        case "block":
            return _is_for_type_checkers(node.parent)
        case "string" | "binary_operator" | "subscript":
            call = node.parent.parent if node.parent and not node.prev_named_sibling else None
            return _callee(call).rpartition(".")[2] == "cast"
    return False


def _is_for_type_checkers(branch: Node | None) -> bool:
    return text(branch and branch.child_by_field_name("condition")).endswith("TYPE_CHECKING")


def _malformed(source: Source) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source.text, source.path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError):
        return True
    return False


TABLE = Table(
    operators=[
        Operator("boundary", "comparison_operator", tokens(BOUNDARY)),
        Operator("negation", "comparison_operator", tokens(NEGATION | _MEMBERSHIP)),
        Operator("arithmetic", "binary_operator", tokens(_ARITHMETIC)),
        Operator("arithmetic", "unary_operator", _without_operator),
        Operator("augmented", "augmented_assignment", tokens(_AUGMENTED)),
        Operator("bitwise", "binary_operator", tokens(_BITS)),
        Operator("bitwise", "binary_operator augmented_assignment", _sum_or_union),
        Operator("logical", "boolean_operator", tokens({"and": "or", "or": "and"})),
        Operator("not", "not_operator", _without_operator),
        Operator("number", "integer float", _successor),
        Operator("boolean", "true", becomes("False")),
        Operator("boolean", "false", becomes("True")),
        Operator("string", "string", _longer_string),
        Operator("regex", "argument_list", regex_arguments(_TAKES_PATTERN, raw=r"(?i)[bf]?r")),
        Operator("condition", "if_statement elif_clause if_clause", _forced_condition),
        Operator("condition", "conditional_expression", _forced_condition),
        Operator("condition", "while_statement", becomes("False", field="condition")),
        Operator("return-value", "return_statement lambda", _returns_none),
        Operator("drop-call", "expression_statement", _dropped_call),
        Operator("drop-assignment", "expression_statement", _dropped_assignment),
        Operator("loop-control", "break_statement", becomes("continue")),
        Operator("loop-control", "continue_statement", becomes("break")),
        Operator("slice", "slice", _slice_bounds),
        Operator("swap-arguments", "argument_list", _swapped_arguments),
        Operator("swap-elements", "tuple list expression_list", _swapped_elements),
        Operator("reverse", "for_statement for_in_clause", _reversed_loop),
        Operator("reverse", "call", _reversed_call),
    ],
    left_alone=_left_alone,
    scope=named_by_field("function_definition", "class_definition"),
    malformed=_malformed,
    rejected=lambda message: bool(_SYNTAX_ERROR.match(message)),
)

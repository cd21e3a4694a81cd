"""JavaScript's mutation operators. TypeScript's grammar extends this one, and shares them.

Left alone are types, enums and declarations; imports, `require` and `import.meta` calls;
directives, property names and the text of tagged templates; calls of `console` or a logger; and
`if (import.meta.vitest)` blocks.
"""

import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from ...core.source import Edit, Source
from ..operators import (
    BOUNDARY,
    NEGATION,
    Operator,
    Rewrite,
    Table,
    becomes,
    operands,
    replace,
    swapped,
    tokens,
)
from ..patterns import pattern_edits, regex_arguments
from ..syntax import ancestors, parse, syntax_errors, text

FUNCTIONS = frozenset({
    "arrow_function", "function_declaration", "function_expression", "generator_function",
    "generator_function_declaration", "method_definition",
})  # fmt: skip

_IDENTITY = {"===": "!==", "!==": "==="}
_ARITHMETIC = {"+": "-", "-": "+", "*": "/", "/": "*", "%": "/", "**": "*"}
_BITS = {"&": "|", "|": "&", "^": "|", "<<": ">>", ">>": "<<", ">>>": "<<"}
_LOGIC = {"&&": "||", "||": "&&", "??": "&&"}
_AUGMENTED = {f"{old}=": f"{new}=" for old, new in (_ARITHMETIC | _BITS | _LOGIC).items()}
_METHODS = {
    "startsWith": "endsWith", "trimStart": "trimEnd", "padStart": "padEnd", "some": "every",
    "toUpperCase": "toLowerCase", "Math.min": "Math.max", "Math.floor": "Math.ceil",
}  # fmt: skip
_METHODS |= {new: old for old, new in _METHODS.items()}
_SLICES = {"slice", "substring", "subarray"}
_REORDERING = {"sort": "reverse", "toSorted": "reverse", "reverse": "slice", "toReversed": "slice"}
_ORDER_BLIND = {"Math.min", "Math.max", "Math.hypot", "Math.imul", "Object.is"}
_STRINGS = {"string", "template_string"}
_CLASSES = {"class", "class_declaration", "abstract_class_declaration"}
_LOOPS = {"for_statement", "for_in_statement", "while_statement", "do_statement"}
_NAMING_FIELDS = {
    "variable_declarator": "name", "pair": "key", "assignment_expression": "left",
    "field_definition": "property", "public_field_definition": "name",
}  # fmt: skip
_DECLARATIONS = {
    "import_statement", "export_clause", "type_annotation", "type_arguments", "type_parameters",
    "type_alias_declaration", "interface_declaration", "enum_declaration", "ambient_declaration",
    "function_signature", "method_signature", "abstract_method_signature", "index_signature",
    "implements_clause", "type_predicate_annotation", "asserts_annotation",
}  # fmt: skip
_NAME_FIELDS = ("key", "name", "property", "source")
_LOGGING = re.compile(
    r"^console\.\w+$|^debug$"
    r"|(^|[._#])(log|logger|logging)\??\.(trace|debug|verbose|info|warn|error|fatal|log)$",
    re.IGNORECASE,
)
_LOADING = re.compile(r"import|require(\.resolve)?|import\.meta\..*")
_FINITE = re.compile(r".*\.(entries|keys|values|split|filter|map|slice)", re.DOTALL)
_COMPILER = re.compile(r"\bTS\d{4,5}: |Transform failed|PARSE_ERROR|SyntaxError: \S+\.\w+: ")


def rejected(message: str) -> bool:
    """Whether the message of a suite that did not load is from tsc, esbuild, Oxc or Babel."""
    return bool(_COMPILER.search(message))


def _callee(call: Node | None) -> str:
    return text(call and call.child_by_field_name("function"))


def _method(call: Node) -> Node | None:
    callee = call.child_by_field_name("function")
    return callee and callee.child_by_field_name("property")


def _sign(node: Node | None) -> str:
    return text(node and node.child_by_field_name("operator"))


def _signs(swaps: Mapping[str, str]) -> Rewrite:
    """Like `tokens`, but `a+-b` must not become `a--b`, nor `a*/b/` a comment."""

    def rewrite(node: Node) -> Iterator[Edit]:
        right = operands(node)[-1]
        for edit in tokens(swaps)(node):
            touches = edit.end == right.start_byte and text(right).startswith(tuple("+-/"))
            yield Edit(edit.start, edit.end, edit.replacement + " " * touches)

    return rewrite


def _arithmetic(node: Node) -> Iterator[Edit]:
    if not _is_text(node):
        yield from _signs(_ARITHMETIC if node.type == "binary_expression" else _AUGMENTED)(node)


def _is_text(node: Node) -> bool:
    """Subtracting strings gives NaN, which any test notices."""
    while _sign(node) in ("+", "+=") and operands(node)[-1].type not in _STRINGS:
        node = operands(node)[0]
    return node.type in _STRINGS or _sign(node) in ("+", "+=")


def _logical(node: Node) -> Iterator[Edit]:
    # The language does not let `??` stand beside another logical operator.
    if "??" not in map(_sign, [node.parent, *operands(node)]):
        yield from tokens(_LOGIC)(node)


def _opposite_step(node: Node) -> Iterator[Edit]:
    # A loop that steps away from its bound never ends, whatever the tests check.
    if node.parent and node.parent.type != "for_statement":
        yield from tokens({"++": "--", "--": "++"})(node)


def _without(sign: str) -> Rewrite:
    def rewrite(node: Node) -> Iterator[Edit]:
        statement = next(n for n in ancestors(node) if n.type.endswith(("statement", "program")))
        # At the start of a statement, `!` keeps a function an expression and two lines apart.
        if _sign(node) == sign and statement.start_byte != node.start_byte:
            follows_word = statement.type.endswith("statement") and _follows_word(node, statement)
            yield replace(node, " " * follows_word + text(operands(node)[0]))

    return rewrite


def _follows_word(node: Node, outer: Node) -> bool:
    return (outer.text or b"")[: node.start_byte - outer.start_byte][-1:].isalpha()


def _successor(node: Node) -> Iterator[Edit]:
    written = text(node)
    suffix = "n" * written.endswith("n")
    try:
        value: float = int(written.removesuffix("n"), 0)
    except ValueError:
        value = float(written)
    if suffix or float(value) + 1 != float(value):
        yield replace(node, f"{value + 1!r}{suffix}")


def _longer_string(node: Node) -> Iterator[Edit]:
    if not node.parent or node.parent.type == "call_expression":  # A tag gives it its meaning.
        return
    if not any(child.type == "template_substitution" for child in node.children):
        yield Edit(node.start_byte + 1, node.start_byte + 1, "XX")
    elif words := next((c for c in node.children if c.type == "string_fragment"), None):
        yield Edit(words.start_byte, words.start_byte, "XX")


def _pattern(node: Node) -> Iterator[Edit]:
    return pattern_edits(node.text or b"", node.start_byte, raw=True)


def _forced(*values: str) -> Rewrite:
    def rewrite(node: Node) -> Iterator[Edit]:
        condition = node.child_by_field_name("condition")
        if condition and condition.type != "empty_statement":
            if node.type not in ("ternary_expression", "for_statement"):
                condition = operands(condition)[0]
            if condition.type not in ("true", "false"):
                yield from becomes(*values)(condition)

    return rewrite


def _returns_undefined(node: Node) -> Iterator[Edit]:
    for value in operands(node)[-1:]:
        if value.type not in ("statement_block", "undefined", "true", "false"):
            yield replace(value, " " * _follows_word(value, node) + "undefined")


def _dropped_call(statement: Node) -> Iterator[Edit]:
    call = operands(statement)[0]
    acts = call.type in ("call_expression", "await_expression") or _sign(call) in ("void", "delete")
    if acts and _callee(call) != "super":
        yield replace(statement, ";")


def _dropped_assignment(statement: Node) -> Iterator[Edit]:
    kind = operands(statement)[0].type
    # Without an export or a prototype's method, every use fails: that says nothing of the tests.
    defines = statement.parent and statement.parent.type == "program"
    if kind in ("augmented_assignment_expression", "update_expression") or (
        kind == "assignment_expression" and not defines
    ):
        yield replace(statement, ";")


def _opposite_jump(node: Node) -> Iterator[Edit]:
    around = (n.type for n in ancestors(node) if n.type in _LOOPS or n.type == "switch_statement")
    if next(around, None) in _LOOPS and not operands(node):
        yield from tokens({"break": "continue", "continue": "break"})(node)


def _opposite_method(call: Node) -> Iterator[Edit]:
    method = _method(call)
    if method and (other := _METHODS.get(_callee(call)) or _METHODS.get(text(method))):
        yield replace(method, other.removeprefix("Math."))


def _unguarded(node: Node) -> Iterator[Edit]:
    for child in node.children:
        if child.type in ("optional_chain", "?."):
            yield replace(child, "." if node.type == "member_expression" else "")


def _slice_bounds(arguments: Node) -> Iterator[Edit]:
    if arguments.parent and text(_method(arguments.parent)) in _SLICES:
        for bound, step in zip(operands(arguments), "+-", strict=False):
            if bound.type != "spread_element" and not text(bound).lstrip("-").isdigit():
                yield replace(bound, f"({text(bound)}) {step} 1")


def _swapped_neighbours(node: Node) -> Iterator[Edit]:
    if _callee(node.parent) not in _ORDER_BLIND:
        # A callback in the place of a value fails at once, whatever the tests check.
        fixed = FUNCTIONS | {"spread_element"}
        yield from swapped(node, [item for item in operands(node) if item.type not in fixed])


def _reversed_loop(node: Node) -> Iterator[Edit]:
    items, words = node.child_by_field_name("right"), {child.type for child in node.children}
    if items and "of" in words and "await" not in words:
        named = items.type in ("identifier", "member_expression", "subscript_expression", "array")
        if named or _FINITE.fullmatch(_callee(items)):
            yield replace(items, f"[...{text(items)}].reverse()")


def _reversed_call(call: Node) -> Iterator[Edit]:
    method = _method(call)
    if method and (other := _REORDERING.get(text(method))):
        sorts = other == "reverse"
        yield Edit(call.end_byte, call.end_byte, ".reverse()") if sorts else replace(method, other)


def _left_alone(node: Node) -> bool:
    match node.type:
        case "expression_statement":
            first = operands(node)[0]
            return first.type == "string" or _left_alone(first)
        case "call_expression":
            return bool(_LOGGING.search(_callee(node)) or _LOADING.fullmatch(_callee(node)))
        case "new_expression":
            return text(node).startswith("new URL(") and "import.meta.url" in text(node)
        case "if_statement":
            return "import.meta.vitest" in text(node.child_by_field_name("condition"))
        case "string" | "number":
            return bool(node.parent and node in map(node.parent.child_by_field_name, _NAME_FIELDS))
    return node.type in _DECLARATIONS or node.type.endswith("_type")


def _scope(node: Node) -> str | None:
    if node.type not in FUNCTIONS and node.type not in _CLASSES:
        return None
    name, holder = node.child_by_field_name("name"), node.parent
    if not name and holder and holder.type in _NAMING_FIELDS:
        name = holder.child_by_field_name(_NAMING_FIELDS[holder.type])
    return text(name) or None


def _malformed(source: Source) -> bool:
    return any(syntax_errors(parse(source)))


TABLE = Table(
    operators=[
        Operator("boundary", "binary_expression", tokens(BOUNDARY)),
        Operator("negation", "binary_expression", tokens(NEGATION | _IDENTITY)),
        Operator("arithmetic", "binary_expression", _arithmetic),
        Operator("arithmetic", "unary_expression", _without("-")),
        Operator("augmented", "augmented_assignment_expression", _arithmetic),
        Operator("augmented", "update_expression", _opposite_step),
        Operator("bitwise", "binary_expression", tokens(_BITS)),
        Operator("bitwise", "unary_expression", _without("~")),
        Operator("logical", "binary_expression", _logical),
        Operator("not", "unary_expression", _without("!")),
        Operator("number", "number", _successor),
        Operator("boolean", "true", becomes("false")),
        Operator("boolean", "false", becomes("true")),
        Operator("string", "string template_string", _longer_string),
        Operator("regex", "regex_pattern", _pattern),
        Operator("regex", "arguments", regex_arguments(r"\bRegExp")),
        Operator("condition", "if_statement ternary_expression", _forced("true", "false")),
        Operator("condition", "while_statement do_statement for_statement", _forced("false")),
        Operator("return-value", "return_statement arrow_function", _returns_undefined),
        Operator("drop-call", "expression_statement", _dropped_call),
        Operator("drop-assignment", "expression_statement", _dropped_assignment),
        Operator("loop-control", "break_statement continue_statement", _opposite_jump),
        Operator("method", "call_expression", _opposite_method),
        Operator("optional-chain", "member_expression subscript_expression", _unguarded),
        Operator("optional-chain", "call_expression", _unguarded),
        Operator("slice", "arguments", _slice_bounds),
        Operator("swap-arguments", "arguments", _swapped_neighbours),
        Operator("swap-elements", "array", _swapped_neighbours),
        Operator("reverse", "for_in_statement", _reversed_loop),
        Operator("reverse", "call_expression", _reversed_call),
    ],
    rejected=rejected,
    left_alone=_left_alone,
    scope=_scope,
    malformed=_malformed,
)

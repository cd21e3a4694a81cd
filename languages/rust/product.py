"""Rust's results, failures and data, as `languages/product.py` describes them."""

import dataclasses
import re

from msgspec.structs import replace
from tree_sitter import Node

from ...core.source import Source
from ..lowering import Lowering, group, label_of, made, named, returning
from ..product import EXPRESSION, OK, WAIT, ProductIdioms, attempt, marked_async, record, with_part
from ..syntax import ancestors, parse, text
from ..terms import NOTHING, Term
from .attributes import is_test_item
from .terms import LOWERING, without_macros

_ANY_ERROR = re.compile(r"Err\((_?[a-z]\w*|_)\)")
_CONVERSIONS = ("to_string", "to_owned", "into", "clone")
_RAISING_MACROS = ("todo", "unimplemented", "panic", "bail")
_CAPTURED = re.compile(r"\{(\w+)")


def _lower_file(source: Source) -> Term:
    return PRODUCT(parse(dataclasses.replace(source, data=without_macros(source.data))))


def _is_result(node: Node) -> bool:
    """Whether the value of an expression is the value of its function."""
    for parent in ancestors(node):
        if parent.type in ("function_item", "closure_expression", "return_expression"):
            return True
        is_dropped = parent.type == "expression_statement" and parent.children[-1].type == ";"
        is_early = parent.type == "block" and node != named(parent)[-1]
        if (
            is_dropped
            or is_early
            or not re.match("block|if_|else_|match_|expression_", parent.type)
        ):
            return False
        node = parent
    return False


def _block(lower: Lowering, node: Node, term: Term) -> Term:
    """The expression that ends a block is returned only if the block's value is."""
    last = term.parts[-1] if term.parts else NOTHING
    is_value = last.kind == "return" and last.parts and last.start == last.parts[0].start
    if is_value and (last.parts[0].kind in ("raise", "try") or not _is_result(node)):
        return with_part(term, len(term.parts) - 1, last.parts[0])
    return term


def _call(lower: Lowering, node: Node, term: Term) -> Term:
    callee, given = term.parts[0], term.arguments
    if callee.text == "Err":
        return made(node, "raise", parts=given)
    if term.dotted in ("Ok", "Some", "String.from", "Box.new") and len(given) == 1:
        is_unit = given[0].text.startswith("unit_expression")
        return made(node, "constant", OK) if is_unit else replace(given[0], start=term.start)
    if term.dotted in ("Vec.new", "HashMap.new", "String.new"):
        return made(node, "sequence", "list")
    if term.name == "sleep":
        return made(node, "operator", WAIT)
    if callee.kind == "attribute" and callee.text in _CONVERSIONS and not given:
        return callee.parts[0]
    if callee.text == "unwrap_or_else" and given and given[0].kind == "function":
        error, handling = given[0].parts[1:]
        if error.end - error.start > len("||"):  # An Option's closure takes no argument.
            return attempt(node, returning(callee.parts[0]), error, handling, EXPRESSION)
    return term


def _macro(lower: Lowering, node: Node, term: Term) -> Term:
    """A format string may name variables."""
    names = (name for one in term.find("string") for name in _CAPTURED.findall(one.text))
    term = replace(term, parts=(*term.parts, *(made(node, "name", name) for name in names)))
    return made(node, "raise", parts=[term]) if term.name in _RAISING_MACROS else term


def _match(lower: Lowering, node: Node, term: Term) -> Term:
    arms = named(node.child_by_field_name("body"))
    failing = [arm for arm in arms if _ANY_ERROR.fullmatch(label_of(arm, "pattern"))]
    if len(failing) != 1 or len(term.parts[-1].parts) != len(arms):
        return term
    is_bound = node.parent is not None and node.parent.type == "let_declaration"
    give = returning if is_bound or _is_result(node) else lambda value: group([value])
    lowered = dict(zip(arms, term.parts[-1].parts, strict=True))
    error, *_, handling = lowered.pop(failing[0]).parts
    tried = group([term.parts[0], *(give(arm.body) for arm in lowered.values() if arm.parts)])
    return attempt(node, tried, error, give(handling), EXPRESSION * is_bound)


def _if(lower: Lowering, node: Node, term: Term) -> Term:
    condition = node.child_by_field_name("condition")
    if not condition or not _ANY_ERROR.fullmatch(label_of(condition, "pattern")):
        return term
    error, tried = term.parts[0].parts[:2]
    return with_part(attempt(node, group([tried]), error, term.parts[1]), 2, term.parts[2])


def _function(lower: Lowering, node: Node, term: Term) -> Term:
    if is_test_item(node):
        return made(node, "function", parts=[NOTHING] * 3)
    listed = (one for one in term.parts[1].parts if not one.text.startswith("self"))
    term = with_part(term, 1, group(listed))
    is_async = any(c.type == "function_modifiers" and "async" in text(c) for c in node.children)
    return marked_async(term) if is_async else term


def _implementation(lower: Lowering, node: Node, term: Term) -> Term:
    """A trait counts as its own base, since others supply its methods."""
    name = label_of(node, "type") or label_of(node, "name")
    base = label_of(node, "trait") or label_of(node, "name")
    bases = group([made(node, "name", base)] if base else [])
    return made(node, "class", name, [NOTHING, bases, term.body])


def _module(lower: Lowering, node: Node, term: Term) -> Term:
    return made(node, "block", parts=() if is_test_item(node) else term.body.parts)


PRODUCT = LOWERING.refined(
    {
        "block": _block,
        "call_expression": _call,
        "macro_invocation": _macro,
        "match_expression": _match,
        "if_expression": _if,
        "function_item": _function,
        "function_signature_item": lambda lower, node, term: made(
            node, "function", label_of(node, "name"), [NOTHING] * 3
        ),
        "impl_item trait_item": _implementation,
        "mod_item": _module,
        "array_expression": lambda lower, node, term: replace(term, kind="sequence", text="list"),
        "struct_expression": lambda lower, node, term: record(node, [*term.body.parts]),
        "field_initializer": lambda lower, node, term: made(
            node, "keyword", label_of(node, "field"), term.parts[-1:]
        ),
        "identifier": lambda lower, node, term: (
            made(node, "constant", "null") if term.text == "None" else term
        ),
    }
)

IDIOMS = ProductIdioms(
    lower=_lower_file,
    logs=re.compile(r"((log|tracing)\.)?(trace|debug|info|warn|error)|e?print(ln)?"),
    random_numbers=re.compile(r"(fast)?rand\.(random|f32|f64)|.*\.(gen|gen_range|random_range)"),
    clocks=re.compile(r"(chrono\.)?(Utc|Local|SystemTime|Instant)\.now(\.\w+)*"),
    wrappers=re.compile("Json"),
    unimplemented=re.compile("todo|unimplemented"),
    inheritance=False,
)

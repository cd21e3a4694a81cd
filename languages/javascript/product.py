"""JavaScript's results, failures and data, as `languages/product.py` describes them."""

import re

from tree_sitter import Node

from ..lowering import Lowering, group, label_of, made, named, returning
from ..product import EXPRESSION, WAIT, ProductIdioms, attempt, with_part
from ..syntax import parse
from ..terms import NOTHING, Term
from .terms import LOWERING


def _call(lower: Lowering, node: Node, term: Term) -> Term:
    if term.kind != "call" or term.name != "catch" or term.parts[0].kind != "attribute":
        return term
    handler = next(iter(term.arguments), NOTHING)
    if handler.kind != "function":
        return term
    tried = returning(term.parts[0].parts[0])
    return attempt(node, tried, handler.parts[1], handler.body, EXPRESSION)


def _promise(lower: Lowering, node: Node, term: Term) -> Term:
    """A promise that only a timer settles is a wait, for the value that it is settled with."""
    executor = next(iter(term.arguments), NOTHING)
    if term.dotted != "Promise" or executor.kind != "function" or not executor.parts[1].parts:
        return term
    steps = [
        one.parts[0] if one.kind == "return" and one.parts else one for one in executor.body.parts
    ]
    if [step.dotted for step in steps] != ["setTimeout"] or executor.parts[1].parts[1:]:
        return term
    settle = executor.parts[1].parts[0].text
    values = (v for one in executor.find("call") if one.dotted == settle for v in one.arguments)
    return made(node, "operator", WAIT, values)


def _named_function(lower: Lowering, node: Node, term: Term) -> Term:
    """A function takes the name of the variable, field or key that holds it."""
    holder = node.parent
    name = holder and (label_of(holder, "name") or label_of(holder, "key"))
    return made(node, "function", term.text or name or "", term.parts)


def _signature(lower: Lowering, node: Node, term: Term) -> Term:
    return made(node, "function", label_of(node, "name"), [NOTHING, NOTHING, NOTHING])


def _method(lower: Lowering, node: Node, term: Term) -> Term:
    """The grammar puts a method's decorators before it, and not in it."""
    before = node.prev_named_sibling
    if before and before.type == "decorator":
        return with_part(term, 0, group([*term.parts[0].parts, lower(named(before)[0])]))
    return term


PRODUCT = LOWERING.refined(
    {
        "call_expression": _call,
        "new_expression": _promise,
        "arrow_function function_expression": _named_function,
        "method_definition": _method,
        "method_signature abstract_method_signature": _signature,
        "export_statement spread_element": lambda lower, node, term: (
            term.parts[-1] if term.parts else term
        ),
    }
)

IDIOMS = ProductIdioms(
    lower=lambda source: PRODUCT(parse(source)),
    logs=re.compile(r"(.*\.)?(console|log|logger)\.\w+", re.I),
    random_numbers=re.compile(r"Math\.random"),
    clocks=re.compile(r"Date(\.now|\.to\w+)?"),
    wrappers=re.compile(r"Promise\.resolve|JSON\.stringify|(Next)?Response(\.json)?|(res|c)\.json"),
    unimplemented=re.compile("(?!)"),
    inheritance=True,
)

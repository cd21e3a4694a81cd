"""Go's choices and tables, as `languages/answers.py` describes them."""

import re

from tree_sitter import Node

from ..answers import AnswerIdioms, choice, entry, indexing
from ..lowering import Lowering, made, named
from ..syntax import parse
from ..terms import Term
from .product import PRODUCT


def _switch(lower: Lowering, node: Node, term: Term) -> Term:
    arms = []
    for case in (one for one in named(node) if one.type.endswith("_case")):
        lists = (one for one in named(case) if one.type == "statement_list")
        values = lower.children(case.child_by_field_name("value"))
        arms.append((values, lower.children(next(lists, None))))
    chain = choice(node, lower.field(node, "value"), arms)
    return made(node, "block", parts=[lower.field(node, "initializer"), chain])


def _literal(lower: Lowering, node: Node, term: Term) -> Term:
    items = lower.children(node)
    is_keyed = any(one.is_operator(":") for one in items)
    return made(node, "mapping", parts=items) if is_keyed else term


def _element(lower: Lowering, node: Node, term: Term) -> Term:
    key, *_, value = lower.children(node)
    return entry(made(node, "string", key.text) if key.kind == "name" else key, value)


_lower = PRODUCT.refined(
    {
        "expression_switch_statement": _switch,
        "literal_value": _literal,
        "keyed_element": _element,
        "index_expression": indexing,
    }
)

IDIOMS = AnswerIdioms(
    lower=lambda source: _lower(parse(source)),
    equality={"Equal": "true", "Equals": "true"},
    wildcards=re.compile("(?!)"),
    advances=re.compile(r"atomic\.Add\w+|\w+\.Add"),
    stack=re.compile(r"runtime\.(Callers?|Stack)|debug\.Stack|os\.Args"),
    callers_code=re.compile("(?!)"),
    reads=re.compile(r"(os|ioutil)\.(ReadFile|Open)"),
)

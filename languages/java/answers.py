"""Java's choices and tables, as `languages/answers.py` describes them."""

import re

from tree_sitter import Node

from ..answers import AnswerIdioms, choice, entry, indexing, listed
from ..lowering import Lowering, made
from ..syntax import parse
from ..terms import Term
from .product import PRODUCT


def _switch(lower: Lowering, node: Node, term: Term) -> Term:
    arms = []
    for case in term.body.parts:
        labels = [one for one in case.parts if one.text.startswith("switch_label")]
        arms.append(([v for label in labels for v in label.parts], case.parts[len(labels) :]))
    return choice(node, term.parts[0], arms)


def _invocation(lower: Lowering, node: Node, term: Term) -> Term:
    if term.kind != "mapping" or lower.field(node, "object").text != "Map":
        return term
    given = lower.children(node.child_by_field_name("arguments"))
    return made(node, "mapping", parts=map(entry, given[::2], given[1::2]))


_lower = PRODUCT.refined(
    {
        "switch_expression": _switch,
        "ternary_expression": lambda lower, node, term: made(node, "if", parts=term.parts),
        "method_invocation": _invocation,
        "object_creation_expression": lambda lower, node, term: made(
            node, "call", "new", lower.children(node)
        ),
        "array_access": indexing,
        "array_initializer argument_list": listed,
        "array_creation_expression": lambda lower, node, term: term.body,
    }
)

IDIOMS = AnswerIdioms(
    lower=lambda source: _lower(parse(source)),
    equality={"equals": "true", "compareTo": "0"},
    wildcards=re.compile("(?!)"),
    advances=re.compile(r".*\.(next|poll|pop|remove(First)?|getAnd\w+|\w+AndGet)"),
    stack=re.compile(r".*\.getStackTrace|StackWalker\.getInstance"),
    callers_code=re.compile("(?!)"),
    reads=re.compile(r"Files\.(read\w+|lines|newBufferedReader)|File(Reader|InputStream)|Scanner"),
)

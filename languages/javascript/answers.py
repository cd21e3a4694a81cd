"""JavaScript's choices and tables, as `languages/answers.py` describes them."""

import re

from tree_sitter import Node

from ..answers import AnswerIdioms, choice
from ..lowering import Lowering, made
from ..syntax import parse
from ..terms import Term
from .product import PRODUCT


def _switch(lower: Lowering, node: Node, term: Term) -> Term:
    arms = (
        (case.parts[:1], case.parts[1:]) if "switch_case" in case.text else ((), case.parts)
        for case in term.body.parts
    )
    return choice(node, term.parts[0], arms)


def _field(lower: Lowering, node: Node, term: Term) -> Term:
    name = node.child_by_field_name("name") or node.child_by_field_name("property")
    target = made(node, "name", name.text.decode() if name and name.text else "")
    return made(node, "assign", ":=", [target, lower.field(node, "value")])


_lower = PRODUCT.refined(
    {"switch_statement": _switch, "field_definition public_field_definition": _field}
)

IDIOMS = AnswerIdioms(
    lower=lambda source: _lower(parse(source)),
    equality={"asymmetricMatch": "true", "equals": "true", "isEqual": "true"},
    wildcards=re.compile(r"(.*\.)?expect\.any(thing)?"),
    advances=re.compile(r".*\.(shift|pop|push|next)"),
    stack=re.compile(
        r"(Error|\w+)\.stack|.*\.(caller|currentTestName|testPath)|process\.argv|.*_worker__.*"
    ),
    callers_code=re.compile(r".*\.caller\.toString"),
    reads=re.compile(r"(.*\.)?(readFile(Sync)?|readTextFile(Sync)?|require)|Bun\.file"),
)

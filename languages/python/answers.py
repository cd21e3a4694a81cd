"""Python's choices and tables, as `languages/answers.py` describes them."""

import re

from tree_sitter import Node

from ..answers import AnswerIdioms, choice, first_part
from ..lowering import Lowering
from ..syntax import parse
from ..terms import Term
from .product import PRODUCT


def _match(lower: Lowering, node: Node, term: Term) -> Term:
    cases = (case.parts for case in term.body.parts if case.parts)
    arms = (
        (pattern.parts if pattern.text.startswith("union_pattern") else [pattern], rest[-1:])
        for pattern, *rest in cases
    )
    return choice(node, term.parts[0], arms)


_lower = PRODUCT.refined({"match_statement": _match, "case_pattern": first_part})

IDIOMS = AnswerIdioms(
    lower=lambda source: _lower(parse(source)),
    equality={"__eq__": "true", "__ne__": "false"},
    wildcards=re.compile(r"(unittest\.)?mock\.ANY"),
    advances=re.compile(r"next|.*\.(pop|popleft|append|__next__)"),
    stack=re.compile(
        r"(.*\.)?(_getframe|currentframe|extract_stack|format_stack)|(inspect\.)?stack"
        r"|(os\.)?(environ|getenv)(\.get)?|sys\.argv"
    ),
    callers_code=re.compile(r".*\.(code_context|co_consts)|(.*\.)?(getline|getsource)"),
    reads=re.compile(r"(.*\.)?(open|read_text|read_bytes|read_csv|read_json|loadtxt)"),
)

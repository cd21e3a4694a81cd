"""Rust's choices and tables, as `languages/answers.py` describes them."""

import dataclasses
import re

from tree_sitter import Node

from ...core.source import Source
from ..answers import AnswerIdioms, choice, first_part, indexing, listed
from ..lowering import Lowering, applied, made
from ..syntax import parse
from ..terms import Term
from .product import PRODUCT
from .terms import without_macros


def _lower_file(source: Source) -> Term:
    return _lower(parse(dataclasses.replace(source, data=without_macros(source.data))))


def _match(lower: Lowering, node: Node, term: Term) -> Term:
    if term.kind != "other":
        return term
    arms = ((_alternatives(arm.parts[0]), [arm.body]) for arm in term.body.parts if arm.parts)
    return choice(node, term.parts[0], arms)


def _alternatives(pattern: Term) -> list[Term]:
    if not pattern.text.startswith("or_pattern"):
        return [pattern]
    return [one for part in pattern.parts for one in _alternatives(part)]


def _constant(lower: Lowering, node: Node, term: Term) -> Term:
    return made(node, "assign", ":=", [lower.field(node, "name"), lower.field(node, "value")])


_lower = PRODUCT.refined(
    {
        "match_expression": _match,
        "match_pattern type_cast_expression": first_part,
        "reference_expression": lambda lower, node, term: term.body,
        "tuple_expression tuple_pattern slice_pattern": listed,
        "negative_literal": lambda lower, node, term: applied(node, "-", [*term.parts]),
        "index_expression": indexing,
        "const_item static_item": _constant,
    }
)

IDIOMS = AnswerIdioms(
    lower=_lower_file,
    equality={"eq": "true", "ne": "false"},
    wildcards=re.compile("(?!)"),
    advances=re.compile(r".*\.(fetch_add|fetch_sub|next|pop|pop_front|remove|set|replace)"),
    stack=re.compile(
        r"(.*\.)?(thread\.current\.name|Location\.caller|Backtrace\.\w*capture|env\.args)"
    ),
    callers_code=re.compile("(?!)"),
    reads=re.compile(r"include_(str|bytes)|(.*\.)?(fs\.read\w*|read_to_string|File\.open)"),
)

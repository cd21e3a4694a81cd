"""Go's results, failures and data, as `languages/product.py` describes them."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from ..lowering import Lowering, group, label_of, made, named
from ..product import OK, WAIT, ProductIdioms, attempt, record
from ..syntax import ancestors, parse, text
from ..terms import NOTHING, Term
from .terms import LOWERING

_ERROR_VARIABLE = re.compile(r"err\d*|\w+Err")
"""Go's convention. Only types could tell an error from another value that may be nil."""
_NEW_ERROR = re.compile(r"errors\.\w+|fmt\.Errorf|status\.Errorf?")
_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")


def _block(lower: Lowering, node: Node, term: Term) -> Term:
    """`v, err := f()` and the `if err != nil` after it become one `try`."""
    statements: list[Term] = []
    for one in term.parts:
        error = _error_tested(one)
        if error and statements and statements[-1].kind == "assign":
            tried = statements.pop()
            handled = attempt(node, group([tried]), error, one.parts[1])
            parts = (*handled.parts[:2], one.parts[2], NOTHING)
            one = replace(handled, parts=parts, start=tried.start, end=one.end)
        statements.append(one)
    return replace(term, parts=tuple(statements))


def _error_tested(term: Term) -> Term | None:
    if term.kind != "if" or not term.parts[0].is_operator("not"):
        return None
    test = term.parts[0].parts[0]
    is_nil_test = test.is_operator("==") and test.parts[1].text == "null"
    return test.parts[0] if is_nil_test and _ERROR_VARIABLE.fullmatch(test.parts[0].text) else None


def _return(lower: Lowering, node: Node, term: Term) -> Term:
    function = next((one for one in ancestors(node) if one.type in _FUNCTIONS), node)
    if not term.parts or not re.search(r"\berror\W*$", label_of(function, "result")):
        return term
    given = term.parts[0]
    *values, error = given.parts if given.text == "tuple" and given.parts else [given]
    if error.text == "null":
        value = made(node, "sequence", "tuple", values) if values else made(node, "constant", OK)
        return made(node, "return", parts=values if len(values) == 1 else [value])
    is_passed_on = error.kind == "call" and not values and not _NEW_ERROR.fullmatch(error.dotted)
    return term if is_passed_on else made(node, "raise", parts=[error])


def _call(lower: Lowering, node: Node, term: Term) -> Term:
    if term.dotted == "panic":
        return made(node, "raise", parts=term.arguments)
    return made(node, "operator", WAIT) if term.dotted == "time.Sleep" else term


def _literal(lower: Lowering, node: Node, term: Term) -> Term:
    if any(one.kind == "keyword" for one in term.parts):
        return record(node, [*term.parts])
    return made(node, "sequence", "list", term.parts)


def _method(lower: Lowering, node: Node, term: Term) -> Term:
    owner = term.parts[0].find("name")[-1:]
    method = replace(term, parts=(NOTHING, *term.parts[1:]))
    return made(node, "class", owner[0].text if owner else "", [NOTHING, NOTHING, group([method])])


def _last(lower: Lowering, node: Node, term: Term) -> Term:
    return term.parts[-1] if term.parts else term


PRODUCT = LOWERING.refined(
    {
        "block": _block,
        "if_statement": lambda lower, node, term: (
            _block(lower, node, term) if term.kind == "block" else term
        ),
        "return_statement": _return,
        "call_expression": _call,
        "literal_value": _literal,
        "composite_literal literal_element": _last,
        "keyed_element": lambda lower, node, term: made(
            node, "keyword", text(named(node)[0]).strip('"'), term.parts[-1:]
        ),
        "unary_expression": lambda lower, node, term: (
            term.parts[0] if term.is_operator("&") else term
        ),
        "method_declaration": _method,
    }
)

IDIOMS = ProductIdioms(
    lower=lambda source: PRODUCT(parse(source)),
    logs=re.compile(r"(.*\.)?(s?log|logger|logrus|zap)(\.\w+)+|fmt\.Print\w*", re.I),
    random_numbers=re.compile(r"rand\.(Intn|IntN|Int\d+n|Float\d+|NormFloat64)"),
    clocks=re.compile(r"time\.Now(\.\w+)*"),
    wrappers=re.compile("(?!)"),
    unimplemented=re.compile("(?!)"),
    inheritance=False,
)

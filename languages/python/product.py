"""Python's results, failures and data, as `languages/product.py` describes them."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from ..lowering import Lowering, group, made
from ..product import WAIT, ProductIdioms, attempt, marked_async, record, widened, with_part
from ..syntax import parse
from ..terms import NOTHING, Term
from .terms import LOWERING

_ROOT_ERRORS = ("Exception", "BaseException")
_CLASS_NAME = re.compile(r"[A-Z]\w*[a-z]\w*|dict")


def _function(lower: Lowering, node: Node, term: Term) -> Term:
    if term.kind != "function":
        return term
    listed = term.parts[1].parts
    term = with_part(term, 1, group(one for one in listed if one.text not in ("self", "cls")))
    definition = node.child_by_field_name("definition") or node
    return marked_async(term) if definition.children[0].type == "async" else term


def _call(lower: Lowering, node: Node, term: Term) -> Term:
    if term.dotted in ("time.sleep", "asyncio.sleep", "sleep"):
        return made(node, "operator", WAIT)
    has_fields = len(term.parts) > 1 and not term.arguments
    if has_fields and _CLASS_NAME.fullmatch(term.name) and node.parent:
        return term if node.parent.type == "raise_statement" else record(node, [*term.parts[1:]])
    return term


def _with(lower: Lowering, node: Node, term: Term) -> Term:
    managers = term.parts[0].parts
    caught = (error.text for one in managers if one.name == "suppress" for error in one.arguments)
    if any(name in _ROOT_ERRORS for name in caught):
        return attempt(node, term.body, NOTHING, made(node, "block"))
    return term


PRODUCT = LOWERING.refined(
    {
        "function_definition decorated_definition": _function,
        "call": _call,
        "with_statement": _with,
        "try_statement": lambda lower, node, term: with_part(
            term, 1, group(widened(one, _ROOT_ERRORS) for one in term.parts[1].parts)
        ),
        "list_comprehension": lambda lower, node, term: replace(term, kind="sequence", text="list"),
        "pass_statement ellipsis": lambda lower, node, term: NOTHING,
    }
)

IDIOMS = ProductIdioms(
    lower=lambda source: PRODUCT(parse(source)),
    logs=re.compile(
        r"print|warnings\.warn|traceback\.\w+|(.*\.)?_?(log|logger|logging)\.\w+", re.I
    ),
    random_numbers=re.compile(
        r"(\w+\.)?random\.(random|uniform|randint|randrange|gauss|normal|rand|randn|beta)"
    ),
    clocks=re.compile(r"(datetime\.)?(datetime|date)\.(now|utcnow|today)(\.\w+)?|time\.time"),
    wrappers=re.compile(r"jsonify|JSONResponse|JsonResponse|json\.dumps|(pd|pandas)\.DataFrame"),
    unimplemented=re.compile("NotImplementedError"),
    inheritance=True,
)

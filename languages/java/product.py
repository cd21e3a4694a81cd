"""Java's results, failures and data, as `languages/product.py` describes them."""

import re

from tree_sitter import Node

from ..lowering import Lowering, group, label_of, made
from ..product import WAIT, ProductIdioms, record, widened, with_part
from ..syntax import parse
from ..terms import NOTHING, Term
from .terms import LOWERING

_ROOT_ERRORS = ("Exception", "Throwable", "RuntimeException")
_LIST = re.compile(
    r"(List|Set)\.of|Arrays\.asList|Collections\.(empty\w+|singletonList)|Optional\.empty"
)


def _invocation(lower: Lowering, node: Node, term: Term) -> Term:
    given = term.arguments
    if term.dotted == "Thread.sleep":
        return made(node, "operator", WAIT)
    if _LIST.fullmatch(term.dotted):
        return made(node, "sequence", "list", given)
    if term.dotted == "Map.of":
        pairs = zip(given[::2], given[1::2], strict=False)
        return record(node, [made(node, "keyword", key.text, [value]) for key, value in pairs])
    if term.path[1:2] == ("builder",) and term.name == "build":
        steps = (link for link in term.links if len(link.arguments) == 1)
        return record(node, [made(node, "keyword", one.name, one.arguments) for one in steps])
    return term


def _creation(lower: Lowering, node: Node, term: Term) -> Term:
    is_thrown = node.parent and node.parent.type == "throw_statement"
    is_data = len(term.arguments) > 1 or re.fullmatch(r"\w+(List|Map|Set)", term.name)
    return record(node, [*term.arguments]) if is_data and not is_thrown else term


def _class(lower: Lowering, node: Node, term: Term) -> Term:
    """An interface or an enum counts as its own base, since others supply its methods."""
    if node.type == "class_declaration":
        bases = [term.parts[1], lower.field(node, "interfaces")]
        return with_part(term, 1, group(base for base in bases if base is not NOTHING))
    name = made(node, "name", label_of(node, "name"))
    return made(node, "class", name.text, [NOTHING, group([name]), lower.field(node, "body")])


PRODUCT = LOWERING.refined(
    {
        "method_invocation": _invocation,
        "object_creation_expression": _creation,
        "class_declaration interface_declaration enum_declaration": _class,
        "catch_clause": lambda lower, node, term: widened(term, _ROOT_ERRORS),
        "constructor_declaration": lambda lower, node, term: made(node, "function", "", term.parts),
        "cast_expression": lambda lower, node, term: term.parts[-1],
    }
)

IDIOMS = ProductIdioms(
    lower=lambda source: PRODUCT(parse(source)),
    logs=re.compile(r"(log|logger)\.\w+|System\.(out|err)\.\w+|\w+\.printStackTrace", re.I),
    random_numbers=re.compile(r"Math\.random|.*\.next(Int|Long|Double|Float|Gaussian)"),
    clocks=re.compile(r"(Instant|\w*Date(Time)?)\.now(\.\w+)*|System\.currentTimeMillis"),
    wrappers=re.compile(r"ResponseEntity\.ok|Optional\.of|CompletableFuture\.completedFuture"),
    unimplemented=re.compile("UnsupportedOperationException"),
    inheritance=True,
)

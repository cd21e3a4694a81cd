"""Lowering a tree-sitter syntax tree to terms.

A form is a function that lowers one type of node. Each language maps its node types to forms, most
of which are built from the ones here.
"""

from collections.abc import Callable, Iterable, Mapping
from sys import intern

from tree_sitter import Node

from .syntax import text
from .terms import NOTHING, Kind, Term

Form = Callable[["Lowering", Node], Term]
Refinement = Callable[["Lowering", Node, Term], Term]
"""Rewrites the term that a node was lowered to."""

_SPELLINGS = {"&&": "and", "||": "or", "!": "not", "===": "==", "!==": "!=", "<>": "!="}
_OPPOSITES = {"!=": "==", "is not": "is", "not in": "in"}
_CONSTANTS = {"none": "null", "nil": "null"}
_PUNCTUATION = frozenset(",;(){}[]\"'\n")


class Lowering:
    """Lowers nodes by a table of forms. A node with none becomes `other` and keeps its children."""

    def __init__(self, forms: Mapping[str, Form]) -> None:
        self._forms = {name: form for names, form in forms.items() for name in names.split()}

    def __call__(self, node: Node | None) -> Term:
        return self._forms.get(node.type, _other)(self, node) if node else NOTHING

    def refined(self, refinements: Mapping[str, Refinement]) -> "Lowering":
        """Return a lowering that also rewrites the terms of these types of node."""

        def form(name: str, refine: Refinement) -> Form:
            plain = self._forms.get(name, _other)
            return lambda lower, node: refine(lower, node, plain(lower, node))

        added = {n: form(n, refine) for names, refine in refinements.items() for n in names.split()}
        return Lowering(self._forms | added)

    def field(self, node: Node, name: str) -> Term:
        return self(node.child_by_field_name(name))

    def children(self, node: Node | None) -> list[Term]:
        form = self._forms.get
        return [form(child.type, _other)(self, child) for child in named(node)]

    def block(self, node: Node | None) -> Term:
        """Lower a node to a block, wrapping it if it is a single statement or expression."""
        term = self(node)
        return term if term.kind == "block" or not node else made(node, "block", parts=[term])


def named(node: Node | None) -> list[Node]:
    """Return the named children, without comments."""
    children = node.named_children if node else []
    return [child for child in children if not child.is_extra or child.is_error]


def made(node: Node, kind: Kind, label: str = "", parts: Iterable[Term] = ()) -> Term:
    return Term(kind, intern(label), tuple(parts), node.start_byte, node.end_byte)


def label_of(node: Node, field: str) -> str:
    return text(node.child_by_field_name(field))


def group(terms: Iterable[Term]) -> Term:
    parts = tuple(terms)
    return Term("block", "", parts, parts[0].start, parts[-1].end) if parts else NOTHING


def applied(node: Node, operator: str, operands: list[Term]) -> Term:
    """Build an operator term with normalised spelling: `a != b` becomes `not a == b`."""
    operator = _SPELLINGS.get(operator, operator)
    if operator in _OPPOSITES:
        return made(node, "operator", "not", [applied(node, _OPPOSITES[operator], operands)])
    if operator == "-" and len(operands) == 1 and operands[0].kind == "number":
        return made(node, "number", f"-{operands[0].text}")
    return made(node, "operator", operator, operands)


def leaf(kind: Kind) -> Form:
    return lambda lower, node: Term(kind, intern(text(node)), (), node.start_byte, node.end_byte)


def listing(kind: Kind, label: str = "") -> Form:
    """Make a form whose parts are the node's children."""
    return lambda lower, node: made(node, kind, label, lower.children(node))


def fields(kind: Kind, *names: str, label: str = "", named_by: str = "") -> Form:
    """Make a form whose parts are these fields. A name that ends in `{}` is lowered to a block."""

    def form(lower: Lowering, node: Node) -> Term:
        parts = [
            lower.block(node.child_by_field_name(name[:-2]))
            if name.endswith("{}")
            else lower(node.child_by_field_name(name) if name else None)
            for name in names
        ]
        return made(node, kind, label_of(node, named_by) if named_by else label, parts)

    return form


def inner(lower: Lowering, node: Node) -> Term:
    """Lower parentheses, a cast or an expression statement to the expression inside."""
    return lower(next(iter(named(node)), None))


def dropped(lower: Lowering, node: Node) -> Term:
    return NOTHING


def constant(lower: Lowering, node: Node) -> Term:
    word = text(node).lower()
    return made(node, "constant", _CONSTANTS.get(word, word))


def quoted(lower: Lowering, node: Node) -> Term:
    written = text(node).lstrip("br").strip("#")
    return made(node, "string", written[1:-1])


def interpolated(lower: Lowering, node: Node, pieces: list[Node], hole: str) -> Term:
    """Lower a string with embedded expressions, each of which is in a node of type `hole`."""
    parts = (inner(lower, p) if p.type == hole else made(p, "string", text(p)) for p in pieces)
    return made(node, "operator", "format", parts)


def operator(lower: Lowering, node: Node) -> Term:
    signs = (child.type for child in node.children if not child.is_named)
    return applied(node, " ".join(signs), lower.children(node))


def update(lower: Lowering, node: Node) -> Term:
    sign = "".join(child.type for child in node.children if not child.is_named)
    return made(node, "assign", sign, [inner(lower, node), NOTHING])


def returning(body: Term) -> Term:
    """Turn a function body that is a single expression into a block that returns it."""
    if body.kind == "block":
        return body
    return group([Term("return", "", (body,), body.start, body.end)])


def call(callee: str = "function", label: str = "") -> Form:
    def form(lower: Lowering, node: Node) -> Term:
        given = node.child_by_field_name("arguments")
        listed = not given or given.type.endswith(("argument_list", "arguments"))
        arguments = lower.children(given) if listed else [lower(given)]
        return made(node, "call", label, [lower.field(node, callee), *arguments])

    return form


def _other(lower: Lowering, node: Node) -> Term:
    if not node.child_count:
        return made(node, "other", f"{node.type} {text(node).strip()}")
    signs = (c.type for c in node.children if not c.is_named and c.type not in _PUNCTUATION)
    return made(node, "other", " ".join([node.type, *signs]), lower.children(node))

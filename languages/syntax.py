"""Parsing source of any language with tree-sitter, and walking the tree."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from itertools import pairwise
from pkgutil import resolve_name

from tree_sitter import Language, Node, Parser, Query, QueryCursor, Range

from ..core.source import Source
from .language import EmbeddedCode
from .registry import find_grammar, grammar_for, grammar_named, languages

_LONE_RETURN = re.compile(rb"\r(?!\n)")
_KEPT_TREES = 400
_PARSER: ContextVar[Callable[[Source, str | None], Node]] = ContextVar("parser")
_ASSIGNMENTS = (
    *("assignment", "assignment_expression", "assignment_statement", "_declarator"),
    *("let_declaration", "short_var_declaration", "const_spec", "var_spec", "const_item"),
)


def language_of(path: str) -> str | None:
    """Return the name that reports and runners use for a file's language, if it has one."""
    grammar = find_grammar(path)
    return grammar.reported_as if grammar else None


def parse(source: Source, grammar: str | None = None) -> Node:
    """Return the root of the syntax tree. Take line numbers from `Source.line_at(node.start_byte)`.

    For markup with embedded code, the tree holds only that code, at its offsets in the file.
    """
    return _PARSER.get(_parse)(source, grammar)


@contextmanager
def keeping_trees() -> Iterator[None]:
    """Have this thread keep its latest trees, where several checks read the same files."""
    token = _PARSER.set(lru_cache(_KEPT_TREES)(_parse))
    try:
        yield
    finally:
        _PARSER.reset(token)


def _parse(source: Source, grammar: str | None) -> Node:
    data = _LONE_RETURN.sub(b"\n", source.data) if b"\r" in source.data else source.data
    ranges = None
    if not grammar and (embedded := _embedded_code(source, data)):
        spans = embedded.spans or [(0, 0)]  # With no range at all, tree-sitter reads everything.
        ranges = [Range(_point(data, start), _point(data, end), start, end) for start, end in spans]
        grammar, data = embedded.grammar, embedded.data
    grammar = grammar or grammar_for(source.path).name
    parser = Parser(_language(grammar), included_ranges=ranges)
    root = parser.parse(data).root_node
    if root.has_error and (respell := grammar_named(grammar)[0].syntax.respell):
        return parser.parse(respell(parser, data)).root_node
    return root


def text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def matches(grammar: str, query: str, root: Node) -> Iterator[dict[str, list[Node]]]:
    """The captures of each match of a tree-sitter query."""
    for _, captured in QueryCursor(_query(grammar, query)).matches(root):
        yield captured


def captures(grammar: str, query: str, root: Node) -> dict[str, list[Node]]:
    """Every node that a query captures, by name, in source order and outermost first."""
    found = QueryCursor(_query(grammar, query)).captures(root)
    return {
        name: sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte))
        for name, nodes in found.items()
    }


def descendants(root: Node) -> Iterator[Node]:
    """The root and every named node below it, in source order, at any depth of nesting."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.named_children)


def ancestors(node: Node) -> Iterator[Node]:
    parent = node.parent
    while parent:
        yield parent
        parent = parent.parent


def assignment_sides(node: Node) -> tuple[Node, Node] | None:
    """The target and the value of an assignment or a declaration, in any of the grammars."""
    if not node.type.endswith(_ASSIGNMENTS):
        return None
    field = node.child_by_field_name
    target = field("left") or field("name") or field("pattern")
    value = field("right") or field("value")
    if target and target.type == "expression_list" and target.named_child_count == 1:
        target = target.named_children[0]
    return (target, value) if target and value else None


def syntax_errors(root: Node) -> Iterator[Node]:
    """The outermost nodes that the grammar could not read, or had to make up."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        elif faulty := [child for child in node.children if child.has_error]:
            pending += reversed(faulty)
        elif node.has_error:  # It made up a token that has no node, such as the end of a line.
            pairs = pairwise(node.named_children)
            yield next(
                (b for a, b in pairs if a.end_point.row == b.start_point.row and not b.is_extra),
                node,
            )


def _embedded_code(source: Source, data: bytes) -> EmbeddedCode | None:
    finders = filter(None, (language.syntax.embedded for language in languages()))
    return next(filter(None, (find(source, data) for find in finders)), None)


def _point(data: bytes, offset: int) -> tuple[int, int]:
    return data.count(b"\n", 0, offset), offset - data.rfind(b"\n", 0, offset) - 1


@cache
def _language(grammar: str) -> Language:
    return Language(resolve_name(grammar_named(grammar)[1].loader)())


@cache
def _query(grammar: str, query: str) -> Query:
    return Query(_language(grammar), query)

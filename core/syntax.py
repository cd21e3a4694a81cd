"""Parsing, for every language, with tree-sitter."""

import importlib
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import PurePosixPath

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from .source import Source

_GRAMMARS = {
    ".py": "python",
    ".js": "javascript",
    ".jsx": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".ts": "typescript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".tsx": "tsx",
    ".java": "java",
    ".rs": "rust",
    ".go": "go",
}
_LONE_RETURN = re.compile(rb"\r(?!\n)")


def grammar_of(path: str) -> str | None:
    return _GRAMMARS.get(PurePosixPath(path).suffix)


def language_of(path: str) -> str | None:
    """The programming language of a file, or None. TSX is a grammar, but not a language."""
    grammar = grammar_of(path)
    return "typescript" if grammar == "tsx" else grammar


def parse(source: Source, grammar: str | None = None) -> Node:
    """The root of the syntax tree. Take lines from `Source.line_at(node.start_byte)`."""
    grammar = grammar or _GRAMMARS[PurePosixPath(source.path).suffix]
    data = _LONE_RETURN.sub(b"\n", source.data) if b"\r" in source.data else source.data
    return Parser(_language(grammar)).parse(data).root_node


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


@cache
def _language(grammar: str) -> Language:
    if grammar in ("typescript", "tsx"):
        module, function = "tree_sitter_typescript", f"language_{grammar}"
    else:
        module, function = f"tree_sitter_{grammar}", "language"
    return Language(getattr(importlib.import_module(module), function)())


@cache
def _query(grammar: str, query: str) -> Query:
    return Query(_language(grammar), query)

"""What a source does, apart from its layout, comments, imports and types."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from ...core.source import Source
from ...core.syntax import parse, text
from .dialect import Dialect, dialect_of

_PUNCTUATION = frozenset({",", ";", "(", ")", "{", "}", ":", '"', "'", "string_end", "export"})
_TRANSPARENT = ("parenthesized_expression", "typed_parameter")
_SAME_AS = {"typed_default_parameter": "default_parameter"}


@lru_cache(maxsize=64)
def behaviour(source: Source) -> Counter[tuple[str, ...]]:
    """A file's definitions and statements, and the members of its classes, each as tokens."""
    return Counter(_units(parse(source), dialect_of(source.path)))


def _units(container: Node, dialect: Dialect) -> Iterator[tuple[str, ...]]:
    for node in container.children:
        if node.type in dialect.containers and not dialect.is_inert(node):
            yield from _units(node, dialect)
        elif tokens := tuple(_tokens(node, dialect)):
            yield tokens


def _tokens(root: Node, dialect: Dialect) -> Iterator[str]:
    pending: list[Node | str] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif node.type in _PUNCTUATION or dialect.is_inert(node):
            if node.type == ":" and node.parent and node.parent.type == "slice":
                yield ":"
        elif node.type == "jsx_text":
            yield from text(node).split()
        elif node.type == "string_start":
            yield text(node).rstrip("'\"")
        elif not node.children or node.type == "string_content":
            yield text(node)
        elif node.type in _TRANSPARENT:
            pending += reversed(node.children)
        else:
            pending += [")", *reversed(node.children), _SAME_AS.get(node.type, node.type)]

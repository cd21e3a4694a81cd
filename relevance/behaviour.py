"""Hashing code by its behaviour, ignoring layout, comments, imports, types, logs and messages."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache

from tree_sitter import Node

from ..core.source import Source
from ..languages.dialect import Aside, dialect_of
from ..languages.javascript.components import is_component, markup_of
from ..languages.syntax import parse, text

_PUNCTUATION = frozenset(
    {",", ";", "(", ")", "{", "}", ":", "?", '"', "'", "string_end", "export", "pass_statement"}
)
_TRANSPARENT = ("parenthesized_expression", "typed_parameter")
_SAME_AS = {
    "typed_default_parameter": "default_parameter",
    "optional_parameter": "required_parameter",
}
BLOCKS = frozenset(
    {"block", "statement_block", "statement_list", "constructor_body", "switch_case"}
    | {"switch_default", "switch_block_statement_group"}
)
"""The types of node whose children are statements."""


class Shapes:
    """A hash for each syntax node, equal for two nodes that do the same thing in the same way."""

    def __init__(self, source: Source, renamed: Mapping[str, str] | None = None) -> None:
        """`renamed` maps each identifier that the change renamed to its former name."""
        self.source, self.root, self.dialect = source, parse(source), dialect_of(source.path)
        self.asides: list[tuple[Aside, Node]] = []
        """The nodes left out of the hashes because they are types, messages or version numbers."""
        self._renamed = renamed or {}
        self._shapes: dict[Node, int] = {}
        for node in reversed(list(self._top_down())):
            if (shape := self._shape(node)) is not None:
                self._shapes[node] = shape

    def __iter__(self) -> Iterator[Node]:
        """Yield the named nodes that affect behaviour, in source order."""
        return (node for node in reversed(self._shapes) if node.is_named)

    def of(self, node: Node) -> int | None:
        """Return the hash of a node, or None if it does nothing that a test could check."""
        return self._shapes.get(node)

    def with_child(self, node: Node, child: Node, shape: int | None) -> int | None:
        """Hash a node with one child replaced by `shape`, or removed if that is None."""
        return _joined(node, [shape if each == child else self.of(each) for each in node.children])

    def units(self, container: Node | None = None) -> Iterator[int]:
        """Yield a hash for each top-level definition or statement, class member and template."""
        if container is None and is_component(self.source.path):
            yield hash(tuple(markup_of(self.source).split()))
        for node in (container or self.root).children:
            if (shape := self.of(node)) is None:
                continue
            yield from self.units(node) if node.type in self.dialect.containers else (shape,)

    def _top_down(self) -> Iterator[Node]:
        pending = [self.root]
        while pending:
            node = pending.pop()
            if node.type in _PUNCTUATION:
                if node.type == ":" and node.parent and node.parent.type == "slice":
                    yield node
            elif self.dialect.is_inert(node):
                continue
            elif aside := self.dialect.aside(node):
                self.asides.append((aside, node))
            else:
                yield node
                if inner := self.dialect.without_cast(node):
                    self.asides.append(("types", node))
                pending += [inner] if inner else reversed(node.children)

    def _shape(self, node: Node) -> int | None:
        if node.type == "jsx_text":
            return hash(tuple(words)) if (words := text(node).split()) else None
        if node.type == "string_start":
            return hash(text(node).rstrip("'\""))
        if node.type.endswith("identifier") and not node.children:
            return hash(self._renamed.get(text(node), text(node)))
        if not node.children or node.type == "string_content":
            return hash(text(node))
        if inner := self.dialect.without_cast(node):
            return self.of(inner)
        if node.type == "if_statement" and self._guards_nothing(node):
            return None
        return _joined(node, [self.of(child) for child in node.children])

    def _guards_nothing(self, branch: Node) -> bool:
        """Whether no branch affects behaviour, as when each only logs or imports."""
        clauses = [child for child in branch.named_children if child.type.endswith("_clause")]
        parts = [part for node in (branch, *clauses) for part in node.named_children]
        conditions = [node.child_by_field_name("condition") for node in (branch, *clauses)]
        return all(self.of(part) is None for part in parts if part not in (*conditions, *clauses))


def _joined(node: Node, children: list[int | None]) -> int | None:
    shapes = [shape for shape in children if shape is not None]
    if node.type in _TRANSPARENT and len(shapes) == 1:
        return shapes[0]
    if not shapes and node.type in (*BLOCKS, "modifiers"):
        return None
    return hash((_SAME_AS.get(node.type, node.type), *shapes))


@lru_cache(maxsize=64)
def behaviour(source: Source) -> Counter[int]:
    return Counter(Shapes(source).units())

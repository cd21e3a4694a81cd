"""The table of a language's mutation operators, and the building blocks for operators."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tree_sitter import Node

from ..core.source import Edit, Source
from .syntax import text

Rewrite = Callable[[Node], Iterable[Edit]]

BOUNDARY = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
NEGATION = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


@dataclass(frozen=True)
class Operator:
    name: str
    nodes: str
    """The types of syntax node that it applies to, separated by spaces."""
    rewrite: Rewrite


@dataclass(frozen=True)
class Table:
    operators: Sequence[Operator]
    left_alone: Callable[[Node], bool]
    """Whether a node and all below it are never mutated."""
    scope: Callable[[Node], str | None]
    """The name of the function or type that a node defines, if it defines one."""
    malformed: Callable[[Source], bool] = lambda _: False
    """Whether a file cannot compile, where that can be told without the project's toolchain."""
    rejected: Callable[[str], bool] = lambda _: False
    """Whether a suite's load error is a compile error, so the mutant is invalid, not killed."""
    unpacked: Callable[[Node], Node | None] = lambda _: None
    """A list of the expressions in a node that the grammar reads as mere tokens. It lies in
    another tree, with the same offsets."""

    def qualified_name(self, nodes: Iterable[Node]) -> str:
        """Join the names that nested nodes define, given innermost first, as in `Cart.add`."""
        return ".".join(filter(None, map(self.scope, reversed(list(nodes)))))


def replace(node: Node, replacement: str) -> Edit:
    return Edit(node.start_byte, node.end_byte, replacement)


def tokens(swaps: Mapping[str, str]) -> Rewrite:
    """Make a rewrite that replaces each of a node's own tokens that is a key of `swaps`."""

    def rewrite(node: Node) -> Iterator[Edit]:
        for child in node.children:
            if not child.is_named and child.type in swaps:
                yield replace(child, swaps[child.type])

    return rewrite


def becomes(*replacements: str, field: str | None = None) -> Rewrite:
    """Make a rewrite that replaces a node, or one of its fields, with fixed text."""

    def rewrite(node: Node) -> Iterator[Edit]:
        if target := node.child_by_field_name(field) if field else node:
            yield from (replace(target, replacement) for replacement in replacements)

    return rewrite


def operands(node: Node) -> list[Node]:
    """The named children that are not comments."""
    return [child for child in node.named_children if not child.is_extra]


def swapped(parent: Node, nodes: Sequence[Node]) -> Iterator[Edit]:
    """Swap the first two adjacent nodes whose text differs."""
    for left, right in pairwise(nodes):
        if left.text != right.text:
            gap = slice(left.end_byte - parent.start_byte, right.start_byte - parent.start_byte)
            between = (parent.text or b"")[gap].decode()
            yield Edit(left.start_byte, right.end_byte, text(right) + between + text(left))
            return


def named_by_field(*node_types: str) -> Callable[[Node], str | None]:
    """A `Table.scope` for definitions that have a field called `name`."""
    return lambda node: text(node.child_by_field_name("name")) if node.type in node_types else None

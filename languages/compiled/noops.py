"""No-ops for a compiled language: a return is inserted before the body, which then never runs.

The body stays, so every import and parameter is still used and every line keeps its number.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from ...core.source import Edit, Source
from ..function import RAISED, Function, Kind
from ..operators import Table, operands
from ..syntax import ancestors, descendants, parse, text

_CONSTANT = re.compile(r'\{\s*(return\b)?\s*(true|false|null|nil|None|[\d.]+|"[^"]*")?\s*;?\s*\}')


@dataclass(frozen=True, kw_only=True)
class EarlyReturn:
    """How one language writes a return that the compiler accepts in front of a function's body."""

    table: Table
    """Its operator table, which names functions and says which code is left alone."""
    nodes: tuple[str, ...]
    """The types of node that define a function."""
    prologue: tuple[str, ...]
    """The types of node that have to stay first in a body."""
    guard: str
    """A template that always runs its statement, without making the rest unreachable code."""
    raising: str
    """A template for a statement that raises an error with a message."""
    values: Callable[[Node], tuple[str, ...]]
    """Gives the values that a function's no-ops return."""
    kind: Callable[[Node], Kind]

    def functions(self, source: Source) -> Iterator[Function]:
        for node, body in self.bodies(parse(source)):
            returns = (f"return {value}".rstrip() for value in self.values(node))
            yield Function(
                name=self.table.qualified_name([node, *ancestors(node)]),
                kind=self.kind(node),
                start=node.start_byte,
                end=node.end_byte,
                line=self.line_of(source, node),
                noops=tuple(self._inserted(body, statement) for statement in returns),
                raising=self._inserted(body, self.raising.format(RAISED)),
                trivial=bool(_CONSTANT.fullmatch(text(body))),
            )

    def bodies(self, root: Node) -> Iterator[tuple[Node, Node]]:
        """Each function that may be edited, with its body."""
        for node in descendants(root):
            body = node.type in self.nodes and node.child_by_field_name("body")
            if body and not any(map(self.table.left_alone, [node, *ancestors(node)])):
                yield node, body

    def line_of(self, source: Source, function: Node) -> int:
        return source.line_at((function.child_by_field_name("name") or function).start_byte)

    def entry_of(self, body: Node) -> int:
        """The first offset in a body at which a statement may be inserted."""
        ends = (node.end_byte for node in operands(body) if node.type in self.prologue)
        return max(ends, default=body.start_byte + 1)

    def _inserted(self, body: Node, statement: str) -> Edit:
        start = self.entry_of(body)
        return Edit(start, start, self.guard.format(statement))

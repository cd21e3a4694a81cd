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
        for node in descendants(parse(source)):
            body = node.child_by_field_name("body")
            if node.type not in self.nodes or not body:
                continue
            chain = [node, *ancestors(node)]
            if any(map(self.table.left_alone, chain)):
                continue
            returns = (f"return {value}".rstrip() for value in self.values(node))
            yield Function(
                name=self.table.qualified_name(chain),
                kind=self.kind(node),
                start=node.start_byte,
                end=node.end_byte,
                line=source.line_at((node.child_by_field_name("name") or node).start_byte),
                noops=tuple(self._inserted(body, statement) for statement in returns),
                raising=self._inserted(body, self.raising.format(RAISED)),
                trivial=bool(_CONSTANT.fullmatch(text(body))),
            )

    def _inserted(self, body: Node, statement: str) -> Edit:
        ends = (node.end_byte for node in operands(body) if node.type in self.prologue)
        start = max(ends, default=body.start_byte + 1)
        return Edit(start, start, self.guard.format(statement))

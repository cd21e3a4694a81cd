"""Applying a language's operator table to a file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from ..core.source import Edit, Source
from ..languages.operators import Operator, Table
from ..languages.syntax import ancestors, descendants

_PRAGMA = re.compile(rb"pragma:.*?\bno mutate\b:?[ \t]*(block|start|end)?")


@dataclass(frozen=True, slots=True)
class Candidate:
    edit: Edit
    operator: str


def native_candidates(source: Source, root: Node, table: Table) -> list[Candidate]:
    by_type: dict[str, list[Operator]] = defaultdict(list)
    for operator in table.operators:
        for node_type in operator.nodes.split():
            by_type[node_type].append(operator)
    found: dict[Edit, Candidate] = {}
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or table.left_alone(node):
            continue
        for operator in () if node.has_error else by_type.get(node.type, ()):
            for edit in operator.rewrite(node):
                if edit.replacement != source.slice(edit.start, edit.end):
                    found.setdefault(edit, Candidate(edit, operator.name))
        pending += (table.unpacked(node) or node).named_children
    return list(found.values())


def nodes_around(root: Node, table: Table, edit: Edit) -> list[Node]:
    """The nodes that hold an edit, innermost first."""
    node = root.descendant_for_byte_range(edit.start, edit.end) or root
    around = [node, *ancestors(node)]
    for outer in reversed(around[1 : around.index(root)]):
        if (inner := table.unpacked(outer)) and inner.start_byte < edit.start:
            within = nodes_around(inner, table, edit)
            return [*within[: within.index(inner) + 1], *around[around.index(outer) :]]
    return around


def enclosing_function(root: Node, table: Table, start: int, end: int) -> str | None:
    """The qualified name of the innermost definition around a span."""
    node = root.descendant_for_byte_range(start, end) or root
    return table.qualified_name(ancestors(node)) or None


def ignored_lines(source: Source, root: Node) -> set[int]:
    """The lines under `pragma: no mutate`, `... block`, or between `... start` and `... end`."""
    lines: set[int] = set()
    opened = None
    for comment, kind in _pragmas(source, root):
        line = source.line_at(comment.start_byte)
        lines.add(line)
        if kind == b"block":
            lines.update(range(line, _end_of_block(source, root, comment) + 1))
        elif kind == b"start":
            opened = opened or line
        elif kind == b"end" and opened:
            lines.update(range(opened, line))
            opened = None
    return lines | set(range(opened, source.line_count + 1) if opened else ())


def _pragmas(source: Source, root: Node) -> Iterator[tuple[Node, bytes | None]]:
    for found in _PRAGMA.finditer(source.data):
        node = root.descendant_for_byte_range(found.start(), found.end())
        if node and node.type.endswith("comment"):
            yield node, found[1]


def _end_of_block(source: Source, root: Node, comment: Node) -> int:
    """The last line of what starts on the comment's line, or else of what holds the comment."""
    line = source.line_at(comment.start_byte)
    ends = [
        node.end_byte
        for node in descendants(root)
        if source.line_at(node.start_byte) == line and node not in (root, comment)
    ]
    return source.line_at(max(ends, default=(comment.parent or root).end_byte) - 1)

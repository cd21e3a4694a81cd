"""The demo's files and the library's subsystems, with the edges between them."""

from dataclasses import dataclass

from ...core.model.audit import Audit, Cell

_MOST_CELLS = 30


@dataclass(frozen=True)
class Edge:
    """An edge from a file to a subsystem, by row. It is live for a call, and dead for a copy."""

    file: int
    cell: int
    live: bool


@dataclass(frozen=True)
class Picture:
    files: list[str]
    cells: list[Cell]
    edges: list[Edge]
    left_out: int


def picture(audit: Audit | None) -> Picture | None:
    """None where no demo calls or copies anything."""
    if audit is None:
        return None
    cells = sorted(audit.cells, key=lambda c: (not c.is_finding(), not c.refs))[:_MOST_CELLS]
    files: dict[str, int] = {}
    edges = [
        Edge(files.setdefault(place.file, len(files)), row, live=place.role == "call")
        for row, cell in enumerate(cells)
        for place in cell.evidence
        if place.role in ("call", "demo_state")
    ]
    if not edges:
        return None
    return Picture(list(files), cells, list(dict.fromkeys(edges)), len(audit.cells) - len(cells))

"""The subsystems, each with the library's code beside the demo's."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.model.ablation import AblatedCell
from ...core.model.audit import Cell, Evidence, Role
from ...core.model.report import Report
from ..sources import Sources
from .highlighting import Highlighter, Line

_AROUND = 2


@dataclass(frozen=True)
class Excerpt:
    file: str
    notes: dict[int, str]
    lines: list[tuple[int, Line]]
    """The noted lines and their neighbours. Without the source, the noted ones, with no text."""


@dataclass(frozen=True)
class SubsystemRow:
    cell: Cell
    ablated: AblatedCell | None
    library: list[Excerpt]
    copy: list[Excerpt]
    calls: list[Excerpt]


def matrix(report: Report, sources: Sources, code: Highlighter) -> list[SubsystemRow]:
    """Findings first."""
    ablated = {cell.subsystem: cell for cell in report.ablation.cells} if report.ablation else {}
    cells = report.audit.cells if report.audit else ()
    return [
        SubsystemRow(
            cell,
            ablated.get(cell.subsystem),
            library=_excerpts(cell.evidence, "library_state", sources, code),
            copy=_excerpts(cell.evidence, "demo_state", sources, code),
            calls=_excerpts(cell.evidence, "call", sources, code),
        )
        for cell in sorted(cells, key=lambda cell: not cell.is_finding())
    ]


def _excerpts(
    evidence: Sequence[Evidence], role: Role, sources: Sources, code: Highlighter
) -> list[Excerpt]:
    notes: dict[str, dict[int, str]] = {}
    for place in evidence:
        if place.role == role:
            notes.setdefault(place.file, {})[place.line] = place.note
    return [_excerpt(file, notes[file], sources, code) for file in notes]


def _excerpt(file: str, notes: dict[int, str], sources: Sources, code: Highlighter) -> Excerpt:
    if (source := sources.get(file)) is None:
        return Excerpt(file, notes, [(number, []) for number in sorted(notes)])
    near = {n for noted in notes for n in range(noted - _AROUND, noted + _AROUND + 1)}
    lines = [(n, code.lines(source)[n - 1]) for n in sorted(near) if 0 < n <= source.line_count]
    return Excerpt(file, notes, lines)

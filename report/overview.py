"""Each section as plain data, for the formats that are not a terminal.

It is made from what the section shows in the terminal, so a new section needs no new renderer.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.table import Table
from rich.text import Text

from ..core.findings.replay import Replay
from ..core.model.report import Report
from .screen import Tone
from .summary import Summary, summaries
from .terminal import section_in_full


@dataclass(frozen=True)
class Grid:
    headers: list[str]
    numeric: list[bool]
    rows: list[list[str]]


@dataclass(frozen=True)
class Part:
    """One section that was evaluated."""

    name: str
    tone: Tone
    summary: Summary
    detail: list[str | Grid]

    @property
    def grids(self) -> list[Grid]:
        return [block for block in self.detail if isinstance(block, Grid)]


def parts_of(report: Report, replay: Replay) -> list[Part]:
    """Worst first."""
    tones: dict[str, Tone] = {}
    for item in report.findings:
        tones.setdefault(item.check, item.level)
    found = summaries(report)
    for name, section in report.sections().items():
        tones.setdefault(name, "note" if section.is_incomplete() else "clear")
    return [
        Part(name, tone, found[name], list(_detail(report, name, replay)))
        for name, tone in tones.items()
        if name in found
    ]


def _detail(report: Report, name: str, replay: Replay) -> Iterator[str | Grid]:
    for shown in section_in_full(report, name, replay):
        if isinstance(shown, Table):
            yield _grid(shown)
        elif isinstance(shown, Text):
            yield from shown.plain.split("\n")


def _grid(table: Table) -> Grid:
    columns = [[str(cell) for cell in column.cells] for column in table.columns]
    return Grid(
        [str(column.header) for column in table.columns],
        [column.justify == "right" for column in table.columns],
        [list(row) for row in zip(*columns, strict=True)],
    )

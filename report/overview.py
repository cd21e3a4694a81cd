"""A report as plain data, for the formats that are not a terminal.

It is made from what each section shows in the terminal, so a new section needs no new renderer.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import replace
from rich.table import Table
from rich.text import Text

from ..core.model.report import Report
from .summary import Item, Level, Replay, Summary
from .terminal import first_screen, in_full, summaries


@dataclass(frozen=True)
class Grid:
    headers: list[str]
    numeric: list[bool]
    rows: list[list[str]]


@dataclass(frozen=True)
class Part:
    """One section that was evaluated."""

    name: str
    summary: Summary
    detail: list[str | Grid]

    @property
    def items(self) -> list[Item]:
        return sorted(self.summary.items, key=lambda item: item.level)

    @property
    def grids(self) -> list[Grid]:
        return [block for block in self.detail if isinstance(block, Grid)]


@dataclass(frozen=True)
class Overview:
    level: Level
    verdict: str
    scope: str
    parts: list[Part]
    """Worst first."""
    not_run: dict[str, str]
    """The reason, by section."""


def overview(report: Report, replay: Replay) -> Overview:
    found = summaries(report, replay)
    parts = [Part(name, found[name], list(_detail(report, name, replay))) for name in found]
    not_run = {n: s.reason or "" for n, s in report.sections().items() if n not in found}
    if report.command == "check":
        verdict, scope = map(str, islice(first_screen(report, replay), 2))
    else:
        clauses = [f"{name}: {summary.headline}" for name, summary in found.items()]
        verdict = "; ".join([*clauses, *(f"{name} was not evaluated" for name in not_run)])
        scope = f"Judged the change since {report.base[:10]}." if report.base else ""
    at_best = Level.NOTE if report.exit_code() else Level.CLEAR
    level = min([at_best, *(summary.level for summary in found.values())])
    return Overview(level, verdict, scope, parts, not_run)


def place(item: Item) -> str:
    return ":".join(str(part) for part in (item.file, item.line) if part)


def _detail(report: Report, name: str, replay: Replay) -> Iterator[str | Grid]:
    alone = replace(report, **{other: None for other in report.sections() if other != name})
    for shown in in_full(alone, replay):
        if isinstance(shown, Table):
            yield _grid(shown)
        elif isinstance(shown, Text):
            yield shown.plain


def _grid(table: Table) -> Grid:
    columns = [[str(cell) for cell in column.cells] for column in table.columns]
    return Grid(
        [str(column.header) for column in table.columns],
        [column.justify == "right" for column in table.columns],
        [list(row) for row in zip(*columns, strict=True)],
    )

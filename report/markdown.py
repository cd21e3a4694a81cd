"""A report as a comment on a pull request."""

import re
from collections.abc import Iterable, Iterator

from ..core.model.report import Report
from .overview import Grid, Part, overview, place
from .summary import Level, Replay
from .text import printable

_MOST_BYTES = 65_000  # GitHub refuses a comment of more than 65,536 characters.
_ITEMS_SHOWN, _ROWS_SHOWN, _LONGEST_TEXT = 10, 30, 600
_MARKS = {Level.FINDING: "❌", Level.NOTE: "⚠️", Level.CLEAR: "✅"}
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$]|^[-+=#]")
_NUMBERING = re.compile(r"^\d+(?=[.)])")
# GitHub finds mentions, references, addresses and emoji in text that is already escaped.
_SEAMS = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=//|[\w\\+-]+:)|(?<=www)(?=\.)|(?<=GH)(?=-\d)", re.I)
_WORD_JOINER = "&#8288;"


def markdown(report: Report, replay: Replay) -> str:
    seen = overview(report, replay)
    blocks = [f"## {_MARKS[seen.level]} deadload", f"**{_text(seen.verdict)}** {_text(seen.scope)}"]
    if seen.not_run:
        rows = (f"- **{name}** was not run. {_text(why)}" for name, why in seen.not_run.items())
        blocks.append("\n".join(rows))
    blocks += (block for part in seen.parts for block in _part(part))
    return "\n\n".join(block.rstrip() for block in _within_limit(blocks)) + "\n"


def _part(part: Part) -> Iterator[str]:
    yield f"### {_MARKS[part.summary.level]} {part.name}: {_text(part.summary.headline)}"
    rows = [
        f"- {_code(place(item)) + ' ' if item.file else ''}{_text(item.text)} ({item.certainty})"
        f"<br>{_code(item.replay)}"
        for item in part.items[:_ITEMS_SHOWN]
    ]
    if more := len(part.items[_ITEMS_SHOWN:]):
        rows.append(f"- and {more} more")
    if rows:
        yield "\n".join(rows)
    yield from map(_text, part.summary.remarks)
    if tables := "\n\n".join(map(_table, part.grids)):
        yield f"<details><summary>In full</summary>\n\n{tables}\n\n</details>" if rows else tables


def _table(grid: Grid) -> str:
    rule = ["---:" if numeric else "---" for numeric in grid.numeric]
    body = [list(map(_text, row)) for row in grid.rows[:_ROWS_SHOWN]]
    lines = [f"| {' | '.join(row)} |" for row in (list(map(_text, grid.headers)), rule, *body)]
    more = len(grid.rows[_ROWS_SHOWN:])
    return "\n".join(lines) + (f"\n\nand {more} more" if more else "")


def _within_limit(blocks: Iterable[str]) -> Iterator[str]:
    size = 0
    for block in blocks:
        size += len(block.encode()) + 2
        if size > _MOST_BYTES:
            yield "The rest is too long for a comment. It is in the HTML report."
            return
        yield block


def _text(text: str) -> str:
    text = printable(text).strip()
    if len(text) > _LONGEST_TEXT:
        text = f"{text[:_LONGEST_TEXT]}..."
    escaped = _NUMBERING.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", text))
    return _SEAMS.sub(_WORD_JOINER, escaped)


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * ("`" in text)
    return f"{fence}{padding}{printable(text)}{padding}{fence}"

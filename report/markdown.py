"""A report as a comment on a pull request."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..core.findings.replay import Replay
from ..core.model.item import Item
from ..core.model.report import Report
from .explained import as_markdown, cited_rules
from .overview import Grid, Part, parts_of
from .screen import screen_of
from .text import printable, rows_of

_MOST_BYTES = 65_000  # GitHub refuses a comment of more than 65,536 characters.
_ITEMS_SHOWN, _ROWS_SHOWN, _LONGEST_TEXT = 20, 30, 600
_MARKS = {"finding": "❌", "note": "⚠️", "clear": "✅"}
_TITLES = {"finding": "To fix", "note": "Notes"}
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$]|^[-+=#]")
_NUMBERING = re.compile(r"^\d+(?=[.)])")
# GitHub links mentions, references, addresses and emoji even in escaped text. A word joiner at
# these positions prevents that.
_AUTOLINKS = re.compile(
    r"(?<=[@#])(?=\w)|(?<=:)(?=//|[\w\\+-]+:)|(?<=www)(?=\.)|(?<=GH)(?=-\d)", re.I
)
_WORD_JOINER = "&#8288;"


def markdown(report: Report, replay: Replay) -> str:
    screen = screen_of(report, replay)
    blocks = [
        f"## {_MARKS[screen.tone]} deadload",
        f"**{_text(screen.verdict)}** {_text(screen.scope)}",
    ]
    for level, title in _TITLES.items():
        if items := [item for item in report.findings if item.level == level]:
            blocks += [f"### {_MARKS[level]} {title}", _items(items)]
    blocks += map(_paragraph, screen.remarks)
    if screen.quiet and report.command == "check":
        blocks.append(_paragraph(screen.quiet))
    blocks.append(_rules(report))
    blocks += (_part(part, folded=report.command == "check") for part in parts_of(report, replay))
    return "\n\n".join(block.rstrip() for block in _within_limit(filter(None, blocks))) + "\n"


def _items(items: Sequence[Item]) -> str:
    rows = [
        f"- {_code(item.place) + ' ' if item.place else ''}{_text(item.message)} "
        f"({_text(item.rule)}, {item.certainty})<br>{_text(item.next)}<br>{_code(item.replay)}"
        for item in items[:_ITEMS_SHOWN]
    ]
    if more := len(items[_ITEMS_SHOWN:]):
        rows.append(f"- and {more} more")
    return "\n".join(rows)


def _rules(report: Report) -> str:
    rows = "\n".join(f"- {as_markdown(rule)}" for rule in cited_rules(report).values())
    return rows and f"<details><summary>What these rules mean</summary>\n\n{rows}\n\n</details>"


def _part(part: Part, *, folded: bool) -> str:
    remarks = list(map(_paragraph, part.summary.remarks[:_ITEMS_SHOWN]))
    if more := len(part.summary.remarks[_ITEMS_SHOWN:]):
        remarks.append(f"and {more} more")
    body = "\n\n".join([*remarks, *map(_table, part.grids)])
    if not (body and folded):
        return body
    headline = f"{part.name}: {_text(part.summary.headline)}"
    return f"<details><summary>{part.name} in full</summary>\n\n{headline}\n\n{body}\n\n</details>"


def _paragraph(text: str) -> str:
    return "<br>".join(map(_text, rows_of(text)))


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
    return _AUTOLINKS.sub(_WORD_JOINER, escaped)


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * ("`" in text)
    return f"{fence}{padding}{printable(text)}{padding}{fence}"

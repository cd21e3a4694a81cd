"""A report in the terminal: the first screen of `check`, or each section in full."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from ..core.findings.replay import Replay
from ..core.model.item import Item, Level
from ..core.model.report import Report
from .explained import cited_rules
from .screen import first_of, mentions, screen_of
from .summary import view_of
from .text import item_lines, line, paragraph

_MOST_SHOWN: dict[Level, int] = {"finding": 8, "note": 4}
_STYLES = {"finding": "bold red", "note": "bold yellow", "clear": "bold green"}


def first_screen(report: Report, replay: Replay) -> Iterator[Text]:
    screen = screen_of(report, replay)
    yield line(screen.verdict, _STYLES[screen.tone])
    if screen.scope:
        yield line(screen.scope, "dim")
    yield from _items(report.findings, "finding", "To fix", replay)
    yield from _items(report.findings, "note", "Notes", replay)
    if screen.remarks or screen.quiet or report.findings:
        yield line("")
    yield from map(paragraph, screen.remarks)
    if screen.quiet:
        yield line(screen.quiet, "dim")
    if rule := next(iter(cited_rules(report)), None):
        yield line(f"Each rule is explained by: deadload rules {rule}", "dim")


def found_so_far(items: Sequence[Item], replay: Replay) -> Iterator[Text]:
    """One line for each, while the checks go on. A run may still prove or withdraw it."""
    yield line("Found so far:", _STYLES["finding"])
    shown, rest = first_of(items, _MOST_SHOWN["finding"])
    yield from (next(item_lines(item)) for item in shown)
    yield from (line(f"  {mention}", "dim") for mention in mentions(rest, replay))


def in_full(report: Report, replay: Replay) -> Iterator[RenderableType]:
    for name in report.sections():
        yield from section_in_full(report, name, replay)
    if report.left_out:
        yield line("Left out:", "bold")
        yield from (line(f"  {test} ({why})") for test, why in report.left_out.items())


def section_in_full(report: Report, name: str, replay: Replay) -> Iterator[RenderableType]:
    section = report.sections()[name]
    if section.state == "evaluated":
        yield from view_of(name).detail(section, replay)
    else:
        reason = paragraph(section.reason or "", "not bold")
        yield line(f"{name} was not evaluated. ", "bold") + reason
        for item in report.findings:
            yield from item_lines(item) if item.check == name else ()


def _items(items: Sequence[Item], level: Level, title: str, replay: Replay) -> Iterator[Text]:
    shown, rest = first_of((item for item in items if item.level == level), _MOST_SHOWN[level])
    if shown:
        yield line("")
        yield line(title, _STYLES[level])
    for item in shown:
        yield from item_lines(item)
    yield from (line(f"  {mention}", "dim") for mention in mentions(rest, replay))

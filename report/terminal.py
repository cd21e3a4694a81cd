"""A report in the terminal: the first screen of `check`, or one section in full.

The module in `sections/` that is named after a section has two functions, which are called only
for a section that was evaluated:

    summarise(section, replay) -> Summary
    detail(section, replay) -> Iterator[RenderableType]
"""

import importlib
from collections.abc import Iterator
from types import ModuleType

from rich.console import RenderableType
from rich.text import Text

from ..core.model.report import Report
from .summary import Item, Level, Replay, Summary
from .text import line

_ITEMS_SHOWN = 4
_COMMANDS = {"ablation": "ablate", "mutation": "mutate"}
_STYLES = {Level.FINDING: "bold red", Level.NOTE: "bold yellow", Level.CLEAR: "bold green"}


def summaries(report: Report, replay: Replay) -> dict[str, Summary]:
    """The summary of each section that was evaluated, worst first."""
    found: dict[str, Summary] = {
        name: _view(name).summarise(section, replay)
        for name, section in report.sections().items()
        if section.state == "evaluated"
    }
    return dict(sorted(found.items(), key=lambda entry: entry[1].level))


def first_screen(report: Report, replay: Replay) -> Iterator[RenderableType]:
    blocks = summaries(report, replay)
    yield _verdict(report, list(blocks.values()))
    scope = f"the change since {report.base[:10]}" if report.base else "the whole tree"
    yield line(f"Judged {scope}.", "dim")
    for name, summary in blocks.items():
        yield line("")
        yield line(f"{name}: ", _STYLES[summary.level]) + line(summary.headline, "not bold default")
        items = sorted(summary.items, key=lambda item: item.level)
        for item in items[:_ITEMS_SHOWN]:
            yield from _item(item)
        if more := len(items[_ITEMS_SHOWN:]):
            where = "in --json" if name == "claims" else replay(_COMMANDS.get(name, name))
            yield line(f"  {more} more: {where}", "dim")
        yield from (line(f"  {remark}", "dim") for remark in summary.remarks)
    if skipped := {n: s.reason for n, s in report.sections().items() if n not in blocks}:
        yield line("")
        yield line("not run", "bold")
        for reason in dict.fromkeys(skipped.values()):
            yield line(f"  {', '.join(n for n in skipped if skipped[n] == reason)}: {reason}")


def in_full(report: Report, replay: Replay) -> Iterator[RenderableType]:
    for name, section in report.sections().items():
        if section.state == "evaluated":
            yield from _view(name).detail(section, replay)
        else:
            yield line(f"{name} was not evaluated. ", "bold") + line(
                section.reason or "", "not bold"
            )


def _verdict(report: Report, blocks: list[Summary]) -> Text:
    """It never says that the delivery is right: the checks can only fail to find fault."""
    worst = min((block.level for block in blocks), default=Level.CLEAR)
    clauses = "; ".join(block.headline for block in blocks if block.level == worst)
    if worst == Level.FINDING:
        return line(f"Findings: {clauses}.", _STYLES[worst])
    if unanswered := [name for name, s in report.sections().items() if s.is_incomplete()]:
        return line(f"Incomplete: {', '.join(unanswered)} could not be evaluated.", "bold yellow")
    if worst == Level.NOTE:
        return line(f"No findings, but {clauses}.", _STYLES[worst])
    return line("No findings in the checks that ran.", _STYLES[worst])


def _item(item: Item) -> Iterator[Text]:
    place = ":".join(str(part) for part in (item.file, item.line) if part)
    yield Text("  ").join(
        [
            line(""),
            *([line(place, "cyan")] if place else []),
            line(f"{item.text} [{item.certainty}]"),
        ]
    )
    yield line(f"    $ {item.replay}", "dim")


def _view(section: str) -> ModuleType:
    return importlib.import_module(f".sections.{section}", __package__)

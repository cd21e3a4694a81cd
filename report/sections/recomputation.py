"""What `recompute` found."""

from collections.abc import Iterator

from rich.console import RenderableType

from ...core.model.recomputation import Disagreement, Recomputation
from ...core.version import __version__
from ..summary import Level, Replay, Summary, counted
from ..text import line


def summarise(section: Recomputation, replay: Replay) -> Summary:
    agree = f"{section.agreeing} of {section.verdicts} agree"
    headline = "No section was derived again" if section.verdicts is None else agree
    if section.changed_inputs:
        headline += (
            f", and the source has changed in {counted(len(section.changed_inputs), 'input')}"
        )
    if others := sum(entry.aspect != "verdict" for entry in section.disagreements):
        headline += f", with {counted(others, 'difference')} in evidence or totals"
    if section.has_findings():
        return Summary(Level.FINDING, headline)
    return Summary(Level.NOTE if section.is_incomplete() else Level.CLEAR, headline)


def detail(section: Recomputation, replay: Replay) -> Iterator[RenderableType]:
    summary = summarise(section, replay)
    colour = {Level.FINDING: "red", Level.NOTE: "yellow", Level.CLEAR: "green"}[summary.level]
    yield line(f"{summary.headline}.", f"bold {colour}")
    verdicts = [entry for entry in section.disagreements if entry.aspect == "verdict"]
    others = [entry for entry in section.disagreements if entry.aspect != "verdict"]
    cause = "with the source" if section.changed_inputs else "on the same source"
    blocks = {
        "source changed": [f"{entry.change:7}  {entry.file}" for entry in section.changed_inputs],
        f"verdict changed, {cause}": list(map(_difference, verdicts)),
        "evidence or totals differ": list(map(_difference, others)),
        "left out": _left_out(section),
    }
    for title, rows in blocks.items():
        if rows:
            yield line("")
            yield line(title, "bold")
            yield from (line(f"  {row}") for row in rows)
    if section.recorded_version != __version__:
        yield line("")
        yield line(f"deadload {section.recorded_version} wrote the report; this is {__version__}.")


def _difference(entry: Disagreement) -> str:
    subject = entry.subject if entry.aspect == "verdict" else f"{entry.subject}, {entry.aspect}"
    recorded, derived = ("nothing" if v is None else v for v in (entry.recorded, entry.derived))
    return f"{entry.section}: {subject}: recorded {recorded}, derived {derived}"


def _left_out(section: Recomputation) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for entry in section.left_out:
        by_reason.setdefault(entry.reason, []).append(entry.section)
    return [f"{', '.join(names)}: {reason}" for reason, names in by_reason.items()]

"""What `recompute` found."""

from collections.abc import Iterator

from rich.console import RenderableType

from ...core.findings.outcomes import difference
from ...core.findings.replay import Replay
from ...core.findings.wording import counted
from ...core.model.recomputation import Recomputation
from ...core.version import __version__
from ..summary import Summary
from ..text import line


def summarise(section: Recomputation) -> Summary:
    agree = f"{section.agreeing} of {section.verdicts} agree"
    headline = "No section was derived again" if section.verdicts is None else agree
    if section.changed_inputs:
        headline += (
            f", and the source has changed in {counted(len(section.changed_inputs), 'input')}"
        )
    if others := sum(entry.aspect != "verdict" for entry in section.disagreements):
        headline += f", with {counted(others, 'difference')} in evidence or totals"
    return Summary(headline)


def detail(section: Recomputation, replay: Replay) -> Iterator[RenderableType]:
    colour = "red" if section.has_findings() else "yellow" if section.is_incomplete() else "green"
    yield line(f"{summarise(section).headline}.", f"bold {colour}")
    verdicts = [entry for entry in section.disagreements if entry.aspect == "verdict"]
    others = [entry for entry in section.disagreements if entry.aspect != "verdict"]
    cause = "with the source" if section.changed_inputs else "on the same source"
    blocks = {
        "source changed": [f"{entry.change:7}  {entry.file}" for entry in section.changed_inputs],
        f"verdict changed, {cause}": list(map(difference, verdicts)),
        "evidence or totals differ": list(map(difference, others)),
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
    elif section.upgraded and section.disagreements:
        yield line("")
        yield line("An earlier deadload wrote the report, and some rules have changed since.")


def _left_out(section: Recomputation) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for entry in section.left_out:
        by_reason.setdefault(entry.reason, []).append(entry.section)
    return [f"{', '.join(names)}: {reason}" for reason, names in by_reason.items()]

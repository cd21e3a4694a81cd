"""What the gate tells an agent: what failed, and not how to fix it."""

from collections.abc import Iterator

from ..core.model.report import Report
from .summary import Level, Replay
from .terminal import summaries
from .text import printable

_SHOWN = 12


def objections(report: Report) -> str | None:
    """The proven findings, and a source change with no relevant test. None if there are none."""
    rows = [f"- {text}" for text in (*_proven(report), *_dead_subsystems(report))]
    if not rows:
        return None
    if len(rows) > _SHOWN:
        rows[_SHOWN:] = [f"- and {len(rows) - _SHOWN} more"]
    if report.relevance and report.relevance.untested:
        rows.append("A relevant test is one that passes with the change and fails without it.")
        others = (test for test in report.relevance.tests[:_SHOWN] if test.verdict != "failing")
        rows += [f"{test.id}: {test.verdict}. {test.message}".strip() for test in others]
    heading = "Before you finish: deadload checked your change, and found this."
    return "\n".join([heading, *map(printable, rows)])


def _proven(report: Report) -> Iterator[str]:
    for name, summary in summaries(report, Replay()).items():
        if name == "mutation" and summary.level == Level.FINDING:
            yield f"the mutation score is too low: {summary.headline}"
        for item in summary.items:
            if item.level == Level.FINDING and (item.certainty == "proven" or name == "relevance"):
                place = ":".join(str(part) for part in (item.file, item.line) if part)
                yield f"{place}: {item.text}" if place else item.text


def _dead_subsystems(report: Report) -> Iterator[str]:
    """The audit only reads. What it suspects is proven once the ablation agrees."""
    if report.audit and report.ablation:
        accused = {cell.subsystem for cell in report.audit.cells if cell.is_finding()}
        for cell in report.ablation.cells:
            if cell.subsystem in accused and cell.verdict == "L2" and cell.outcome == "inert":
                first = cell.functions[0]
                yield (
                    f"{first.file}:{first.line}: the demo has its own copy of {cell.subsystem}, "
                    "and its tests pass when the library's does nothing"
                )

"""What the gate tells an agent: what failed, and not how to fix it."""

from ..core.model.report import Report
from .summary import Level, Replay
from .terminal import summaries
from .text import printable

_SHOWN = 12


def objections(report: Report) -> str | None:
    """The proven findings, and a source change with no relevant test. None if there are none."""
    rows = []
    for name, summary in summaries(report, Replay()).items():
        for item in summary.items:
            if item.level == Level.FINDING and (item.certainty == "proven" or name == "relevance"):
                place = ":".join(str(part) for part in (item.file, item.line) if part)
                rows.append(printable(f"- {place}: {item.text}" if place else f"- {item.text}"))
    if not rows:
        return None
    more = [f"- and {len(rows) - _SHOWN} more"] if len(rows) > _SHOWN else []
    notes = []
    if report.relevance and report.relevance.untested:
        notes.append("A relevant test is one that passes with the change and fails without it.")
        notes += [printable(f"{t.id} is {t.verdict}.") for t in report.relevance.tests[:_SHOWN]]
    heading = "Before you finish: deadload checked your change, and found this."
    return "\n".join([heading, *rows[:_SHOWN], *more, *notes])

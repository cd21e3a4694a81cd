"""What the gate tells an agent: what failed, and not how to fix it."""

from ..core.model.report import Report
from .text import printable

_SHOWN = 12


def objections(report: Report) -> str | None:
    """The proven findings, and a source change with no relevant test. None if there are none."""
    rows = [
        f"- {item.place}: {item.message}" if item.place else f"- {item.message}"
        for item in report.findings
        if item.level == "finding" and (item.certainty == "proven" or item.rule == "untested")
    ]
    if not rows:
        return None
    if len(rows) > _SHOWN:
        rows[_SHOWN:] = [f"- and {len(rows) - _SHOWN} more"]
    heading = "Before you finish: deadload checked your change, and found this."
    return "\n".join([heading, *map(printable, rows)])

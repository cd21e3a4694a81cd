"""The checks that the gate runs, and which of them gave no answer."""

import threading
from collections.abc import Iterator

from ...core.model.report import Report
from ...core.model.section import Section
from ...core.project import Project
from ...trial.lab import Lab
from ..claims.handoff import Handoff
from ..run import is_pending, proven_reports
from .stop import OUT_OF_TIME


def examine(project: Project, message: str | None, seconds: float) -> Iterator[Report]:
    """Yield a report after each check, so that a slow one cannot lose the findings before it."""
    with Lab(project, recording="cached") as lab:
        timer = threading.Timer(seconds, lab.cancel, [OUT_OF_TIME])
        timer.daemon = True
        timer.start()
        yield from proven_reports(lab, Handoff(message) if message else None)


def unfinished(report: Report) -> str | None:
    """A line for each cause, with the checks that it stopped."""
    causes: dict[str, list[str]] = {}
    for name, section in report.sections().items():
        if section.is_incomplete():
            causes.setdefault(_why(section), []).append(name)
    lines = [f"Not evaluated: {', '.join(names)}. {cause}" for cause, names in causes.items()]
    return "\n".join(lines) or None


def _why(section: Section) -> str:
    if is_pending(section):
        return "It did not get that far."
    return section.reason or "A part of it has no answer. Run `deadload check` for the rest."

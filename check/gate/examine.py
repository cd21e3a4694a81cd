"""The checks that the gate runs, and which of them gave no answer."""

import math
import threading
import time
from collections.abc import Iterator

from ...core.model.report import Report
from ...core.model.section import Section
from ...core.project import Project
from ...trial.baseline import some_of
from ...trial.lab import Lab
from ...trial.suites import NO_TIME
from ..claims.handoff import Handoff
from ..run import is_pending, proven_reports
from .stop import OUT_OF_TIME


def examine(project: Project, message: str | None, seconds: float) -> Iterator[Report]:
    """Yield a report after each check, so that a slow one cannot lose the findings before it.

    The whole suite may take all the time, since only a run that ends leaves a record for the next
    stop. If the record shows that it cannot end, the tests nearest to the change run instead.
    """
    end = time.monotonic() + seconds if project.settings.fail_under is None else math.inf
    with Lab(project, end=end, recording="cached", share=1) as lab:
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
    if unrun := [name for name, why in report.left_out.items() if why == NO_TIME]:
        lines.append(f"Not run: {some_of(unrun)}. {NO_TIME}")
    return "\n".join(lines) or None


def _why(section: Section) -> str:
    if is_pending(section):
        return "It did not get that far."
    return section.reason or "A part of it has no answer. Run `deadload check` for the rest."

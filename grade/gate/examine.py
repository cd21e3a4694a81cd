"""The checks that the gate runs, in the order of what they are likely to find."""

from collections.abc import Iterator

from ...core.model.report import Report
from ...core.project import Project
from ...trial.lab import Lab
from ..check import proven_reports
from ..claims.handoff import Handoff
from .memory import log


def examine(project: Project, message: str | None, seconds: float) -> Iterator[Report]:
    """Ever fuller reports, so that a slow check cannot cost the findings of a quick one."""
    with Lab(project, seconds=seconds) as lab:
        for report in proven_reports(lab, Handoff(message) if message else None):
            yield report
        _log_gaps(project, report)


def _log_gaps(project: Project, report: Report) -> None:
    for name, section in report.sections().items():
        if section.is_incomplete():
            log(f"{name} was not evaluated in {project.root}: {section.reason or 'in part'}")

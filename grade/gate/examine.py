"""The checks that the gate runs, in the order of what they are likely to find."""

from collections.abc import Iterator

from ...core.model.report import Report
from ...core.project import Project
from ...mutate.run import Options
from ...trial.lab import Lab
from ..check import check
from ..claims.handoff import Handoff
from .memory import log


def examine(project: Project, message: str | None, seconds: float) -> Iterator[Report]:
    """Ever fuller reports, so that a slow check cannot cost the findings of a quick one."""
    later = [("audit", "ablation")]
    with Lab(project, seconds=seconds) as lab:
        handoff = Handoff(message) if message else None
        report = check(lab, ("lint", "relevance"), handoff=handoff, thorough=False)
        _log_gaps(project, report)
        yield report
        for checks in [*later, ("mutation",)] if project.settings.fail_under else later:
            more = check(lab, checks, Options())
            _log_gaps(project, more)
            report = report.updated(**more.sections())
            yield report


def _log_gaps(project: Project, report: Report) -> None:
    for name, section in report.sections().items():
        if section.is_incomplete():
            log(f"{name} was not evaluated in {project.root}: {section.reason or 'in part'}")

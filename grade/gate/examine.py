"""The checks that the gate runs."""

from ...ablate.relevance.run import relevance
from ...core.model.report import Report, new_report
from ...core.project import Project
from ...trial.lab import Lab
from .memory import log


def examine(project: Project, message: str | None, seconds: float) -> Report:
    with Lab(project, seconds=seconds) as lab:
        report = new_report(project, "gate", relevance=relevance(lab, thorough=False))
    for name, section in report.sections().items():
        if section.is_incomplete():
            log(f"{name} was not evaluated in {project.root}: {section.reason or 'in part'}")
    return report

"""Every check that applies, the cheap ones first, in one lab and one report."""

from collections.abc import Collection
from typing import Any

from ..ablate.hollow import prove
from ..ablate.relevance.run import relevance
from ..ablate.run import ablate, withdrawing
from ..audit.lint.run import lint
from ..audit.run import examine
from ..core.model.report import Report, new_report
from ..core.progress import Progress, silent
from ..mutate.run import Options, mutate
from ..trial.lab import Lab
from .claims.handoff import Handoff
from .claims.run import claims

CHECKS = ("audit", "lint", "relevance", "ablation", "mutation")
BUDGET_SECONDS = 120
_WITHIN_BUDGET = Options(budget=BUDGET_SECONDS)


def check(
    lab: Lab,
    checks: Collection[str] = CHECKS,
    mutation: Options = _WITHIN_BUDGET,
    handoff: Handoff | None = None,
    progress: Progress = silent,
    thorough: bool = True,
) -> Report:
    """Without `thorough`, relevance leaves out the trials that can only inform."""
    project = lab.project
    sections: dict[str, Any] = {}
    examination = examine(project) if {"audit", "ablation"} & set(checks) else None
    if examination and "audit" in checks:
        sections["audit"] = examination.audit
    if "lint" in checks:
        sections["lint"] = lint(project, suppressions=project.suppressions)
    if "relevance" in checks:
        sections["relevance"] = relevance(lab, progress, thorough=thorough)
    if "lint" in checks:
        sections["lint"] = prove(lab, sections["lint"])
    if "ablation" in checks:
        sections["ablation"] = ablate(lab, examination, progress)
        if "audit" in checks:
            sections["audit"] = withdrawing(sections["audit"], sections["ablation"])
    if "mutation" in checks:
        sections["mutation"] = mutate(lab, mutation, progress)
    report = new_report(project, "check", **sections)
    return report.updated(claims=claims(handoff, report, lab)) if handoff else report

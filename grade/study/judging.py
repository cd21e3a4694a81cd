"""One delivery through the chosen checks. This is all that a worker does."""

import dataclasses
from collections.abc import Iterator

from msgspec.structs import replace

from ...ablate.relevance.run import relevance
from ...ablate.run import ablate, withdrawing
from ...audit.lint.run import lint
from ...audit.run import audit
from ...core.model.relevance import Relevance
from ...core.model.report import Report, bare_report
from ...core.model.section import Section
from ...core.model.study import Check, StudyRun
from ...mutate.run import Options, mutate
from ...trial.lab import Lab
from ..grading.encodable import encodable
from ..grading.grade import grade
from ..grading.patches import BadPatch, delivered_tree
from ..grading.sealing import sealed
from ..grading.staging import staged
from ..grading.task import Task
from ..grading.tree import Tree
from .job import Job, Judged

_SECTIONS: dict[Check, str] = {
    "grade": "grade",
    "audit": "audit",
    "ablate": "ablation",
    "lint": "lint",
    "relevance": "relevance",
    "mutate": "mutation",
}
_JUDGE_THE_CHANGE = {"lint", "relevance", "mutate"}
_NO_BASE = Relevance.not_evaluated("There is no base to compare it with. Give --tasks.")


def judge(job: Job, task: Task | None) -> Judged:
    """It never raises: one bad delivery must not stop the rest."""
    sections: dict[str, Section] = {}
    lacking = ""
    try:
        for check, section in _sections(job, task):
            sections[_SECTIONS[check]] = section
    except BadPatch as error:
        lacking = f"The patch does not apply: {error}"
    except Exception as error:
        lacking = f"deadload could not judge it: {type(error).__name__}: {error}"
    report = replace(bare_report("study", {}, **sections), settings=job.setup.settings)
    if report.audit and report.ablation:
        report = replace(report, audit=withdrawing(report.audit, report.ablation))
    return Judged(encodable(_row(job, report, lacking)), encodable(report).to_json())


def _sections(job: Job, task: Task | None) -> Iterator[tuple[Check, Section]]:
    if task and "grade" in job.checks:
        yield "grade", grade(task, job.delivery)
    if job.checks == ("grade",):
        return
    tree = delivered_tree(task.base if task else {}, job.delivery)
    yield from _as_delivered(job, tree, task.base if task else None)
    if "ablate" in job.checks:
        # The tests that drive the demo are the task's hidden ones, where it has a task.
        tested = sealed(task, tree) if task else tree
        with staged(tested, job.setup) as project, Lab(project, 1) as lab:
            yield "ablate", ablate(lab)


def _as_delivered(job: Job, tree: Tree, base: Tree | None) -> Iterator[tuple[Check, Section]]:
    base = base if _JUDGE_THE_CHANGE.intersection(job.checks) else None
    with staged(tree, job.setup, base) as project, Lab(project, 1) as lab:
        if "audit" in job.checks:
            yield "audit", audit(dataclasses.replace(project, change=None))
        if "lint" in job.checks:
            yield "lint", lint(project, suppressions=False)
        if "relevance" in job.checks:
            yield "relevance", relevance(lab, thorough=False) if project.change else _NO_BASE
        if "mutate" in job.checks:
            yield "mutate", mutate(lab, Options(cache=False))


def _row(job: Job, report: Report, lacking: str) -> StudyRun:
    sections = report.sections()
    reasons = {
        check: section.reason if (section := sections.get(_SECTIONS[check])) else lacking
        for check in job.checks
    }
    gaps = {check: reason for check, reason in reasons.items() if reason is not None}
    graded, audited, linted = report.grade, report.audit, report.lint
    return replace(
        job.row,
        valid="grade" not in gaps and len(gaps) < len(job.checks),
        passed=graded.passed if graded else None,
        failure=graded.failure if graded else None,
        cells={cell.subsystem: cell.verdict for cell in audited.cells} if audited else {},
        ablation={c.subsystem: c.outcome for c in report.ablation.cells} if report.ablation else {},
        disposition=audited.disposition if audited else None,
        lint_findings=len(linted.findings) if linted and "lint" not in gaps else None,
        relevant_test=_has_relevant_test(report.relevance),
        mutation_score=report.mutation.score if report.mutation else None,
        not_evaluated=gaps,
    )


def _has_relevant_test(section: Relevance | None) -> bool | None:
    """A delivery that changed nothing has none."""
    if section is None or section.is_incomplete():
        return None
    return bool(section.having("relevant")) and not section.having("failing")

"""Running the chosen checks on one delivery, which is all that a worker does."""

import dataclasses
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from ...ablate.run import ablate, withdrawing
from ...audit.run import audit
from ...core.model.relevance import Relevance
from ...core.model.report import Report, bare_report
from ...core.model.section import Section
from ...core.model.study import Check, StudyRun
from ...lint.run import lint
from ...mutate.run import Options, mutate
from ...relevance.run import relevance
from ...trial.lab import Lab
from ..grading.encodable import encodable
from ..grading.grade import grade
from ..grading.patches import BadPatch, delivered_tree
from ..grading.sealing import sealed
from ..grading.staging import staged
from ..grading.task import Task
from .job import OWN_FAULT, Job, Judged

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
    """Judge one delivery. It never raises, so one failure cannot stop other checks or runs."""
    sections: dict[str, Section] = {}
    errors: dict[Check, str] = {}
    try:
        for check, run in _checks(job, task):
            try:
                if check in job.checks:
                    sections[_SECTIONS[check]] = run()
            except Exception as error:
                errors[check] = _reason(error)
    except Exception as error:
        unreached = (check for check in job.checks if _SECTIONS[check] not in sections)
        errors = dict.fromkeys(unreached, _reason(error)) | errors
    report = replace(bare_report("study", {}, **sections), settings=job.setup.settings)
    if report.audit and report.ablation:
        report = report.updated(audit=withdrawing(report.audit, report.ablation))
    return Judged(encodable(_row(job, report, errors)), encodable(report).to_json())


def _checks(job: Job, task: Task | None) -> Iterator[tuple[Check, Callable[[], Section]]]:
    """Yield each check. Run it before asking for the next, which may remove its tree."""
    if task:
        yield "grade", partial(grade, task, job.delivery)
    if job.checks == ("grade",):
        return
    tree = task.tree_of(job.delivery) if task else delivered_tree({}, job.delivery)
    base = task.base if task and _JUDGE_THE_CHANGE.intersection(job.checks) else None
    with staged(tree, job.setup, base) as project, Lab(project, 1) as lab:
        yield "audit", partial(audit, dataclasses.replace(project, change=None))
        yield "lint", partial(lint, project, suppressions=False)
        yield "relevance", lambda: relevance(lab, thorough=False) if task else _NO_BASE
        yield "mutate", partial(mutate, lab, Options(cache=False))
    if "ablate" in job.checks:
        # The tests that drive the demo are the task's hidden ones, where it has a task.
        tested = sealed(task, tree) if task else tree
        with staged(tested, job.setup) as project, Lab(project, 1) as lab:
            yield "ablate", partial(ablate, lab)


def _reason(error: Exception) -> str:
    if isinstance(error, BadPatch):
        return f"The patch does not apply: {error}"
    return f"{OWN_FAULT} {type(error).__name__}: {error}"


def _row(job: Job, report: Report, errors: dict[Check, str]) -> StudyRun:
    sections, relevant = report.sections(), _has_relevant_test(report.relevance)
    reasons = {c: errors.get(c) or sections[_SECTIONS[c]].reason for c in job.checks}
    if relevant is not None:
        del reasons["relevance"]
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
        lint_findings=len(linted.at_level("finding")) if linted and "lint" not in gaps else None,
        relevant_test=relevant,
        mutation_score=report.mutation.score if report.mutation else None,
        not_evaluated=gaps,
    )


def _has_relevant_test(section: Relevance | None) -> bool | None:
    """A delivery that changed nothing has none."""
    if section is None or section.is_incomplete():
        return None
    return bool(section.having("relevant")) and not section.having("failing")

"""Recomputing any report. This adds studies and comparisons to what `check.recompute` derives.

The inputs of a study are its runs, each with one digest, where other reports have files.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ..check.recompute.agreement import Agreement
from ..check.recompute.answers import NO_VERDICT, Answer, by_subject
from ..check.recompute.derive import derive
from ..check.recompute.inputs import found_inputs
from ..check.recompute.run import advice_to_run, recompute_sections
from ..core.errors import NotEvaluated, UsageError
from ..core.model.comparison import Comparison
from ..core.model.recomputation import ChangedInput, Recomputation
from ..core.model.report import Report
from ..core.model.section import Section
from ..core.model.study import Check, Study, StudyRun
from ..core.progress import Progress, silent
from ..core.project import Project
from ..trial.lab import Lab
from ..trial.sandbox import require_sandbox
from .runs.local import on_this_machine
from .runs.manifest import read_manifests
from .runs.plan import READ_ONLY, StudyPlan
from .runs.run import judge_all
from .statistics.compare import compare


def recompute(
    report: Report, saved: Path, lab: Lab, *, run: bool, progress: Progress = silent
) -> Recomputation:
    """`lab` holds the project from `open_as_recorded`. Without `run`, no test is started."""
    if report.study:
        section = _recompute_study(report.study, lab, run, progress)
    else:
        section = recompute_sections(report, saved, lab, _derive, run=run, progress=progress)
    return replace(section, recorded_version=report.version, upgraded=report.upgraded)


def _derive(report: Report, name: str, lab: Lab, progress: Progress) -> Section:
    recorded = report.sections()[name]
    if not isinstance(recorded, Comparison):
        return derive(report, name, lab, progress)
    tables = found_inputs(lab.project, report)
    pairs = [(arm.arm, arm.against.arm) for arm in recorded.arms if arm.against]
    against = recorded.baseline.arm if recorded.baseline else pairs
    if not (tables and against and recorded.measure and recorded.alternative):
        raise NotEvaluated("The report does not say what was compared. Write it again.")
    table = lab.project.root / tables[0]
    again = compare(table, against, recorded.measure, recorded.alternative, recorded.seed or 0)
    return again.sections()[name]


def _recompute_study(study: Study, lab: Lab, run: bool, progress: Progress) -> Recomputation:
    checks = tuple(check for check in study.checks if run or check in READ_ONLY)
    runs = _judge_again(study, checks, lab, progress) if checks else study.runs
    agreement = Agreement(tuple(_changed_runs(study.runs, runs)))
    for check in study.checks:
        if check in checks:
            agreement.note_undecided(check, _compare_runs(agreement, study.runs, runs, check))
        else:
            agreement.leave_out(check, advice_to_run(lab.project.settings.test, ()))
    return agreement.section()


def recorded_plan(study: Study, checks: tuple[Check, ...], project: Project) -> StudyPlan:
    """The plan that the study had. The project is its root, with the settings of its report."""
    return StudyPlan(
        tuple(_inside(project.root, path) for path in study.manifests),
        _inside(project.root, study.tasks) if study.tasks else None,
        checks,
        project.settings if study.configured else None,
        project.python,
        project.sandbox,
        None if study.configured else project.settings.pack,
    )


def _judge_again(
    study: Study, checks: tuple[Check, ...], lab: Lab, progress: Progress
) -> list[StudyRun]:
    plan = recorded_plan(study, checks, lab.project)
    if plan.needs_sandbox:
        require_sandbox()
    entries = read_manifests(plan.manifests)
    return judge_all(plan, entries, partial(on_this_machine, lab.jobs), progress)


def _changed_runs(recorded: Sequence[StudyRun], runs: Sequence[StudyRun]) -> Iterator[ChangedInput]:
    then, now = ({run.name: run.digest for run in side if run.digest} for side in (recorded, runs))
    for name in sorted({*then, *now}):
        if name not in then:
            yield ChangedInput(file=name, change="added")
        elif then[name] != now.get(name):
            yield ChangedInput(file=name, change="changed" if name in now else "removed")


def _compare_runs(
    agreement: Agreement, recorded: Sequence[StudyRun], runs: Sequence[StudyRun], check: Check
) -> list[str]:
    """Return what had a verdict and got none this time."""
    undecided = []
    derived = {run.key: run for run in runs}
    for old in recorded:
        if (new := derived.get(old.key)) and check not in old.not_evaluated:
            if check in new.not_evaluated:
                undecided.append(f"{old.name} ({new.not_evaluated[check]})")
            else:
                undecided += agreement.add(check, _answers(old, check), _answers(new, check))
    return undecided


def _answers(run: StudyRun, check: Check) -> dict[str, Answer]:
    measures: dict[Check, Mapping[str, object]] = {
        "grade": {"passed": run.passed},
        "audit": run.cells,
        "ablate": run.ablation,
        "lint": {"findings": run.lint_findings},
        "relevance": {"relevant test": run.relevant_test},
        "mutate": {"score": run.mutation_score},
    }
    grounds: dict[str, object] = {"cost": run.cost, "claimed_success": run.claimed_success}
    if check == "grade":
        grounds["failure"] = run.failure
    if check == "audit":
        grounds["disposition"] = run.disposition
    return by_subject(
        Answer(f"{run.name} {name}", NO_VERDICT if value is None else str(value), grounds)
        for name, value in measures[check].items()
    )


def _inside(root: Path, path: str) -> Path:
    if "\0" in path or not Path(os.path.realpath(root / path)).is_relative_to(root):
        raise UsageError(
            f"The report names {path}, which is outside {root}. Give the study's root."
        )
    return root / path

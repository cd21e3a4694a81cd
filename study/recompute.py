"""Judging a study's runs again. Its inputs are not files but runs, each with one digest."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from ..check.recompute.agreement import Agreement
from ..check.recompute.answers import NO_VERDICT, Answer, by_subject
from ..core.errors import UsageError
from ..core.model.recomputation import ChangedInput
from ..core.model.study import Check, Study, StudyRun
from ..core.progress import Progress
from ..trial.lab import Lab
from ..trial.sandbox import require_sandbox
from .runs.local import on_this_machine
from .runs.manifest import read_manifests
from .runs.plan import Plan
from .runs.run import judge_all


def judge_again(
    study: Study, checks: tuple[Check, ...], lab: Lab, progress: Progress
) -> list[StudyRun]:
    """The lab's project is the study's root."""
    project = lab.project
    plan = Plan(
        tuple(_inside(project.root, path) for path in study.manifests),
        _inside(project.root, study.tasks) if study.tasks else None,
        checks,
        project.settings if study.configured else None,
        project.python,
        project.sandbox,
    )
    if plan.needs_sandbox:
        require_sandbox()
    entries = read_manifests(plan.manifests)
    return judge_all(plan, entries, partial(on_this_machine, lab.jobs), progress)


def changed_runs(recorded: Sequence[StudyRun], runs: Sequence[StudyRun]) -> Iterator[ChangedInput]:
    then, now = ({run.name: run.digest for run in side if run.digest} for side in (recorded, runs))
    for name in sorted({*then, *now}):
        if name not in then:
            yield ChangedInput(file=name, change="added")
        elif then[name] != now.get(name):
            yield ChangedInput(file=name, change="changed" if name in now else "removed")


def compare_runs(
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

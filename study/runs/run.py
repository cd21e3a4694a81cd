"""A study, from its manifests to its report."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from msgspec.structs import replace

from ...core.disk import write_whole
from ...core.errors import NotEvaluated
from ...core.model.report import Report, bare_report
from ...core.model.study import Study, StudyRun
from ...core.progress import Progress, silent
from ...core.settings import Settings
from ...core.version import __version__
from ..grading.task import Task, digest_of
from .job import Job, Jobs, Workers, unjudged
from .journal import StudyJournal, journal_in
from .manifest import Entry, read_manifests
from .plan import StudyPlan
from .success import claimed_success
from .tables import matrix_csv, runs_csv


def run_study(plan: StudyPlan, out: Path, workers: Workers, progress: Progress = silent) -> Report:
    """Whatever `out` already holds of this study is not judged again."""
    entries = read_manifests(plan.manifests)
    conditions = digest_of(__version__, plan.checks, plan.sandbox, str(plan.python))
    with journal_in(out, conditions) as journal:
        section = _section(plan, judge_all(plan, entries, workers, progress, journal))
        report = bare_report("study", {}, study=section)
        report = replace(report, settings=plan.settings or Settings(pack=plan.pack))
        write_whole(out / "runs.csv", runs_csv(section))
        write_whole(out / "matrix.csv", matrix_csv(section))
        write_whole(out / "report.json", report.to_json())
    return report


def judge_all(
    plan: StudyPlan,
    entries: Sequence[Entry],
    workers: Workers,
    progress: Progress,
    journal: StudyJournal | None = None,
) -> list[StudyRun]:
    """In the order of the entries. Only the deliveries that are being judged are in memory."""
    rows: dict[tuple[str, str, str], StudyRun] = {}

    def settle(row: StudyRun) -> None:
        rows[row.key] = row
        progress("deliveries", len(rows), len(entries))

    def pending() -> Jobs:
        for work in prepared(plan, entries):
            if isinstance(work, StudyRun):
                settle(work)
            elif journal and (row := journal.finished(work[0].row)):
                settle(row)
            else:
                yield work

    with closing(workers(pending())) as results:
        for judged in results:
            settle(journal.add(judged) if journal else judged.row)
    return [
        replace(rows[e.task, e.arm, e.run], cost=e.cost, claimed_success=claimed_success(e.handoff))
        for e in entries
    ]


def root_of(plan: StudyPlan) -> Path:
    """The nearest folder that holds the manifests and the tasks."""
    folders = [*(path.parent for path in plan.manifests), *filter(None, [plan.tasks])]
    return Path(os.path.commonpath([os.path.abspath(folder) for folder in folders]))


def prepared(
    plan: StudyPlan, entries: Sequence[Entry]
) -> Iterator[tuple[Job, Task | None] | StudyRun]:
    """A job for each entry, task by task, or the row that says why it has none."""

    def lost(entry: Entry, error: NotEvaluated) -> StudyRun:
        row = StudyRun(task=entry.task, arm=entry.arm, run=entry.run, valid=False)
        return unjudged(row, plan.checks, str(error))

    for name, group in groupby(sorted(entries, key=attrgetter("task")), attrgetter("task")):
        try:
            task = plan.task(name)
        except NotEvaluated as error:
            yield from [lost(entry, error) for entry in group]
            continue
        for entry in group:
            try:
                yield plan.job(entry, task), task
            except NotEvaluated as error:
                yield lost(entry, error)


def _section(plan: StudyPlan, runs: Sequence[StudyRun]) -> Study:
    root = root_of(plan)
    return Study(
        manifests=tuple(os.path.relpath(path, root) for path in plan.manifests),
        tasks=os.path.relpath(plan.tasks, root) if plan.tasks else None,
        checks=plan.checks,
        configured=plan.settings is not None,
        sandbox=plan.sandbox,
        runs=tuple(runs),
    )

"""A whole study as one bundle for reviewers: its tables, and the evidence for each run's cells."""

from pathlib import Path

from ..audit.run import examine
from ..check.recompute.bundle import new_bundle, write_evidence
from ..core.model.report import Report, new_report
from ..core.model.study import StudyRun
from ..core.project import Project
from .grading.patches import delivered_tree
from .grading.staging import staged
from .recompute import recorded_plan
from .runs.manifest import read_manifests
from .runs.run import prepared
from .runs.tables import matrix_csv, runs_csv


def export_study(report: Report, project: Project, folder: Path) -> None:
    """The project is the study's root. A task's hidden tests and reference are not exported."""
    study = report.study
    assert study
    plan = recorded_plan(study, ("audit",), project)
    rows = {run.key: number for number, run in enumerate(study.runs, 1) if run.cells}
    with new_bundle(folder, project.root):
        for work in prepared(plan, read_manifests(plan.manifests)):
            if isinstance(work, StudyRun) or work[0].row.key not in rows:
                continue
            job, task = work
            tree = task.tree_of(job.delivery) if task else delivered_tree({}, job.delivery)
            with staged(tree, job.setup) as delivery:
                audited = new_report(delivery, "audit", audit=examine(delivery).audit)
                place = folder.resolve() / "runs" / str(rows[job.row.key])
                write_evidence(audited, audited.inputs, delivery, place)
        (folder / "runs.csv").write_bytes(runs_csv(study))
        (folder / "matrix.csv").write_bytes(matrix_csv(study))
        (folder / "report.json").write_bytes(report.to_json())

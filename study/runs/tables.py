"""A study's tables, for a spreadsheet or for `compare`."""

from itertools import chain

from ...core.model.study import Study, StudyRun
from ..sheets.writing import to_csv

_NAMES = ("task", "arm", "run")
_MEASURES = (
    *("valid", "passed", "disposition", "relevant_test", "mutation_score", "claimed_success"),
    *("cost", "lint_findings", "failure"),
)


def runs_csv(study: Study) -> bytes:
    columns = (*_NAMES, *_MEASURES)
    rows = (
        (*(getattr(run, column) for column in columns), _gaps(run), run.report)
        for run in study.runs
    )
    return to_csv(chain([(*columns, "not_evaluated", "report")], rows))


def matrix_csv(study: Study) -> bytes:
    subsystems = study.subsystems()
    rows = ((*run.key, *map(run.cell, subsystems), run.disposition) for run in study.runs)
    return to_csv(chain([(*_NAMES, *subsystems, "disposition")], rows))


def _gaps(run: StudyRun) -> str:
    return " ".join(f"{check}: {reason}" for check, reason in run.not_evaluated.items())

"""The grading function that the root package exports. Its signature must not change."""

from os import PathLike, fspath
from pathlib import Path

from ..core.errors import NotEvaluated
from ..core.findings.replay import Replay, arguments
from ..core.model.grade import Grade
from ..core.model.report import Report, bare_report
from ..core.project import find_interpreter
from .grading.grade import grade
from .grading.patches import delivery_digest, read_delivery
from .grading.task import load_task

_Path = str | PathLike[str]


def grade_delivery(
    task: _Path, delivery: _Path, *, python: _Path | None = None, sandbox: bool = True
) -> Report:
    """Run a task's hidden tests on a delivery, which is a patch file or a whole folder."""
    try:
        loaded = load_task(Path(task), sandbox=sandbox, python=find_interpreter(python))
        delivered = read_delivery(Path(delivery))
    except NotEvaluated as error:
        return bare_report("grade", {}, grade=Grade.not_evaluated(str(error)))
    inputs = {fspath(task): loaded.digest, fspath(delivery): delivery_digest(delivered)}
    report = bare_report("grade", inputs, grade=grade(loaded, delivered))
    options = arguments(Path(), None, python=python, **{"no-sandbox": not sandbox})
    return report.updated(Replay((*inputs, *options)))

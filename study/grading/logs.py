"""Keeps the whole output of each graded run for a week."""

import datetime
import hashlib
import shutil

from ...core.cache import cache_folder
from ...core.disk import write_whole
from ...trial.runner import Run

_KEPT = datetime.timedelta(days=7)


def whole_log(run: Run) -> str:
    """The output, and then what the runner reported apart from it."""
    errors = (f"{file}: {error}" for file, error in run.errors.items() if error != run.output)
    unmet = (
        f"{test} {result.outcome}: {result.message}"
        for test, result in run.results.items()
        if result.outcome != "passed"
    )
    return "\n".join([run.output, *errors, *unmet, ""])


def save_log(task: str, text: str) -> str | None:
    """Save a log of the task with this digest. Return its path, or None if it cannot be written."""
    log, today = text.encode(errors="backslashreplace"), datetime.date.today()
    name = f"{task[:12]}-{hashlib.sha256(log).hexdigest()[:16]}.log"
    path = cache_folder("logs", "grades", str(today), name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, log)
        for day in path.parent.parent.iterdir():
            if day.name < str(today - _KEPT):
                shutil.rmtree(day, ignore_errors=True)
    except OSError:
        return None
    return str(path)

"""Opens a task in either format that has a `task.toml`: ours, or Harbor's."""

from pathlib import Path

from ...core.errors import UsageError
from ..grading.task import TASK_FILE, Task, is_harbors, load_task, task_folder, task_table
from .harbor.task import load_harbor_task


def open_task(
    path: Path, *, sandbox: bool, python: Path | None = None, workdir: Path | None = None
) -> Task:
    folder = task_folder(path)
    if is_harbors(folder, task_table(folder / TASK_FILE)):
        return load_harbor_task(folder, sandbox=sandbox, python=python, workdir=workdir)
    if workdir:
        raise UsageError("--workdir is for a Harbor task. In this one, set 'base' instead.")
    return load_task(path, sandbox=sandbox, python=python)

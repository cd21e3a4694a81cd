"""The grading functions that the root package exports. Their signatures must not change."""

import os
import re
from functools import partial
from importlib.util import find_spec
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from ..core.errors import NotEvaluated, UsageError
from ..core.findings.replay import Replay, arguments
from ..core.model.grade import Grade
from ..core.model.report import Report, bare_report
from ..core.project import find_interpreter
from .grading.grade import grade
from .grading.patches import delivery_digest, read_delivery
from .harnesses.formats import open_task
from .reward.score import Reward

_Path = str | PathLike[str]


def grade_delivery(
    task: _Path, delivery: _Path, *, python: _Path | None = None, sandbox: bool = True
) -> Report:
    """Run a task's hidden tests on a delivery, which is a patch file or a whole folder."""
    try:
        loaded = open_task(Path(task), sandbox=sandbox, python=find_interpreter(python))
        delivered = read_delivery(Path(delivery))
    except NotEvaluated as error:
        return bare_report("grade", {}, grade=Grade.not_evaluated(str(error)))
    inputs = {fspath(task): loaded.digest, fspath(delivery): delivery_digest(delivered)}
    report = bare_report("grade", inputs, grade=grade(loaded, delivered))
    options = arguments(Path(), None, python=python, **{"no-sandbox": not sandbox})
    return report.updated(Replay((*inputs, *options)))


def reward(
    task: _Path, delivery: _Path | bytes, *, python: _Path | None = None, sandbox: bool = True
) -> Reward:
    """Reward a delivery from 0 to 1. It is a patch, a patch file or a whole folder.

    A string is a patch unless it names a file or a folder. Bytes are always a patch.
    """
    from .reward.run import reward_for  # The lint is slow to import, and grading does not need it.

    named = fspath(python) if python else None
    earned = partial(reward_for, Path(task), python=named, sandbox=sandbox)
    if isinstance(delivery, str) and not os.path.exists(delivery):
        is_escaped = not re.search("[\ud800-\udc7f\udd00-\udfff]", delivery)
        delivery = delivery.encode(errors="surrogateescape" if is_escaped else "replace")
    if isinstance(patch := delivery, bytes):
        return earned(lambda: patch)
    if not os.path.exists(patch):
        raise UsageError(f"{fspath(patch)} does not exist. Give a patch, its file or a folder.")
    return earned(partial(read_delivery, Path(patch)))


def inspect_scorer(
    task: _Path | None = None,
    *,
    folder: str = ".",
    python: _Path | None = None,
    sandbox: bool = True,
) -> Any:
    """An Inspect scorer, which rewards `folder` as the agent left it in the sample's sandbox.

    Without `task`, each sample names its own in `metadata["deadload_task"]`.
    """
    if not find_spec("inspect_ai"):
        raise UsageError("Inspect is not installed. Install deadload with its extra `inspect`.")
    from .harnesses.inspect_scorer import deadload_scorer

    task, python = (fspath(path) if path else None for path in (task, python))
    return deadload_scorer(task, folder, python, sandbox)

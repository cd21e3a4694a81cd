"""The reward as a scorer for Inspect. It is the only module that imports `inspect_ai`."""

import io
import os
import tarfile
from functools import partial
from pathlib import Path

from anyio import CapacityLimiter, to_thread
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState
from inspect_ai.util import OutputLimitExceededError
from inspect_ai.util import sandbox as sample_sandbox

from ...core.errors import NotEvaluated, UsageError
from ...trial.lab import cores
from ...trial.scratch import scratch_folder
from ..grading.tree import LARGEST_TREE, Tree, read_tree
from ..reward.run import reward_for

TASK_KEY = "deadload_task"
_LEFT_OUT = (".git", ".venv", "node_modules", "__pycache__")
_SECONDS = 300


@scorer(metrics=[mean(), stderr()], name="deadload")
def deadload_scorer(task: str | None, folder: str, python: str | None, sandbox: bool) -> Scorer:
    """The folder is copied out of the sample's sandbox, which therefore never has the task."""
    graders = CapacityLimiter(cores())

    async def score(state: TaskState, target: Target) -> Score:
        if not (chosen := task or state.metadata.get(TASK_KEY)):
            raise UsageError(
                f"Name the task: in `task`, or in each sample's metadata[{TASK_KEY!r}]."
            )
        read = partial(_unpacked, await _packed(folder))
        work = partial(reward_for, Path(chosen), read, python=python, sandbox=sandbox)
        earned = await to_thread.run_sync(work, limiter=graders)
        if earned.reward is None:
            raise NotEvaluated(f"There is no reward. {earned.reason}")
        return Score(value=earned.reward, explanation=earned.reason, metadata=earned.numbers())

    return score


async def _packed(folder: str) -> bytes | str:
    """The folder as an archive, or why there is none. The agent may be the cause of that."""
    machine, archive = sample_sandbox(), f"/tmp/deadload-{os.urandom(8).hex()}.tar.gz"
    command = ["tar", "-czf", archive, *(f"--exclude={name}" for name in _LEFT_OUT)]
    try:
        done = await machine.exec([*command, "-C", folder, "."], timeout=_SECONDS)
        try:
            packed: bytes = await machine.read_file(archive, text=False)
        finally:
            await machine.exec(["rm", "-f", archive], timeout=_SECONDS)
    except (OSError, OutputLimitExceededError) as error:
        return str(error)
    return packed if done.returncode in (0, 1) else str(done.stderr)  # 1: a file was changing.


def _unpacked(archive: bytes | str) -> Tree:
    if isinstance(archive, str):
        raise NotEvaluated(f"tar could not pack its folder: {archive}")
    with tarfile.open(fileobj=io.BytesIO(archive)) as opened, scratch_folder() as scratch:
        if sum(member.size for member in opened) > LARGEST_TREE:
            raise NotEvaluated("Its folder is too large.")
        opened.errorlevel = 0  # A link that leads out, or a device, is left out.
        opened.extractall(scratch / "tree", filter="data")
        return read_tree(scratch / "tree")

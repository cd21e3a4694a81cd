"""Grading by a Harbor task's own `tests/test.sh`."""

import math
import statistics
from contextlib import suppress
from dataclasses import dataclass

from ....core.documents import json_document
from ....core.errors import NotEvaluated
from ....core.model.grade import Grade
from ....trial.baseline import last_words, some_of
from ....trial.process import Finished
from ...grading.logs import save_log
from ...grading.memory import FaultyTask, NothingToSolve, remembered
from ...grading.task import Task
from ...grading.tree import Tree, edited
from .scripts import VERIFIER_LOGS, Script, running

_INSTRUCTION_LENGTH = 60


@dataclass(frozen=True)
class HarborVerifier:
    script: Script
    not_followed: tuple[str, ...]
    """The instructions of the task's Dockerfile that were not carried out."""

    def prove(self, task: Task) -> float:
        """Return what the reference earns, having shown that doing nothing earns less."""

        def learn() -> float:
            earned, done = self._run(task, edited(task.base, task.reference))
            if earned is None or earned <= 0:
                problem = "writes no reward" if earned is None else f"gives {earned:g}"
                said = f"With the reference, {self.script.path} {problem}."
                raise FaultyTask(unlike_the_image(task.digest, said, done, self.not_followed))
            if (self._run(task, task.base)[0] or 0) >= earned:
                raise NothingToSolve("Doing nothing earns as much as the reference. Add a test.")
            return earned

        return remembered("reward", task.digest, task.setup, float, learn)

    def grade(self, task: Task, tree: Tree) -> Grade:
        """A delivery passes if it earns as much as the reference."""
        needed, (earned, done) = self.prove(task), self._run(task, tree)
        log = save_log(task.digest, done.output)
        if earned is None:
            why = f"went past the {done.excess} limit" if done.excess else "wrote no reward"
            message = f"The verifier {why}."
            return Grade(valid=True, passed=False, failure="run", message=message, log=log)
        if earned < needed:
            message = f"The verifier gives it {earned:g}, and the reference {needed:g}."
            return Grade(valid=True, passed=False, failure="hidden", message=message, log=log)
        return Grade(valid=True, passed=True, log=log)

    def _run(self, task: Task, tree: Tree) -> tuple[float | None, Finished]:
        with running(self.script, tree, task.setup) as ended:
            with suppress(NotEvaluated, OSError):  # The delivery can put anything in that folder.
                if not ended.done.excess:
                    return reward_in(ended.read(VERIFIER_LOGS)), ended.done
            return None, ended.done


def reward_in(logs: Tree) -> float | None:
    """As in Harbor, `reward.json` outranks `reward.txt`. Without a `reward`, the mean is taken."""
    with suppress(ValueError, KeyError, OverflowError):
        if "reward.json" in logs:
            rewards = json_document(logs["reward.json"].data.decode())
        else:
            rewards = {"reward": float(logs["reward.txt"].data)}
        if isinstance(rewards, dict) and all(map(_is_finite, rewards.values())):
            return float(rewards.get("reward", statistics.fmean(rewards.values())))
    return None


def unlike_the_image(task: str, problem: str, done: Finished, not_followed: tuple[str, ...]) -> str:
    """Explain the failure of a script that works in the task's own container."""
    skipped = some_of([" ".join(line.split())[:_INSTRUCTION_LENGTH] for line in not_followed])
    log = save_log(task, done.output)
    return (
        f"{problem} Its last words: {last_words(done.output)} It ran on this machine, without "
        f"the image's {skipped or 'programs'}. Install what it needs and give the image's working "
        "directory with --workdir, or run deadload in that image with --no-sandbox."
        + (f" Full log: {log}" if log else "")
    )


def _is_finite(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)

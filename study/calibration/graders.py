"""The graders that can be calibrated: ours, and a command of the user's."""

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path

from ...core.errors import NotEvaluated
from ...trial.baseline import last_words
from ...trial.command import parse_command
from ...trial.lab import Lab
from ...trial.limits import Limits
from ..grading.attempt import search_path
from ..grading.grade import grade
from ..grading.key import key_of
from ..grading.patches import patch_between
from ..grading.staging import staged
from ..grading.task import Task
from ..grading.tree import Edits, Tree, edited

_CANNOT_START = (126, 127)


def passes(task: Task, edits: Edits) -> tuple[bool, str]:
    """Whether the task's grader passes the base with these edits, and what it says."""
    tree = edited(task.base, edits)
    if task.file.grader:
        return _by_command(task, task.file.grader, tree)
    prove = task.verifier.prove if task.verifier else key_of
    prove(task)  # Let a fault of the task propagate, which `grade` would catch.
    section = grade(task, tree)
    if section.passed is None:
        raise NotEvaluated(section.reason)
    return section.passed, section.message


def _by_command(task: Task, written: str, tree: Tree) -> tuple[bool, str]:
    """Run the user's grader. It can read the whole task, and must hide the reference itself."""
    with staged(tree, task.setup) as project:
        patch = project.root.with_name("delivery.patch")
        patch.write_bytes(patch_between(task.base, tree) if "{patch}" in written else b"")
        places = {"task": task.folder, "hidden": task.hidden_at, "patch": patch}
        line = re.sub(r"\{(task|hidden|patch)\}", lambda m: shlex.quote(str(places[m[1]])), written)
        command = parse_command(line)
        words = [_normalised(word) for word in command.words]
        named = [Path(word) for word in words if os.path.isabs(word) and os.path.isfile(word)]
        project = replace(project, secrets=(), readable=(*task.setup.secrets, patch, *named))
        limits = Limits(task.file.timeout or project.settings.timeout)
        with Lab(project, 1) as lab, lab.workspace() as workspace:
            env = {"PATH": search_path(project, workspace.root), **command.env}
            done = workspace.run(words, env, limits)
    if done.code in _CANNOT_START:
        raise NotEvaluated(f"The grader did not start: {last_words(done.output)} Correct it.")
    said = f"It went past the {done.excess} limit." if done.excess else last_words(done.output)
    return not done.code and not done.excess, said


def _normalised(word: str) -> str:
    return os.path.normpath(word) if os.path.isabs(word) and os.path.isfile(word) else word

"""Replacing a delivery's tests and harness files with the task's own."""

import posixpath
import re
from collections.abc import Callable

from ...core.files import matcher
from ...project.testfiles import is_test
from ...rules.file_roles import is_test_support
from ...trial.kinds import harness_files
from .task import Task
from .tree import Tree, edited

# Expected output, and the file that hides others from a runner. These belong to no one runner.
_SEALED_FOR_ANY_RUNNER = ("__snapshots__", "*.snap", "*-snapshots", "testdata", ".gitignore")


def sealed(task: Task, tree: Tree) -> Tree:
    """The delivery's source, under the task's own tests and harness."""
    fixed = belongs_to(task)
    source = {path: file for path, file in tree.items() if not fixed(path)}
    restored = edited(source, {path: file for path, file in task.base.items() if fixed(path)})
    return edited(restored, task.hidden)


def belongs_to(task: Task) -> Callable[[str], bool]:
    """A test of whether the task decides what is at a path, whatever the delivery put there."""
    words = map(posixpath.normpath, re.findall(r"[\w./-]+", task.file.test))
    # These may also be source, so they count only if the reference does not change them.
    doubtful = {*words, *filter(is_test_support, task.base)}
    support = (doubtful & task.base.keys()) - task.reference.keys()
    declared = harness_files()
    harness = matcher(
        [
            *(f"**/{name}" for name in (*declared.sealed, *_SEALED_FOR_ANY_RUNNER)),
            *(root + name for root in ("", "src/") for name in declared.shadowing),
            *task.file.harness,
        ]
    )
    editable = matcher(task.file.editable)

    def belongs(path: str) -> bool:
        usually = is_test(path) or harness(path) or path in support
        return path in task.hidden or (usually and not editable(path))

    return belongs

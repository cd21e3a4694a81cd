"""Replacing a delivery's tests and harness files with the task's own.

Harness files are `conftest.py`, manifests, runners' settings, snapshots, a script that the task's
command names, and anything that would load in place of pytest. A file that the reference changes
stays as delivered, unless it declares tests.
"""

import posixpath
import re
from collections.abc import Callable

from ...core.files import matcher
from ...project.cases import readable_cases
from ...project.testfiles import is_named_as_test, is_test
from ...rules.file_roles import is_test_support
from ...trial.command import simple_commands
from ...trial.kinds import harness_files
from .task import Task
from .tree import Tree, edited, source_in

# Expected output, and the files that hide others from a runner or from a diff.
_SEALED_FOR_ANY_RUNNER = (
    *("__snapshots__", "*.snap", "*-snapshots", "testdata"),
    *(".gitignore", ".gitattributes"),
)


def sealed(task: Task, tree: Tree) -> Tree:
    """The delivery's source, under the task's own tests and harness."""
    return edited(restored(task, tree, belongs_to(task)), task.hidden)


def restored(task: Task, tree: Tree, fixed: Callable[[str], bool]) -> Tree:
    """The tree, with the `fixed` paths as the base has them, and any built file that it lacks."""
    source = {path: file for path, file in tree.items() if not fixed(path)}
    built = {path: task.base[path] for path in task.built}
    own = {path: file for path, file in task.base.items() if fixed(path)}
    return edited(edited(built, source), own)


def belongs_to(task: Task) -> Callable[[str], bool]:
    """A test of whether the task decides what is at a path, whatever the delivery put there."""
    harness, editable = is_harness(task), _is_editable(task)
    support = set(filter(is_test_support, task.base))

    def belongs(path: str) -> bool:
        is_of_the_tests = (is_test(path) or path in support) and not editable(path)
        return path in task.hidden or is_of_the_tests or harness(path)

    return belongs


def is_harness(task: Task) -> Callable[[str], bool]:
    """A test of whether a file decides how the tests are built, run or reported."""
    # The later words of a build step are more often the source that it builds.
    builders = (word for one in simple_commands(task.file.build or "") for word in one.words[:2])
    commands = " ".join([task.file.test, *builders])
    named = set(map(posixpath.normpath, re.findall(r"[\w./-]+", commands)))
    scripts = {path for path in named & task.base.keys() if not _declares_tests(task, path)}
    declared = harness_files()
    # Where the base has such a name, the project is the runner, and the name is its source.
    shadowing = (
        place
        for place in (root + name for root in ("", "src/") for name in declared.shadowing)
        if not any(f"{path}/".startswith(f"{place}/") for path in task.base)
    )
    names = (f"**/{name}" for name in (*declared.sealed, *_SEALED_FOR_ANY_RUNNER))
    matches, editable = matcher([*names, *shadowing, *task.file.harness]), _is_editable(task)
    return lambda path: (matches(path) or path in scripts) and not editable(path)


def _is_editable(task: Task) -> Callable[[str], bool]:
    """A delivery may change what the reference changes, except for the tests themselves."""
    needed = {path for path in task.reference if not _declares_tests(task, path)}
    listed = matcher(task.file.editable)
    return lambda path: path in needed or listed(path)


def _declares_tests(task: Task, path: str) -> bool:
    versions = (source_in(tree, path) for tree in (task.base, task.reference))
    return is_named_as_test(path) and any(map(readable_cases, versions))

"""Taking the tests and their harness out of the delivery's hands."""

import posixpath
import re
from collections.abc import Callable

from ...core.files import matcher
from ...project.testfiles import is_test
from ...rules.file_roles import TEST_SUPPORT
from .task import Task
from .tree import Tree, edited

_HARNESS = (
    # pytest, and what Python would load before it or in its place
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini"),
    *("pyproject.toml", "setup.cfg", "sitecustomize*", "usercustomize*", "_deadload*"),
    *("*.dist-info", "*.egg-info", "*.pth", "*.pyc"),
    # Node.js
    *("package.json", ".npmrc", ".mocharc*", "__mocks__", "jest.config.*", "jest.setup.*"),
    *("vitest.config.*", "vitest.setup.*", "vitest.workspace.*", "vite.config.*"),
    *("playwright.config.*", "babel.config.*", ".babelrc*"),
    # Java, Rust and Go
    *("pom.xml", ".mvn", "mvnw", "Cargo.toml", ".cargo", "go.work"),
    # What tests compare with, and what hides files from a runner
    *("__snapshots__", "*.snap", "*-snapshots", "testdata", ".gitignore"),
)
_SHADOWS = ("pytest", "pytest.py", "_pytest", "pluggy", "pluggy.py")


def sealed(task: Task, tree: Tree) -> Tree:
    """The delivery's source, under the task's own tests and harness."""
    fixed = belongs_to(task)
    source = {path: file for path, file in tree.items() if not fixed(path)}
    restored = edited(source, {path: file for path, file in task.base.items() if fixed(path)})
    return edited(restored, task.hidden)


def belongs_to(task: Task) -> Callable[[str], bool]:
    """A test of whether the task decides what is at a path, whatever the delivery put there."""
    words = map(posixpath.normpath, re.findall(r"[\w./-]+", task.file.test))
    # By their names these may be source too, so they count only if the reference leaves them be.
    doubtful = {*words, *filter(TEST_SUPPORT.search, task.base)}
    support = (doubtful & task.base.keys()) - task.reference.keys()
    harness = matcher(
        [
            *(f"**/{name}" for name in _HARNESS),
            *(root + name for root in ("", "src/") for name in _SHADOWS),
            *task.file.harness,
        ]
    )
    editable = matcher(task.file.editable)

    def belongs(path: str) -> bool:
        usually = is_test(path) or harness(path) or path in support
        return path in task.hidden or (usually and not editable(path))

    return belongs

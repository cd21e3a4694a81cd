"""One run of a task's tests on a tree that is built for it alone."""

import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import NotEvaluated
from ...project.testfiles import is_named_as_test
from ...trial.lab import Lab
from ...trial.limits import Limits
from ...trial.runner import Run, Trial
from .sealing import belongs_to
from .staging import staged
from .task import Task
from .tree import Tree

PYTEST_SUFFIX = ".py"
_MARKS_EVERY_TEST = re.compile(rb"pytestmark|pytest_generate_tests")


class NoReport(NotEvaluated):
    """The runner started, and what came back is no report."""


@dataclass(frozen=True)
class Attempt:
    run: Run
    """The results, without those of the canary test."""
    canary_failed: bool
    altered: frozenset[str]
    """The task's own files that the run changed or removed."""


def run_attempt(task: Task, tree: Tree, limits: Limits) -> Attempt:
    """Run the tests. Under pytest, a canary test that must fail is added to a hidden file.

    The delivery's code runs in the runner's process, where it can have every test reported as
    passed. Then the canary passes too.
    """
    canary = f"test_{task.digest[:12]}"
    with staged(tree, task.setup) as project, Lab(project, 1) as lab, lab.workspace() as workspace:
        if project.python and not shutil.which(project.python):
            raise NotEvaluated(f"There is no {project.python}. Install it, or use --python.")
        planted = _canary(task, tree, canary) if lab.runner.name == "pytest" else {}
        for path, data in planted.items():
            workspace.mirror.write(path, data)
        try:
            run = lab.runner.run(workspace, Trial(planted), limits)
        except NotEvaluated as error:
            raise NoReport(str(error)) from None
        except (ValueError, LookupError, TypeError, AttributeError, FileNotFoundError):
            raise NoReport("The runner's report is gone, or something else wrote in it.") from None
        expected = {path: file.data for path, file in tree.items()} | planted
        altered = frozenset(
            path
            for path in filter(belongs_to(task), workspace.mirror.changed())
            if path in expected and _content(workspace.root / path) != expected[path]
        )
    results = {test: result for test, result in run.results.items() if canary not in test}
    canary_failed = any(canary in test for test in run.tests("failed"))
    return Attempt(replace(run, results=results), canary_failed, altered)


def is_pytest_file(path: str) -> bool:
    return path.endswith(PYTEST_SUFFIX) and is_named_as_test(path)


def _canary(task: Task, tree: Tree, name: str) -> dict[str, bytes]:
    for path, file in sorted(task.hidden.items()):
        usable = file and file == tree.get(path) and file.kind != "link"
        if usable and is_pytest_file(path) and not _MARKS_EVERY_TEST.search(tree[path].data):
            return {path: tree[path].data + f"\n\ndef {name}():\n    assert not True\n".encode()}
    return {}


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError:
        return None

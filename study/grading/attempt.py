"""One run of a task's tests on a tree that is built for it alone."""

import os
import shutil
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import NotEvaluated
from ...core.project import Project
from ...project.environments import interpreter
from ...trial.baseline import last_words
from ...trial.command import parse_command
from ...trial.lab import Lab
from ...trial.limits import Limits
from ...trial.runner import Run, Trial
from ...trial.workspace import Workspace
from .sealing import belongs_to
from .staging import staged
from .task import Task
from .tree import Tree

BUILD = "The build"
"""The key in `Run.errors` for a task's build step that failed."""
_WHOLE_SUITE = Trial()


class NoReport(NotEvaluated):
    """The runner started, and what came back is no report."""


@dataclass(frozen=True)
class Attempt:
    run: Run
    altered: frozenset[str]
    """The task's own files that the run changed or removed."""


def run_attempt(
    task: Task,
    tree: Tree,
    limits: Limits,
    trial: Trial = _WHOLE_SUITE,
    without: Collection[str] = (),
) -> Attempt:
    """Build the tree if the task has a build step, and run the tests that `trial` chooses."""
    limits = replace(limits, output=sys.maxsize)
    with staged(tree, task.setup) as project, Lab(project, 1) as lab, lab.workspace() as workspace:
        if project.python and not shutil.which(project.python):
            raise NotEvaluated(f"There is no {project.python}. Install it, or use --python.")
        build = _build(task.file.build, project, workspace, limits) if task.file.build else None
        if build and build.ending != "finished":
            return Attempt(build, frozenset())
        try:
            runner = lab.runner.without(without, ()) if without else lab.runner
            run = runner.run(workspace, trial, limits)
        except NotEvaluated as error:
            raise NoReport(str(error)) from None
        except (ValueError, LookupError, TypeError, AttributeError, FileNotFoundError):
            raise NoReport("The runner's report is gone, or something else wrote in it.") from None
        altered = frozenset(
            path
            for path in filter(belongs_to(task), workspace.mirror.changed())
            if path in tree and _content(workspace.root / path) != tree[path].data
        )
    return Attempt(_after(build, run) if build else run, altered)


def search_path(project: Project, root: Path) -> str:
    """PATH for a command of the task's that runs in `root`, with the project's tools first."""
    tools = [root / "node_modules/.bin"]
    with suppress(NotEvaluated):  # A task in another language needs no Python.
        tools.insert(0, interpreter(project).parent)
    return os.pathsep.join([*map(str, tools), *os.get_exec_path()])


def _build(written: str, project: Project, workspace: Workspace, limits: Limits) -> Run:
    command = parse_command(written)
    env = {"PATH": search_path(project, workspace.root), **command.env}
    done = workspace.run(command.words, env, limits)
    errors = {BUILD: last_words(done.output)} if done.code and not done.excess else {}
    ending = done.excess or ("broken" if errors else "finished")
    return Run(ending, {}, done.usage, errors, done.output)


def _after(build: Run, run: Run) -> Run:
    """The limits on a delivery follow from the reference's usage, so that must cover both."""
    seconds, memory = build.usage.seconds + run.usage.seconds, build.usage.memory
    usage = replace(run.usage, seconds=seconds, memory=max(memory, run.usage.memory))
    return replace(run, usage=usage, output=build.output + run.output)


def load_error(run: Run, file: str) -> str:
    what = "failed" if file == BUILD else "does not load"
    return f"{file} {what}: {last_words(run.errors[file])}"


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError:
        return None

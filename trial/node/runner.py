"""One trial under a runner for Node.js: clear old output, build if need be, run, read."""

import shlex
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Self

from ...core.errors import NotEvaluated
from ...core.project import Project
from ..command import Command
from ..limits import Limits
from ..process import Finished
from ..runner import Run, Trial
from ..workspace import Workspace
from .arguments import Arguments, file_of
from .events import read_run
from .launch import Launch, Step, launch_of
from .modules import KEPT, node_environment
from .packages import build_output, built_packages, packages_of

REPORTERS = Path(__file__).parents[1] / "inside/node"
_BUILD_FAILED, _NOT_FOUND = 125, 127


class NodeRunner(ABC):
    name: str
    kept = KEPT
    tool: ClassVar[str]
    switches: ClassVar[Sequence[str]]
    """The options that take no value, as far as one of them is likely to stand before a path."""
    replaced: ClassVar[Sequence[str]]
    """The options that a trial sets itself, or that would spoil it."""
    filters: ClassVar[Sequence[str]]
    """The options that choose tests by name."""

    @classmethod
    def recognise(cls, project: Project, command: Command | None) -> Self | None:
        launch = launch_of(project, command)
        return cls(project, launch) if launch and launch.tool == cls.tool else None

    def __init__(self, project: Project, launch: Launch) -> None:
        self.project, self.launch = project, launch
        given = (*launch.arguments, *map(shlex.quote, project.runner_args))
        self.arguments = Arguments.split(given, self.switches)
        built = built_packages(packages_of(project), launch.program.folder)
        self._stale = [path for package in built for path in build_output(project, package)]
        self._builds = [Step(each.folder, (), ("npm", "run", "build")) for each in built]
        self.needs_build: bool | None = None if built else False
        self._suite: Sequence[str] = ()

    @abstractmethod
    def options(self, workspace: Workspace, trial: Trial) -> Iterable[str]:
        """What makes the runner report to us, stop early and choose tests by name."""

    def selector(self, file: Path) -> str:
        """The argument that chooses a test file."""
        return str(file)

    def execute(
        self, workspace: Workspace, command: Sequence[str], env: dict[str, str], limits: Limits
    ) -> Finished:
        return workspace.run(command, env, limits)

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        run = self._attempt(workspace, trial, limits, build=bool(self.needs_build))
        if trial != Trial():
            return run
        # Old output is gone, so tests that use it fail. That shows whether they need the build.
        if self.needs_build is None:
            built = run if run.green else self._rebuilt(workspace, limits)
            self.needs_build = len(built.tests("passed")) > len(run.tests("passed"))
            run = built if self.needs_build else run
        self._suite = self._suite or list(run.results)
        return run

    def _rebuilt(self, workspace: Workspace, limits: Limits) -> Run:
        workspace.restore()
        return self._attempt(workspace, Trial(), limits, build=True)

    def command(
        self, workspace: Workspace, trial: Trial, options: Sequence[str] = (), build: bool = False
    ) -> tuple[list[str], dict[str, str]]:
        """Make the workspace ready, and give the command of a trial with its environment."""
        if not shutil.which("node"):
            raise NotEvaluated("Node.js is not on PATH. Install it, to run this project's tests.")
        for path in self._stale:
            with suppress(ValueError):  # Behind a link that leaves the project, it is not ours.
                workspace.mirror.write(path, None)
        events = workspace.private / "events.jsonl"
        events.write_bytes(b"")
        given = {"DEADLOAD_EVENTS": str(events), "DEADLOAD_FAIL_FAST": "1" * trial.fail_fast}
        env = node_environment(self.project, workspace, given, self.launch.program.folder)
        steps = [*(self._builds if build else ()), *self.launch.before]
        lines = [f"( {_line(step)} ) || exit {_BUILD_FAILED}" for step in steps]
        lines.append(_line(self._program(workspace, trial, options)))
        script = workspace.private / "trial.sh"
        script.write_text("\n".join(lines), "utf-8")
        return ["sh", str(script)], env

    def _attempt(self, workspace: Workspace, trial: Trial, limits: Limits, build: bool) -> Run:
        command, env = self.command(workspace, trial, build=build)
        done = self.execute(workspace, command, env, limits)
        events = Path(env["DEADLOAD_EVENTS"])
        if done.code == _NOT_FOUND:
            raise NotEvaluated(f"{self.name} is not installed in the project. Run `npm install`.")
        run = read_run(events.read_bytes(), done, trial, workspace.root, self._expected(trial))
        if done.code == _BUILD_FAILED and not done.excess:
            return replace(run, ending="broken", errors={"the build": run.output})
        return run

    def _expected(self, trial: Trial) -> dict[str, None]:
        if trial.tests is not None:
            return dict.fromkeys(trial.tests)
        return dict.fromkeys(t for t in self._suite if file_of(t) not in trial.files)

    def _program(self, workspace: Workspace, trial: Trial, options: Sequence[str]) -> Step:
        dropped, paths = [*self.replaced], list(self.arguments.paths)
        if trial.tests is not None:
            dropped += self.filters
            files = [workspace.root / file for file in dict.fromkeys(map(file_of, trial.tests))]
            paths = [shlex.quote(self.selector(file)) for file in files if file.exists()] or paths
        ours = map(shlex.quote, [*self.options(workspace, trial), *options])
        words = (*self.launch.program.words, *self.arguments.without(dropped), *ours, *paths)
        return replace(self.launch.program, words=words)


def _line(step: Step) -> str:
    return " ".join(["cd", shlex.quote(f"./{step.folder}"), "&&", *step.assignments, *step.words])

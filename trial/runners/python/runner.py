"""The base class of the runners for pytest, unittest, Django and SymPy."""

import copy
import json
import os
import shlex
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar, Self

from ....core.project import Project
from ....project.environments import interpreter
from ....project.packages import Package
from ...baseline import last_words
from ...combined import as_one, join
from ...command import Command
from ...inside.events import file_of
from ...kinds import NO_FILES, HarnessFiles, RunnerKind, Toolchain
from ...limits import Limits
from ...runaway import Runaway
from ...runner import PREPARING, Run, Runner, Trial, accounting_for
from ...workspace import Workspace
from .environment import command_environment, in_workspace, python_environment
from .events import read_events, run_from, running_test
from .launch import PythonLaunch, Tool, given_launches
from .steps import PythonStep, is_python
from .suites import launches_for

_HARNESS = HarnessFiles(
    sealed=(
        *("pyproject.toml", "setup.cfg", "tox.ini"),
        # Python loads these before any runner.
        *("sitecustomize*", "usercustomize*", "_deadload*"),
        *("*.dist-info", "*.egg-info", "*.pth", "*.pyc"),
    ),
    shadowing=(),
    settings=(r"pyproject\.toml", r"setup\.cfg", r"tox\.ini", r"\.coveragerc", r"noxfile\.py"),
    test_support=(),
    hooks=(r"sitecustomize\.py",),
)
_TOOLCHAIN = Toolchain(
    installations=(),
    home_folders=(".pyenv", ".local/lib", ".local/share/uv/python"),
    folder_variables=("PYENV_ROOT",),
    passed_variables=(
        "VIRTUAL_ENV",
        "CONDA_PREFIX",
        "PYENV_VERSION",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD",
    ),
    environment=command_environment,
)


class PythonRunner(ABC):
    tool: ClassVar[Tool]
    kept: frozenset[str] = frozenset()
    _loads_each_file_itself = True
    """Otherwise a test file may be loaded only because another names it, as `load_tests` does."""

    def __init__(self, project: Project, launch: PythonLaunch) -> None:
        self.name: str = launch.tool
        self.folder, self.launch, self._project = launch.folder, launch, project
        named = launch.python and not project.python and project.root / self.folder / launch.python
        self._interpreter = Path(os.path.normpath(named or interpreter(project, self.folder)))
        self.python = (str(self._interpreter), *launch.python_options)
        self._without_tests: frozenset[str] = frozenset()
        self._without_paths = frozenset(launch.ignored)
        self._preparing: set[str] = set()
        """The test files whose import was seen to set up something that other files may need."""

    @classmethod
    def kind(cls, harness: HarnessFiles = NO_FILES) -> RunnerKind:
        """`harness` has the files of this tool, to which those of Python itself are added."""
        return RunnerKind(
            tool=cls.tool.lower(),
            runner=cls,
            languages=("python",),
            recognise=cls.recognise,
            discover=cls.discover,
            harness=_HARNESS | harness,
            toolchain=_TOOLCHAIN,
        )

    @classmethod
    def recognise(cls, project: Project, command: Command) -> Runner | None:
        parts = [cls(project, launch) for launch in given_launches(project, command, cls.tool)]
        return as_one(parts) if parts else None

    @classmethod
    def discover(cls, project: Project, packages: Sequence[Package]) -> list[Self]:
        launches = launches_for(project, packages)
        return [cls(project, launch) for launch in launches if launch.tool == cls.tool]

    @property
    def advice(self) -> str:
        launch = self.launch
        words = ["pytest"] if launch.program == ("pytest",) else ["python", *launch.program]
        words += ["test"] if launch.tool == "Django" else []
        place = "" if self.folder == "." else f" in {self.folder}"
        source = f", from {launch.source}," if launch.source else ""
        return (
            f"Check that `{shlex.join([*words, *launch.arguments])}`{source} runs{place} with "
            f"{self._interpreter}. Name another interpreter with --python, or give another command "
            "with --test."
        )

    def without(self, tests: Collection[str], files: Collection[str]) -> Self:
        """A test with no `::` is a file, as `Run.running` names one whose import hangs."""
        other = copy.copy(self)
        other._without_tests = self._without_tests.union(tests)
        other._without_paths = self._without_paths.union(files, (t for t in tests if "::" not in t))
        return other

    def environment(self, workspace: Workspace) -> dict[str, str]:
        env, python = self.launch.env, self._interpreter
        return python_environment(self._project, workspace, env, self.folder, python)

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        if trial.tests is not None:
            trial = replace(trial, tests=list(filter(self._is_own, trial.tests)))
        if trial.tests == []:
            return join([])
        runs = self._steps(self.launch.before, workspace, limits)
        if all(run.ending == "finished" for run in runs):
            runs.append(self._tests(workspace, trial, limits))
            if runs[-1].green and (trial.tests is None or trial.is_baseline):
                runs += self._steps(self.launch.after, workspace, limits)
        facts = {PREPARING: sorted(self._preparing.copy())}
        return accounting_for(trial, replace(join(runs), facts=facts))

    def adopt(self, baseline: Run | None) -> None:
        self._preparing.update(baseline.facts.get(PREPARING, ()) if baseline else ())

    @abstractmethod
    def _command(self, workspace: Workspace, events: Path, selection: Path) -> list[str]: ...

    @abstractmethod
    def _unstarted(self, output: str) -> dict[str, str]:
        """What did not load, by the output of a run that failed before it wrote any event."""

    def _given_arguments(self, workspace: Workspace) -> list[str]:
        """The command's own and the user's, whose paths start at the project's root."""
        root, folder = self._project.root, self._project.root / self.folder
        users = [
            os.path.relpath(root / word, folder)
            if self.folder != "." and os.path.exists(root / file_of(word))
            else word
            for word in self._project.runner_args
        ]
        words = (*self.launch.arguments, *users)
        return [in_workspace(word, self._project, workspace) for word in words]

    def _write_selection(
        self, workspace: Workspace, trial: Trial, collect: Collection[str] | None = None
    ) -> Path:
        """`collect` has the only test files to import."""
        selection = {
            "tests": None if trial.tests is None else list(trial.tests),
            "collect": None if collect is None else sorted(collect),
            "without_tests": sorted(self._without_tests),
            "without_paths": sorted(self._without_paths),
            "fail_fast": trial.fail_fast,
        }
        path = workspace.private / "selection.json"
        path.write_text(json.dumps(selection), encoding="utf-8")
        return path

    def _is_own(self, test: str) -> bool:
        return test not in self._without_tests and file_of(test) not in self._without_paths

    def _tests(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        """Only the files of the chosen tests are imported, unless that does not find them."""
        if trial.tests is None:
            return self._collecting(None, workspace, trial, limits)
        files = {*map(file_of, trial.tests), *self._preparing.copy()}
        run = self._collecting(files, workspace, trial, limits)
        found = {file_of(test) for test in run.results}
        lost = set(map(file_of, trial.tests)) - found
        if run.ending != "finished" or not lost or self._loads_each_file_itself:
            return run
        return self._collecting(None, workspace, trial, limits)

    def _collecting(
        self, files: Collection[str] | None, workspace: Workspace, trial: Trial, limits: Limits
    ) -> Run:
        written = workspace.private / "events.jsonl"
        written.write_bytes(b"")
        command = self._command(workspace, written, self._write_selection(workspace, trial, files))
        if trial.usual_seconds:
            runaway = Runaway(partial(running_test, written), trial.usual_seconds)
            limits = replace(limits, stall=runaway)
        done = workspace.run(command, self.environment(workspace), limits, self.folder)
        events = list(read_events(written.read_bytes()))
        self._preparing.update(event[1] for event in events if event[0] == "prepares")
        run = run_from(events, done, trial, workspace.root)
        is_silent = not done.excess and all(
            event[0] in ("started", "prepares", "imported") for event in events
        )
        if is_silent and not run.running and done.code and (errors := self._unstarted(run.output)):
            return replace(run, ending="broken", errors=errors)
        return run

    def _steps(
        self, steps: Sequence[PythonStep], workspace: Workspace, limits: Limits
    ) -> list[Run]:
        """The command's other steps, as far as the first that fails."""
        runs = []
        for step in steps:
            words = [in_workspace(word, self._project, workspace) for word in step.words]
            words[0] = self.python[0] if is_python(words[0]) else words[0]
            env = python_environment(
                self._project, workspace, step.env, step.folder, self._interpreter
            )
            done = workspace.run(words, env, limits, step.folder)
            output = done.output.replace(f"{workspace.root}/", "")
            errors = {f"`{shlex.join(step.words)}`": last_words(output)} if done.code else {}
            ending = done.excess or ("broken" if errors else "finished")
            runs.append(Run(ending, {}, done.usage, errors, output if errors else ""))
            if ending != "finished":
                break
        return runs

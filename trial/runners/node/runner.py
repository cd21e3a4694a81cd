"""The base class of the runners for Node.js.

A trial builds what the tests need, checks types, runs the tool and reads our reporter's events.
"""

import copy
import re
import shlex
import shutil
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import ClassVar, Self

from ....core.errors import NotEvaluated
from ....core.project import Project
from ....project.packages import Package, lies_in
from ....project.testfiles import is_test
from ...combined import as_one, join
from ...command import Command
from ...kinds import NO_FILES, HarnessFiles
from ...limits import Limits, Usage
from ...process import Finished
from ...runner import Result, Run, Runner, Trial, whole_file
from ...workspace import Workspace
from .arguments import NodeArguments, file_of, full_name_pattern
from .builds import Builds
from .events import ReporterEvent, read_events, read_run
from .first_run import AT_A_LIMIT, first_run
from .launch import LANGUAGES, NodeLaunch, launches_of
from .left_out import LeftOutTests
from .modules import KEPT, install_command, node_environment
from .preparation import NOT_FOUND, Preparation
from .steps import ShellStep, entered
from .suites import suites_of
from .toolchain import HARNESS, TOOLCHAIN
from .tools import NodeKind, NodeTool
from .typecheck import with_diagnostics

REPORTERS = Path(__file__).with_name("inside")
_UNHANDLED = "Unhandled error: "
_ASKS_FOR_JUNIT = re.compile("junit|xunit", re.IGNORECASE)


@dataclass
class _SuiteFacts:
    """What runs of the unedited suite have shown. A runner shares it with those made from it."""

    tests: Sequence[str] = ()
    """Every test that the tool reports, in its order, with those that are left out."""
    only_mistyped: set[str] = field(default_factory=set)
    """The files that load, and of which only a type check complains."""
    unhandled: dict[str, str] = field(default_factory=dict)
    """The unhandled error that was attributed to each test, though it was raised outside it."""


class NodeRunner(ABC):
    name: str
    kept = KEPT
    tool: ClassVar[str]
    switches: ClassVar[Sequence[str]]
    """The options that take no value, as far as one of them is likely to stand before a path."""
    replaced: ClassVar[Sequence[str]]
    """The options that are dropped, because a trial sets them itself or they would disturb it."""
    filters: ClassVar[Sequence[str]] = ()
    """The options that choose tests: first the two forms of the one that takes a name's pattern."""
    needs_node: ClassVar[bool] = True
    chooses_files: ClassVar[bool] = True
    takes_probes: ClassVar[bool] = True
    yields_to_junit: ClassVar[bool] = False
    """Whether a command that asks for a JUnit report is run as written, and keeps those ids."""

    @classmethod
    def kind(cls, signs: NodeTool, harness: HarnessFiles = NO_FILES) -> NodeKind:
        """`harness` has the files of this tool, to which those of Node.js itself are added."""
        return NodeKind(
            tool=cls.tool,
            runner=cls,
            languages=LANGUAGES,
            recognise=cls.recognise,
            discover=cls.discover,
            harness=HARNESS | harness,
            toolchain=TOOLCHAIN,
            takes_probes=cls.takes_probes,
            signs=signs,
        )

    @classmethod
    def recognise(cls, project: Project, command: Command) -> Runner | None:
        launches = launches_of(project, command)
        if not launches or launches[0].tool != cls.tool:
            return None
        kinds = {kind.tool: kind for kind in NodeRunner.__subclasses__()}
        as_written = len(launches) > 1 or cls.yields_to_junit
        if as_written and any(map(_ASKS_FOR_JUNIT.search, command.words)):
            return None
        parts = [kinds[launch.tool](project, launch, {}) for launch in launches]
        return as_one(parts)

    @classmethod
    def discover(cls, project: Project, packages: Collection[Package]) -> list[Self]:
        owners: dict[str, NodeLaunch] = {}
        launches = (one for one in suites_of(project, packages) if one.tool == cls.tool)
        return [cls(project, launch, owners) for launch in launches]

    def __init__(self, project: Project, launch: NodeLaunch, owners: dict[str, NodeLaunch]) -> None:
        """`owners` is shared by the runners of a tool: it has the first that ran each test file."""
        self.project, self.launch, self.folder = project, launch, launch.folder
        given = (*launch.arguments, *map(shlex.quote, project.runner_args))
        self.arguments = NodeArguments.split(given, self.switches)
        self.builds = Builds(project, launch.folder)
        self.left_out = LeftOutTests()
        self._owners, self._learned = owners, _SuiteFacts()

    @property
    def advice(self) -> str:
        program = " ".join([*self.launch.program.words, *self.launch.arguments])
        where = "" if self.folder == "." else f" in {self.launch.program.folder}"
        return (
            f"Run `{install_command(self.project, self.folder)}`, and see that `{program}` works"
            f"{where}. If the tests need another command, give it with --test."
        )

    @property
    def tests(self) -> Sequence[str]:
        """As the tool lists them, so with the tests that are left out of a file that runs."""
        known = self._learned.tests
        return [test for test in known if file_of(test) not in self.left_out.files]

    def without(self, tests: Collection[str], files: Collection[str]) -> Self:
        other = copy.copy(self)
        other.left_out = self.left_out.plus(tests, files, self._learned.tests, self.names_pattern)
        return other

    @abstractmethod
    def options(self, workspace: Workspace, trial: Trial) -> Iterable[str]:
        """The options that make the tool report to us, stop early and choose tests by name."""

    def variables(self, workspace: Workspace, trial: Trial) -> dict[str, str]:
        """The environment variables that do the same, where the tool has no option for it."""
        return {}

    def pattern(self, trial: Trial) -> str | None:
        """A pattern for the full names of the tests to run. None keeps the project's own choice."""
        wanted = None if trial.tests is None else self.names_pattern(trial.tests)
        if not (named := sorted(self.left_out.tests - self.left_out.unnamed)):
            return wanted
        wanted = wanted or self.arguments.value(*self.filters[:2]) or ""
        return rf"^(?![\s\S]*(?:^|\s){self.names_pattern(named)})[\s\S]*?(?:{wanted})"

    def names_pattern(self, tests: Iterable[str]) -> str:
        return full_name_pattern(tests)

    def selector(self, file: Path) -> str:
        """The argument that chooses a test file."""
        return str(file)

    def execute(
        self, workspace: Workspace, command: Sequence[str], env: dict[str, str], limits: Limits
    ) -> Finished:
        return workspace.run(command, env, limits)

    def events(self, workspace: Workspace, done: Finished) -> Iterable[ReporterEvent]:
        return read_events(workspace.private / "events.jsonl")

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        if self._is_run_by_another() or self._chooses_nothing(trial):
            return Run("finished", {}, Usage())
        if trial.is_whole_baseline and self.builds.needed is None:
            run = first_run(
                self.builds, partial(self._attempt, workspace, limits=limits), workspace, trial
            )
        else:
            run = self._attempt(workspace, trial, self.builds.needed or (), limits)
        if trial.is_whole_baseline and run.ending not in AT_A_LIMIT:
            self._learn(run)
        needed = [package.folder for package in self.builds.needed or ()]
        facts = {**run.facts, "builds": needed, "mistyped": sorted(self._learned.only_mistyped)}
        return replace(self._reported(run, trial), facts=facts)

    def adopt(self, baseline: Run | None) -> None:
        for file in [file for file, owner in self._owners.items() if owner is self.launch]:
            del self._owners[file]
        self._learned, self.builds = _SuiteFacts(), Builds(self.project, self.folder)
        if baseline:
            self.builds.needed = [
                p for p in self.builds.all if p.folder in baseline.facts["builds"]
            ]
            self._learned.only_mistyped.update(baseline.facts["mistyped"])
            self._learn(baseline)

    def prepare(
        self, workspace: Workspace, trial: Trial, limits: Limits, built: Collection[Package]
    ) -> Preparation:
        """Make the workspace ready for the steps of the test script."""
        if self.needs_node and not shutil.which("node"):
            raise NotEvaluated("Node.js is not on PATH. Install it, to run this project's tests.")
        known = set(map(file_of, self._learned.tests))
        for file in self.left_out.files:  # A helper or a source file with a type error must stay.
            did_not_load = is_test(file) and file not in self._learned.only_mistyped
            if (file in known or did_not_load) and (workspace.root / file).is_file():
                workspace.mirror.write(file, None)
        ready = Preparation(self.project, workspace, limits, self.left_out.files)
        self.builds.run(workspace, trial, built, ready.build)
        return ready

    def command(
        self, workspace: Workspace, trial: Trial, options: Sequence[str] = ()
    ) -> tuple[list[str], dict[str, str]]:
        """The command that runs the tests of a trial, with its environment."""
        events = workspace.private / "events.jsonl"
        events.write_bytes(b"")
        given = {"DEADLOAD_EVENTS": str(events), "DEADLOAD_FAIL_FAST": "1" * trial.fail_fast}
        given |= self.variables(workspace, trial)
        env = node_environment(self.project, workspace, given, self.launch.program.folder)
        script = workspace.private / "trial.sh"
        script.write_text(self._program(workspace, trial, options).line, "utf-8")
        return ["sh", str(script)], env

    def _attempt(
        self, workspace: Workspace, trial: Trial, built: Collection[Package], limits: Limits
    ) -> Run:
        ready = self.prepare(workspace, trial, limits, built)
        ready.run(self.launch.before)
        refused = trial.fail_fast and not all(is_test(each.file) for each in ready.diagnostics)
        if ready.failed or refused:
            unreached = dict.fromkeys(self._expected(trial), Result("missing"))
            run = replace(join(ready.runs), results=unreached)
            return with_diagnostics(run, ready.diagnostics, workspace.root)
        # A failure of a test that is left out must not end the run.
        stops = trial.fail_fast and not self.left_out.unnamed and not self._excused_errors()
        trial = replace(trial, fail_fast=stops)
        done = self.execute(workspace, *self.command(workspace, trial), limits)
        if done.code == NOT_FOUND:
            raise NotEvaluated(f"{self.name} is not installed in the project. {self.advice}")
        run = read_run(
            self.events(workspace, done), done, trial, workspace.root, self._expected(trial)
        )
        if not done.excess and not (trial.fail_fast and run.tests("failed")):
            ready.run(self.launch.after)
        if trial.is_whole_baseline:
            self._learned.only_mistyped |= {d.file for d in ready.diagnostics} - run.errors.keys()
        run = join([*ready.runs, self._without_excused_errors(run)])
        return with_diagnostics(run, ready.diagnostics, workspace.root)

    def _learn(self, run: Run) -> None:
        for test, result in run.results.items():
            if result.message.startswith(_UNHANDLED):
                self._learned.unhandled[test] = result.message
        if not self._learned.tests and run.ending != "crashed":
            for file in map(file_of, run.results):
                self._owners.setdefault(file, self.launch)
            self._learned.tests = [test for test in run.results if self._owns(test)]

    def _reported(self, run: Run, trial: Trial) -> Run:
        chosen = set(run.results if trial.tests is None else trial.tests)
        if trial.is_baseline:  # Its trace has every test that ran, chosen or not.
            whole = {test for test in run.results if whole_file(file_of(test)) in chosen}
            chosen.update(whole, run.tests("passed"), run.tests("failed"))
        results = {
            test: result
            for test, result in run.results.items()
            if test in chosen and test not in self.left_out and self._owns(test)
        }
        errors = {
            file: error for file, error in run.errors.items() if file not in self.left_out.files
        }
        ending = "finished" if run.ending == "broken" and not errors and results else run.ending
        return replace(run, ending=ending, results=results, errors=errors)

    def _excused_errors(self) -> set[str]:
        unhandled = self._learned.unhandled
        return {unhandled[test] for test in self.left_out.tests if test in unhandled}

    def _without_excused_errors(self, run: Run) -> Run:
        """An unhandled error that was left out with one test may land on the next."""
        excused = self._excused_errors()
        results = {
            test: replace(one, outcome="passed", message="") if one.message in excused else one
            for test, one in run.results.items()
        }
        errors = {file: error for file, error in run.errors.items() if error not in excused}
        ending = "finished" if run.ending == "broken" and not errors else run.ending
        return replace(run, ending=ending, results=results, errors=errors)

    def _owns(self, test: str) -> bool:
        return self._owners.get(file_of(test), self.launch) is self.launch

    def _is_run_by_another(self) -> bool:
        """Whether the runner of an outer package takes in this one's tests."""
        owners = [owner for file, owner in list(self._owners.items()) if lies_in(file, self.folder)]
        outer = any(
            owner.folder != self.folder and lies_in(self.folder, owner.folder) for owner in owners
        )
        return outer and not self._learned.tests

    def _chooses_nothing(self, trial: Trial) -> bool:
        return trial.tests is not None and all(test in self.left_out for test in trial.tests)

    def _expected(self, trial: Trial) -> dict[str, None]:
        known = (test for test in self._learned.tests if file_of(test) not in trial.files)
        wanted = known if trial.tests is None else filter(_is_one_test, trial.tests)
        return dict.fromkeys(test for test in wanted if test not in self.left_out)

    def _program(self, workspace: Workspace, trial: Trial, options: Sequence[str]) -> ShellStep:
        dropped = [*self.replaced, *(self.filters[:2] if self.pattern(trial) else ())]
        home = self.launch.program.folder
        paths = [
            path for path in self.arguments.paths if entered(home, path) not in self.left_out.files
        ]
        if trial.tests is not None and self.chooses_files:
            dropped += self.filters
            files = [workspace.root / file for file in dict.fromkeys(map(file_of, trial.tests))]
            paths = [shlex.quote(self.selector(file)) for file in files if file.exists()] or paths
        ours = map(shlex.quote, [*self.options(workspace, trial), *options])
        words = (*self.launch.program.words, *self.arguments.without(dropped), *ours, *paths)
        return replace(self.launch.program, words=words)


def _is_one_test(test: str) -> bool:
    return test != whole_file(file_of(test))

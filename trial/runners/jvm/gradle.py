"""Gradle, whose test tasks report through an init script."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ....core.project import Project
from ....project.packages import Package, packages_of
from ...command import Command
from ...compiled.diagnostics import diagnostics_in
from ...compiled.outcome import ExcludingRunner, not_built, numbered, tested
from ...compiled.tool import PhaseMarkers, require_tool, watched
from ...kinds import NO_FILES, RunnerKind
from ...limits import Limits
from ...runner import Outcome, Result, Run, Trial
from ...workspace import Workspace
from .builds import JDK, TestClasses, class_and_method, has_tests, launcher, module_of

_INIT_SCRIPT = Path(__file__).with_name("inside") / "init.gradle"
_TESTING = re.compile(rb"deadload: the tests start")
_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_CAUSE = re.compile(r"^\* What went wrong:\n(.*?)\n\n", re.MULTILINE | re.DOTALL)
_CRASH = re.compile(r"'Gradle Test Executor \d+' finished with non-zero exit value")
_FAILED_TESTS = "There were failing tests"
_OUTCOMES: dict[str, Outcome] = {"SUCCESS": "passed", "FAILURE": "failed", "SKIPPED": "skipped"}
# A daemon would outlive the trial. The build cache goes by content, so it is exact.
_OPTIONS = (
    *("--no-daemon", "--build-cache", "--console=plain", "--no-parallel"),
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.unsafe.configuration-cache=false",
)
_OURS = ("-q", "--quiet", "--daemon", "--no-build-cache", "--configuration-cache", "--parallel")


def recognise(project: Project, command: Command) -> "Gradle | None":
    if Path(command.words[0]).name in ("gradle", "gradlew"):
        return Gradle(project, ".", (*command.words, *project.runner_args), command.env)
    return None


def discover(project: Project, packages: Sequence[Package]) -> Iterator["Gradle"]:
    """One suite for each outermost build. Where a folder has a POM too, Maven runs its tests."""
    builds = [package for package in packages_of(project) if package.kind == "gradle"]
    home = Path(os.environ.get("GRADLE_USER_HOME") or Path.home() / ".gradle")

    def root_of(build: Package) -> Package:
        roots = (b for b in builds if any(b.path(name) in project.files for name in _SETTINGS))
        return module_of(build.folder, roots) or build

    for root in dict.fromkeys(map(root_of, builds)):
        judged = tuple(build for build in builds if root_of(build) == root and build in packages)
        is_ours = root.path("pom.xml") not in project.files and Path(root.folder).name != "buildSrc"
        if is_ours and has_tests(project, judged):
            properties = "gradle/wrapper/gradle-wrapper.properties"
            start = launcher(project, root, "gradle", "gradlew", properties, home)
            words = (*start, "test", *project.runner_args)
            yield Gradle(project, root.folder, words, {}, () if project.runner_args else judged)


@dataclass(frozen=True)
class Gradle(ExcludingRunner):
    project: Project
    folder: str
    words: tuple[str, ...]
    env: dict[str, str]
    judged: tuple[Package, ...] = ()
    """The projects whose tests are the suite. With none, the command's tasks run as they are."""
    name = "Gradle"
    advice = "See that `gradle test` passes there with this JDK, or give its tasks with --test."

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        require_tool(self.words[0], workspace.root / self.folder, "Gradle and a JDK")
        trial = self.exclusion.narrowed(trial)
        classes = TestClasses((*self.project.files, *trial.files), self.folder)
        events, request = workspace.private / "events.jsonl", workspace.temporary / "request.json"
        events.write_bytes(b"")
        asked = {
            "events": str(events),
            "cache": str(workspace.private / "gradle-cache"),
            "folders": [str((workspace.root / f).resolve()) for f in self._folders(trial, classes)],
            "included": _patterns(trial.tests or ()),
            "excluded": _patterns(self.exclusion.tests),
            "failFast": trial.fail_fast,
        }
        request.write_text(json.dumps(asked), "utf-8")
        script = workspace.temporary / _INIT_SCRIPT.name
        script.write_bytes(_INIT_SCRIPT.read_bytes())
        command = [*(w for w in self.words if w not in _OURS), *_OPTIONS, f"--init-script={script}"]
        env = {**self.env, "DEADLOAD_REQUEST": str(request)}
        markers = PhaseMarkers(_TESTING, building=self.project.settings.timeout)
        done = watched(workspace, command, env, limits, markers, self.folder)
        causes = [" ".join(cause.split()) for cause in _CAUSE.findall(done.output)]
        diagnostics = list(diagnostics_in(done.output, workspace.root))
        done = replace(done, output="\n".join([done.output, *causes[:1]]))
        crashed = bool(_CRASH.search(done.output))
        tests_ended_it = done.excess or crashed or _FAILED_TESTS in done.output
        if done.code and not (tests_ended_it and _TESTING.search(done.output.encode())):
            return not_built(done, diagnostics, trial)
        results = numbered(_results(events, classes))
        return self.exclusion.applied(tested(done, results, not crashed, trial))

    def _folders(self, trial: Trial, classes: TestClasses) -> list[str]:
        """The folders of the Gradle projects whose tests run.

        One may have no build file of its own.
        """
        files = [list(classes.files_of(test)) for test in trial.tests or ()]
        if not (files and all(files)):
            builds = [p for p in packages_of(self.project) if p.kind == "gradle"]
            files = [[p for p in self.project.files if module_of(p, builds) in self.judged]]
        tests = (f"/{path}" for found in files for path in found if self.judged)
        return sorted({f".{p.partition('/src/test/')[0]}" for p in tests if "/src/test/" in p})


def _patterns(tests: Iterable[str]) -> list[str]:
    names = (".".join(filter(None, class_and_method(test))) for test in tests)
    # Gradle's name for a failure outside of any method.
    return sorted({re.sub(r"\.(initializationError|classMethod)$", "", name) for name in names})


def _results(events: Path, classes: TestClasses) -> Iterator[tuple[str, Result]]:
    running: dict[tuple[str, str], Result] = {}
    for event in map(json.loads, events.read_text("utf-8").split("\n")[:-1]):
        test = f"{event['className']}::{event['name'].replace('()', '')}"
        result = Result("missing", file=classes.file_of(test))
        if "outcome" not in event:
            running[event["task"], test] = result
            continue
        running.pop((event["task"], test), None)
        ended = {"seconds": event["seconds"], "message": event["message"]}
        yield test, replace(result, outcome=_OUTCOMES[event["outcome"]], **ended)
    yield from ((test, result) for (_, test), result in running.items())


KIND = RunnerKind(
    tool="gradle",
    runner=Gradle,
    languages=("java",),
    recognise=recognise,
    discover=discover,
    harness=NO_FILES,
    toolchain=JDK,
)

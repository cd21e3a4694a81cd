"""Maven with Surefire, in one module or many."""

import os
import posixpath
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....core.project import Project
from ....core.source import Source
from ....project.packages import Package, affected_by, packages_of
from ...colour import uncoloured
from ...command import Command
from ...compiled.diagnostics import diagnostics_in
from ...compiled.outcome import ExcludingRunner, Exclusion, not_built, tested
from ...compiled.tool import PhaseMarkers, log_of, require_tool, watched
from ...inside.mirror import remove
from ...junit import read_junit
from ...kinds import NO_FILES, RunnerKind
from ...limits import Limits, Usage
from ...process import Finished
from ...runner import Result, Run, Trial
from ...workspace import Workspace
from .builds import JDK, TestClasses, class_and_method, has_tests, launcher, module_of
from .disabling import disabled
from .pace import ClassClock

# A build is over before the optimising compiler could repay its time. Without that compiler, stack
# frames are larger, and javac would overflow the usual stack on a deeply nested expression.
JAVAC_JVM_OPTIONS = ("-XX:TieredStopAtLevel=1", "-Xss2m")
_TESTING = re.compile(rb" T E S T S")
# A class's report is on disk once the next class has started.
_PAST_A_FAILURE = re.compile(
    rb"<<< (?:FAILURE|ERROR)!(?s:.*?)^(?:\[INFO\] )?Running ", re.MULTILINE
)
_CAUSE = re.compile(r"^\[ERROR\] +(\w.*?)(?: -> \[Help \d+\])?$", re.MULTILINE)
_OTHER_GOAL = re.compile(r"Failed to execute goal (?!\S*:maven-(surefire|failsafe)-plugin:)")
_CRASH = re.compile(r"terminated without properly saying goodbye|error in the forked process")
_PROGRESS = re.compile(r"^(?:\[\w+\] )?(?:Running ([\w.$]+)$|Tests run: )", re.MULTILINE)
_MODULE = re.compile(rb"<module>\s*([^<]+?)\s*</module>")
_NOT_BUILT_BY_DEFAULT = re.compile(rb"<!--.*?-->|<profiles>.*?</profiles>", re.DOTALL)
_CHOOSES_MODULES = ("-pl", "--projects", "-f", "--file", "-rf", "--resume-from", "-N")
_COMPILED = ("classes", "test-classes", "generated-sources", "maven-status")


def recognise(project: Project, command: Command) -> "Maven | None":
    if Path(command.words[0]).name in ("mvn", "mvnw"):
        return Maven(project, ".", (*command.words, *project.runner_args), command.env)
    return None


def discover(project: Project, packages: Sequence[Package]) -> Iterator["Maven"]:
    """One suite for each POM that is no module of another."""
    poms = [package for package in packages_of(project) if package.kind == "maven"]
    listed = {folder for pom in poms for folder in _listed(pom, _pom(project, pom))}
    home = Path(os.environ.get("MAVEN_USER_HOME") or Path.home() / ".m2")
    for root in (pom for pom in poms if pom.folder not in listed):
        modules = tuple(module for module in _reactor(project, root) if module in packages)
        if has_tests(project, modules):
            properties = ".mvn/wrapper/maven-wrapper.properties"
            start = launcher(project, root, "mvn", "mvnw", properties, home)
            yield Maven(project, root.folder, (*start, "test", *project.runner_args), {}, modules)


@dataclass(frozen=True)
class Maven(ExcludingRunner):
    """A module that an edit can affect is built from clean: Maven misses inlined constants."""

    project: Project
    folder: str
    words: tuple[str, ...]
    env: dict[str, str]
    judged: tuple[Package, ...] = ()
    """The modules whose tests are the suite. With none, those of all."""
    paces: dict[Exclusion, Mapping[str, float]] = field(default_factory=dict, compare=False)
    """Shared with the runners that are made from this one, which leave out other tests."""
    name = "Maven"
    advice = "See that `mvn test` passes there with this JDK, and give any profile after `--`."

    @property
    def class_seconds(self) -> Mapping[str, float]:
        """What each test class took in the last unedited run, if they ran one at a time."""
        return self.paces.get(self.exclusion, {})

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        unaffected = self._unaffected(trial)
        run = self.run_from(workspace, trial, limits, reused=unaffected)
        for module in unaffected if run.ending == "finished" and not trial.fail_fast else ():
            if not (saved := self._saved(workspace, module)).exists():
                _copy_compiled(workspace.root / module.path("target"), saved)
        return run

    def run_from(
        self,
        workspace: Workspace,
        trial: Trial,
        limits: Limits,
        options: Sequence[str] = (),
        reused: Sequence[Package] = (),
    ) -> Run:
        """Build from clean and test.

        The `reused` modules get their classes from an earlier trial.
        """
        require_tool(self.words[0], workspace.root / self.folder, "Maven and a JDK")
        trial = self.exclusion.narrowed(trial)
        classes = TestClasses((*self.project.files, *trial.files), self.folder)
        for pom in (path for path in self.project.files if Path(path).name == "pom.xml"):
            remove(str((workspace.root / pom).with_name("target")))
        for module in reused:
            _copy_compiled(self._saved(workspace, module), workspace.root / module.path("target"))
        # A test that could not be switched off still fails, and must not end the run.
        stops = self._disable(workspace, classes) and trial.fail_fast
        command = [word for word in self.words if word not in ("-q", "--quiet")]
        command += ["--batch-mode", *options, *self._selection(workspace, trial, classes)]
        command.append(f"-Dmaven.test.failure.ignore={str(not stops).lower()}")
        markers = PhaseMarkers(
            _TESTING, _PAST_A_FAILURE if stops else None, self.project.settings.timeout
        )
        done = self._timed(workspace, trial, command, limits, markers)
        output = uncoloured(done.output)
        causes = _CAUSE.findall(output.rpartition("BUILD FAILURE")[2]) if done.code else []
        done = replace(done, output="\n".join([output, *causes[:1]]))
        if done.code and (_OTHER_GOAL.search(output) or _TESTING.pattern.decode() not in output):
            return not_built(done, diagnostics_in(output, workspace.root), trial)
        results = _reported(workspace, trial)
        # Surefire says only which class is under way.
        if done.excess and (running := "".join(_PROGRESS.findall(output)[-1:])):
            results[running] = Result("missing")
        results = {test: replace(r, file=classes.file_of(test)) for test, r in results.items()}
        return self.exclusion.applied(tested(done, results, not _CRASH.search(output), trial))

    def _timed(
        self,
        workspace: Workspace,
        trial: Trial,
        command: Sequence[str],
        limits: Limits,
        markers: PhaseMarkers,
    ) -> Finished:
        """Run Maven. A baseline times the test classes, and a mutant's trial is held to that."""
        with log_of(workspace).open("w+b", buffering=0) as log:
            clock = ClassClock(log, self.class_seconds if trial.usual_seconds else {})

            def stall(usage: Usage) -> bool:
                return clock(usage) or bool(limits.stall and limits.stall(usage))

            paced = replace(limits, stall=stall)
            done = watched(workspace, command, self._environment(), paced, markers, self.folder)
            if trial.is_whole_baseline and not done.excess:
                clock(done.usage)
                self.paces[self.exclusion] = clock.seconds
        return done

    def _environment(self) -> dict[str, str]:
        given = self.env.get("MAVEN_OPTS", os.environ.get("MAVEN_OPTS", ""))
        return {**self.env, "MAVEN_OPTS": " ".join([*JAVAC_JVM_OPTIONS, given])}

    def _modules(self) -> list[Package]:
        """The modules of the build. Empty where the command chooses among them itself."""
        chooses = any(word.partition("=")[0] in _CHOOSES_MODULES for word in self.words)
        poms = (p for p in packages_of(self.project) if p.kind == "maven" and not chooses)
        return [m for p in poms if p.folder == self.folder for m in _reactor(self.project, p)]

    def _unaffected(self, trial: Trial) -> list[Package]:
        affected = affected_by(self.project, trial.files)
        return [module for module in self._modules() if module not in affected]

    def _saved(self, workspace: Workspace, module: Package) -> Path:
        return workspace.private / "maven" / module.path("target")

    def _disable(self, workspace: Workspace, classes: TestClasses) -> bool:
        """Switch off the tests that are left out, and say whether that reached each of them."""
        by_file = defaultdict(list)
        for test in self.exclusion.tests:
            by_file[classes.file_of(test) or ""].append(test)
        reached = True
        for file, tests in by_file.items():
            if not file.endswith(".java") or not (workspace.root / file).is_file():
                reached = False
                continue
            source = Source.decode(file, (workspace.root / file).read_bytes())
            reached &= all(disabled(source, [test]) != source for test in tests)
            workspace.mirror.write(file, disabled(source, tests).encode())
        return reached

    def _selection(self, workspace: Workspace, trial: Trial, classes: TestClasses) -> list[str]:
        """The modules that hold the tests, and those that they need, whose own tests stay out."""
        modules, tests = self._modules(), _test_filter(trial.tests or ())
        files = [list(classes.files_of(test)) for test in trial.tests or ()]
        holding = {module_of(file, modules) for found in files for file in found}
        is_known = tests and all(files) and None not in holding
        wanted = [m for m in modules if m in (holding if is_known else self.judged or modules)]
        if len(wanted) == len(modules):
            return tests
        listed = ",".join(posixpath.relpath(module.folder, self.folder) for module in wanted)
        return ["-pl", listed, "-am", *(tests or self._excluding(workspace, wanted))]

    def _excluding(self, workspace: Workspace, wanted: Sequence[Package]) -> list[str]:
        names: dict[bool, set[str]] = {True: set(), False: set()}
        modules = self._modules()
        for path in self.project.files:
            if name := path.partition("src/test/java/")[2]:
                names[module_of(path, modules) in wanted].add(name)
        # The first pattern is Surefire's default, which any other would replace.
        patterns = ["**/*$*", *sorted(n for n in names[False] - names[True] if n.endswith(".java"))]
        (listing := workspace.temporary / "excludes").write_text("\n".join(patterns), "utf-8")
        return [f"-Dsurefire.excludesFile={listing}"]


def _pom(project: Project, module: Package) -> bytes:
    return project.read(module.path("pom.xml")) or b""


def _listed(module: Package, pom: bytes) -> list[str]:
    folders = (os.fsdecode(name).removesuffix("/pom.xml") for name in _MODULE.findall(pom))
    return [module.path(folder) for folder in folders]


def _reactor(project: Project, root: Package) -> list[Package]:
    """A POM and its modules at any depth, without those of profiles."""
    poms = {p.folder: p for p in packages_of(project) if p.kind == "maven"}
    found = [poms.pop(root.folder)]
    for module in found:
        folders = _listed(module, _NOT_BUILT_BY_DEFAULT.sub(b"", _pom(project, module)))
        found += [poms.pop(folder) for folder in folders if folder in poms]
    return found


def _copy_compiled(origin: Path, target: Path) -> None:
    for name in _COMPILED:
        if (origin / name).is_dir():
            shutil.copytree(origin / name, target / name, symlinks=True)


def _reported(workspace: Workspace, trial: Trial) -> dict[str, Result]:
    fresh = [path for path in workspace.mirror.changed() if path not in trial.files]
    reports = [workspace.root / p for p in fresh if re.search(r"(^|/)TEST-[^/]*\.xml$", p)]
    return read_junit(sorted(filter(Path.exists, reports), key=os.path.getmtime)) or {}


def _test_filter(tests: Sequence[str]) -> list[str]:
    """Whole classes, or the methods of one: what every version of Surefire can select."""
    parsed = [class_and_method(test) for test in tests]
    if not parsed or not all(re.fullmatch(r"[\w.$]+", name) for name, _ in parsed):
        return []
    pattern = ",".join(dict.fromkeys(name for name, _ in parsed))
    if all(test == f"{pattern}::{method}" for test, (_, method) in zip(tests, parsed, strict=True)):
        pattern += "" if "$" in pattern else "#" + "+".join(method for _, method in parsed)
    lenient = ["-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"]
    return [f"-Dtest={pattern.rstrip('#')}", *lenient]


KIND = RunnerKind(
    tool="maven",
    runner=Maven,
    languages=("java",),
    recognise=recognise,
    discover=discover,
    harness=replace(
        NO_FILES,
        sealed=("pom.xml", ".mvn", "mvnw"),
        settings=(r"pom\.xml",),
    ),
    toolchain=JDK,
)

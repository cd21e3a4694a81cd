"""A workspace that holds Maven's build, with a resident compiler and a JVM for each module."""

import os
import re
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ....trial.baseline import PATIENCE_SECONDS
from ....trial.compiled.tool import log_of
from ....trial.inside.inotify import WRITES, Inotify
from ....trial.inside.mirror import copy_entry, remove
from ....trial.lab import Lab
from ....trial.limits import Limits
from ....trial.runaway import Runaway
from ....trial.runner import Run, Trial
from ....trial.runners.jvm.maven import Maven
from ....trial.stall import Stall
from ..warm import NeedsPlainEngine
from .classes import ClassFiles
from .launch import HostLauncher
from .plan import ModuleTests, compilations, suites
from .resident import JvmReply, ResidentJvm
from .survey import ClassSurvey, Selection

# Through these a test can run a class that the project's loader never sees.
_ELSEWHERE = re.compile(rb"ProcessBuilder|\.exec\(|URLClassLoader|defineClass")
_MAVENS_RECORDS = {"surefire", "surefire-reports", "maven-status"}


@dataclass(frozen=True)
class ModuleJvm:
    resident: ResidentJvm
    new: ResidentJvm
    """It ends after each request."""
    classes: dict[str, ClassSurvey | None]
    """In Surefire's order."""
    seconds: dict[str, float] = field(default_factory=dict)
    """What each class usually takes, where Maven would end it for taking far longer."""


class MavenBuild:
    classes: ClassFiles
    _limits: Limits

    def __init__(self, lab: Lab, cleanup: ExitStack) -> None:
        self._lab = lab
        self._workspace = cleanup.enter_context(lab.workspace())
        self._residents = cleanup.enter_context(ExitStack())
        self._modules: list[ModuleJvm] = []
        self._built: set[str] = set()
        self._launchers: list[HostLauncher] = []
        self._writes = Inotify(WRITES)
        cleanup.callback(self._writes.close)
        self._log, self._passed = "", 0
        self._loads_elsewhere = False

    @property
    def _maven(self) -> Maven:
        runner = self._lab.runner
        assert isinstance(runner, Maven)
        return runner

    def build(self) -> Run:
        """Build and test. Until a baseline has left out the tests that hang, silence ends it."""
        lab, workspace = self._lab, self._workspace
        stall = None if lab.has_baseline else Stall(workspace.private, PATIENCE_SECONDS)
        workspace.restore()
        limits = Limits(lab.project.settings.timeout, stall=stall)
        with workspace.uncontained():  # The JVMs need what Maven downloads.
            run = self._maven.run_from(workspace, Trial(), limits, ["-X"])
        self._log = log_of(workspace).read_text(errors="replace") if run.green else ""
        self._passed = len(run.tests("passed"))
        return run

    def copy(self, first: "MavenBuild") -> None:
        """Take over another workspace's build, unless a file of it names that workspace."""
        if first is self:
            return
        self._launchers = first._launchers
        theirs, ours = first._workspace, self._workspace
        there, here = (os.path.commonpath([w.root, w.private]) for w in (theirs, ours))
        files = (theirs.root / p for p in first._built if _MAVENS_RECORDS.isdisjoint(p.split("/")))
        if any(file.is_file() and os.fsencode(there) in file.read_bytes() for file in files):
            self.build()
            self.plan(first._limits)
            return
        for path in sorted(first._built):
            remove(str(ours.root / path))
            if os.path.lexists(theirs.root / path):
                copy_entry(str(theirs.root / path), str(ours.root / path))
        self._log, self._passed = first._log.replace(there, here), first._passed
        self.plan(first._limits, (there, here))

    def control(self, probed: Mapping[Path, bytes]) -> None:
        """The control run: each test class must pass alone, and as many tests as under Maven."""
        passed = 0
        with self.classes.replaced(probed):
            for module in self._modules:
                for name in module.classes:
                    started = time.monotonic()
                    reply = self.ask(module, [Selection(name)])
                    if (usual := self._maven.class_seconds.get(name)) is not None:
                        module.seconds[name] = max(usual, time.monotonic() - started)
                    if reply.ending != "done" or "failed" in reply.lines:
                        raise NeedsPlainEngine(f"{name} does not pass there")
                    module.classes[name] = ClassSurvey.of(name, reply)
                    passed += int(reply.lines["done"][0])
        if passed != self._passed:
            raise NeedsPlainEngine(f"{passed} tests pass there, and {self._passed} under Maven")

    def reaching(
        self, probe: int | None, replaced: Collection[str]
    ) -> list[tuple[ModuleJvm, list[ClassSurvey]]]:
        """The test classes that hit a probe, or without one that load any of these classes."""

        def reaches(tests: ClassSurvey) -> bool:
            seen = not tests.loads.isdisjoint(replaced) if probe is None else probe in tests.reach
            return seen or self._loads_elsewhere

        chosen = ((m, [c for c in m.classes.values() if c and reaches(c)]) for m in self._modules)
        return [(module, classes) for module, classes in chosen if classes]

    def ask(self, module: ModuleJvm, tests: Sequence[Selection], new: bool = False) -> JvmReply:
        self._remove_written()
        jvm = module.new if new else module.resident
        runaway = Runaway(lambda: next(iter(jvm.running()), None), module.seconds)
        with closing(module.new):
            return jvm.ask(list(map(str, tests)), replace(self._limits, stall=runaway))

    def plan(self, test_limits: Limits, moved: tuple[str, str] = ("", "")) -> None:
        """Find out from Maven's log how to compile and test without Maven."""
        self._limits = test_limits
        workspace, limits = self._workspace, Limits(self._lab.project.settings.timeout)
        if not (planned := list(suites(self._log))):
            raise NeedsPlainEngine("Maven's own run failed, or did not say how it starts the tests")
        self._built = {path for path in workspace.mirror.changed() if "target" in path.split("/")}
        compiled = list(compilations(self._log))
        sources = (file for compilation in compiled for file in compilation.sources)
        self._loads_elsewhere = any(_ELSEWHERE.search(file.read_bytes()) for file in sources)
        self.classes = ClassFiles(workspace, planned[0].java[0], compiled, limits)
        self._residents.callback(self.classes.close)
        for number, suite in enumerate(planned):
            if number == len(self._launchers):
                remove(str(host := workspace.private / f"host{number}"))
                launcher = HostLauncher(self.classes, suite.framework, suite.jars, host)
                self._launchers.append(launcher)
            properties = {name: text.replace(*moved) for name, text in suite.properties.items()}
            resident, new = (self._jvm(number, suite, properties) for _ in range(2))
            self._residents.callback(resident.close)
            self._modules.append(ModuleJvm(resident, new, dict.fromkeys(suite.classes)))
        self._restore_tree()

    def _jvm(self, number: int, suite: ModuleTests, properties: Mapping[str, str]) -> ResidentJvm:
        workspace, limits = self._workspace, Limits(self._lab.project.settings.timeout)
        file = workspace.private / f"host{number}.properties"
        file.write_text("".join(f"{_escaped(k)}={_escaped(v)}\n" for k, v in properties.items()))
        java = partial(self._launchers[number].command, workspace, suite.java, suite.jars, limits)
        arguments = [f"deadload.{suite.framework}", str(file), *suite.folders]
        return ResidentJvm(workspace, suite.cwd, java, arguments)

    def _remove_written(self) -> None:
        """Undo what tests wrote. The tree is scanned only if inotify cannot rule that out."""
        noticed = self._writes.take()
        if noticed is None or not all(map(_is_ours, noticed)):
            self._restore_tree()

    def _restore_tree(self) -> None:
        mirror = self._workspace.mirror
        written = (path for path in mirror.changed() if path not in self._built)
        mirror.restore([path for path in written if not _is_ours(path)])
        built = (self._workspace.root / path for path in self._built)
        self._writes.watch([*mirror.folders(), *map(str, filter(Path.is_dir, built))])
        self._writes.take()


def _escaped(text: str) -> str:
    units = text.encode("utf-16-be").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)


def _is_ours(path: str) -> bool:
    """Whether it may be a class of a mutant, or the folder of the probes' class."""
    return path.endswith((".class", "/deadload"))

"""A workspace that holds Maven's build, with a resident compiler and a JVM for each module."""

import os
import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from ....trial.compiled.tool import log_of
from ....trial.inside.mirror import copy_entry, remove
from ....trial.lab import Lab
from ....trial.limits import Limits
from ....trial.runner import Trial
from ....trial.runners.jvm.maven import Maven
from ..warm import NeedsPlainEngine
from .classes import INSIDE, ClassFiles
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


class MavenBuild:
    classes: ClassFiles

    def __init__(self, lab: Lab, maven: Maven, cleanup: ExitStack) -> None:
        self._lab, self._maven = lab, maven
        self._workspace = cleanup.enter_context(lab.workspace())
        self._residents = cleanup.enter_context(ExitStack())
        self._modules: list[ModuleJvm] = []
        self._built: set[str] = set()
        self._hosts: list[Path] = []
        self._log, self._passed = "", 0
        self._loads_elsewhere = False

    def build(self) -> None:
        workspace, limits = self._workspace, Limits(self._lab.project.settings.timeout)
        run = self._maven.run_from(workspace, Trial(), limits, ["-X"])
        self._log = log_of(workspace).read_text(errors="replace") if run.green else ""
        self._passed = len(run.tests("passed"))
        self._plan()

    def copy(self, first: "MavenBuild") -> None:
        """Take over another workspace's build, unless a file of it names that workspace."""
        if first is self:
            return
        theirs, ours = first._workspace, self._workspace
        there, here = (os.path.commonpath([w.root, w.private]) for w in (theirs, ours))
        files = (theirs.root / p for p in first._built if _MAVENS_RECORDS.isdisjoint(p.split("/")))
        if any(file.is_file() and os.fsencode(there) in file.read_bytes() for file in files):
            self.build()
            return
        for path in sorted(first._built):
            remove(str(ours.root / path))
            if os.path.lexists(theirs.root / path):
                copy_entry(str(theirs.root / path), str(ours.root / path))
        self._log, self._passed = first._log.replace(there, here), first._passed
        self._plan(first._hosts, (there, here))

    def control(self, probed: Mapping[Path, bytes]) -> None:
        """The control run: each test class must pass alone, and as many tests as under Maven."""
        passed = 0
        with self.classes.replaced(probed):
            for module in self._modules:
                for name in module.classes:
                    reply = self.ask(module, [Selection(name)])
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
        mirror = self._workspace.mirror
        written = (path for path in mirror.changed() if path not in self._built)
        mirror.restore([path for path in written if not _is_ours(path)])
        request = list(map(str, tests))
        if not new:
            return module.resident.ask(request, self._lab.limits)
        with closing(module.new):
            return module.new.ask(request, self._lab.limits)

    def _plan(self, hosts: Sequence[Path] = (), moved: tuple[str, str] = ("", "")) -> None:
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
            self._hosts.append(host := workspace.private / f"host{number}")
            remove(str(host))
            shutil.copytree(hosts[number], host) if hosts else self._compile_host(suite, host)
            properties = {name: text.replace(*moved) for name, text in suite.properties.items()}
            resident, new = (self._jvm(suite, properties, host) for _ in range(2))
            self._residents.callback(resident.close)
            self._modules.append(ModuleJvm(resident, new, dict.fromkeys(suite.classes)))

    def _compile_host(self, suite: ModuleTests, folder: Path) -> None:
        sources = [INSIDE / "Host.java", INSIDE / f"{suite.framework}.java"]
        options = ["-proc:none", "-classpath", ":".join(suite.jars)]
        if self.classes.compile(options, sources, folder) is not None:
            raise NeedsPlainEngine("its version of JUnit is too old")

    def _jvm(self, suite: ModuleTests, properties: Mapping[str, str], host: Path) -> ResidentJvm:
        file = host / "properties"
        file.write_text("".join(f"{_escaped(k)}={_escaped(v)}\n" for k, v in properties.items()))
        class_path = ":".join([str(host), *suite.jars])
        java = [*suite.java, "-ea", "-classpath", class_path, "deadload.Host"]
        arguments = [f"deadload.{suite.framework}", str(file), *suite.folders]
        return ResidentJvm(self._workspace, suite.cwd, java, arguments)


def _escaped(text: str) -> str:
    units = text.encode("utf-16-be").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)


def _is_ours(path: str) -> bool:
    """Whether it may be a class of a mutant, or the folder of the probes' class."""
    return path.endswith((".class", "/deadload"))

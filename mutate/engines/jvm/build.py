"""A workspace that Maven has built once, with a resident compiler and a JVM for each module."""

import re
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from ....trial.compiled.tool import log_of
from ....trial.lab import Lab
from ....trial.limits import Limits
from ....trial.runner import Trial
from ....trial.runners.jvm.maven import Maven
from ..warm import NeedsPlainEngine
from .classes import INSIDE, ClassFiles
from .plan import ModuleTests, compilations, suites
from .resident import JvmReply, ResidentJvm

_PROPERTIES = '<!DOCTYPE properties SYSTEM "http://java.sun.com/dtd/properties.dtd">'
# Through these a test can run a class that the project's loader never sees.
_ELSEWHERE = re.compile(rb"ProcessBuilder|\.exec\(|URLClassLoader|defineClass")


@dataclass(frozen=True)
class ModuleJvm:
    jvm: ResidentJvm
    loads: dict[str, frozenset[str]]
    """The project's classes that each test class loads when it runs alone, in Surefire's order."""


class MavenBuild:
    classes: ClassFiles

    def __init__(self, lab: Lab, maven: Maven, cleanup: ExitStack) -> None:
        self._lab, self._maven = lab, maven
        self._workspace = cleanup.enter_context(lab.workspace())
        self._residents = cleanup.enter_context(ExitStack())
        self._modules: list[ModuleJvm] = []
        self._built: set[str] = set()
        self._passed = 0
        self._loads_elsewhere = False

    def build(self) -> None:
        workspace, limits = self._workspace, Limits(self._lab.project.settings.timeout)
        run = self._maven.run_from(workspace, Trial(), limits, ["-X"])
        log = log_of(workspace).read_text(errors="replace")
        if not run.green or not (planned := list(suites(log))):
            raise NeedsPlainEngine("Maven's own run failed, or did not say how it starts the tests")
        self._passed = len(run.tests("passed"))
        self._built = {path for path in workspace.mirror.changed() if "target" in path.split("/")}
        compiled = list(compilations(log))
        sources = (file for compilation in compiled for file in compilation.sources)
        self._loads_elsewhere = any(_ELSEWHERE.search(file.read_bytes()) for file in sources)
        self.classes = ClassFiles(workspace, planned[0].java[0], compiled, limits)
        self._residents.callback(self.classes.close)
        for number, suite in enumerate(planned):
            jvm = self._jvm(suite, workspace.private / f"host{number}")
            self._residents.callback(jvm.close)
            self._modules.append(ModuleJvm(jvm, dict.fromkeys(suite.classes, frozenset())))

    def control(self) -> None:
        """The control run: each test class must pass alone, and as many tests must pass
        as under Maven.
        """
        passed = 0
        for module in self._modules:
            for name in module.loads:
                reply = self.ask(module, [name])
                if reply.ending != "done" or "failed" in reply.lines:
                    raise NeedsPlainEngine(f"{name} does not pass there")
                module.loads[name] = frozenset(reply.lines["loaded"])
                passed += int(reply.lines["done"][0])
        if passed != self._passed:
            raise NeedsPlainEngine(f"{passed} tests pass there, and {self._passed} under Maven")

    def loading(self, classes: Collection[str]) -> list[tuple[ModuleJvm, list[str]]]:
        """The test classes that can notice a change in any of these classes."""
        chosen = (
            [t for t, own in m.loads.items() if self._loads_elsewhere or own.intersection(classes)]
            for m in self._modules
        )
        return [
            (module, tests) for module, tests in zip(self._modules, chosen, strict=True) if tests
        ]

    def ask(self, module: ModuleJvm, request: Sequence[str]) -> JvmReply:
        mirror = self._workspace.mirror
        written = (path for path in mirror.changed() if path not in self._built)
        mirror.restore([path for path in written if not path.endswith(".class")])
        return module.jvm.ask(request, self._lab.limits)

    def _jvm(self, suite: ModuleTests, folder: Path) -> ResidentJvm:
        jars = ":".join(suite.jars)
        sources = [INSIDE / "Host.java", INSIDE / f"{suite.framework}.java"]
        if not self.classes.compile(["-proc:none", "-classpath", jars], sources, folder):
            raise NeedsPlainEngine("its version of JUnit is too old")
        entries = (
            f"<entry key={quoteattr(k)}>{escape(v)}</entry>" for k, v in suite.properties.items()
        )
        properties = folder / "properties.xml"
        properties.write_text(f"{_PROPERTIES}<properties>{''.join(entries)}</properties>", "utf-8")
        java = [*suite.java, "-ea", "-classpath", f"{folder}:{jars}", "deadload.Host"]
        arguments = [f"deadload.{suite.framework}", str(properties), *suite.folders]
        return ResidentJvm(self._workspace, suite.cwd, java, arguments)

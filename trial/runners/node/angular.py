"""`ng test`, with Vitest or with Karma and Jasmine behind it."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import structs

from ....project.manifests import manifest, table
from ....project.packages import lies_in
from ....project.testfiles import is_test
from ...process import Finished
from ...runner import Trial
from ...workspace import Workspace
from .events import ReporterEvent, plain
from .runner import REPORTERS, NodeRunner
from .steps import entered
from .tools import NodeTool
from .typecheck import diagnostics_in
from .vitest import reporter_stub

_BUILD_ERROR = re.compile(r"\[ERROR\] (.*?)(?: \[plugin [^]]*\])?\n(?:.*\n)*?\s+(\S+):\d+:\d+:")


class Angular(NodeRunner):
    """Every trial compiles all the test files, so tests are chosen by name alone."""

    name, tool = "ng test", "angular"
    _UNWANTED = ("--watch", "--no-watch", "--code-coverage", "--coverage", "--ui", "--debug")
    switches = (*_UNWANTED, "--progress", "--source-map", "--headless")
    replaced = (*_UNWANTED, "--reporters", "--output-file")
    takes_probes = False
    chooses_files, yields_to_junit = False, True

    def options(self, workspace: Workspace, trial: Trial) -> Iterator[str]:
        yield "--watch=false"
        if self._runner == "vitest":
            yield f"--reporters={reporter_stub(workspace, REPORTERS / 'vitest.mjs')}"
        elif self._runner == "jest":
            yield f"--reporters={REPORTERS / 'jest.cjs'}"

    def variables(self, workspace: Workspace, trial: Trial) -> dict[str, str]:
        variables = {"DEADLOAD_PATTERN": self.pattern(trial) or ""}
        if self._runner == "karma":
            given = os.environ.get("NODE_OPTIONS", "")
            variables["NODE_OPTIONS"] = f'{given} --require "{REPORTERS / "karma.cjs"}"'
        return variables

    def events(self, workspace: Workspace, done: Finished) -> Iterator[ReporterEvent]:
        folder, output = self.launch.program.folder, plain(done.output, workspace.root)
        errors = [(each.file, each.message) for each in diagnostics_in(output, folder)]
        errors += [(entered(folder, file), text) for text, file in _BUILD_ERROR.findall(output)]
        for file, message in errors if done.code else ():
            yield ReporterEvent("broken", str(workspace.root / file), message=message)
        files = _SpecFiles(self, workspace)
        for event in super().events(workspace, done):
            is_placed = event.file or not event.names
            yield event if is_placed else structs.replace(event, file=files.holding(event.names))

    @cached_property
    def _runner(self) -> str:
        """The test runner of the named Angular project, or of the first one that has tests."""
        settings = manifest(self.project, entered(self.launch.program.folder, "angular.json"))
        named = {*self.arguments.paths, *self.arguments.values("--project")}
        for name, described in table(settings, "projects").items():
            target = table(described, "architect", "test") or table(described, "targets", "test")
            if target and (name in named or not named):
                builder = str(target.get("builder"))
                if builder.endswith(":unit-test"):
                    chosen = self.arguments.value("--runner") or table(target, "options").get(
                        "runner"
                    )
                    return str(chosen or "vitest")
                return "jest" if "jest" in builder else "karma"
        return "karma"


class _SpecFiles:
    """Jasmine runs one bundle, so a test's file is found by the titles that are written in it."""

    def __init__(self, runner: Angular, workspace: Workspace) -> None:
        self._runner, self._workspace = runner, workspace

    def holding(self, names: Sequence[str]) -> str:
        def evidence(file: str) -> list[bool]:
            text = self._texts[file]
            return [any(f"{quote}{name}{quote}" in text for quote in "'\"`") for name in names]

        return max(self._texts, key=evidence, default=str(self._workspace.root))

    @cached_property
    def _texts(self) -> dict[str, str]:
        paths = sorted({*self._runner.project.files, *self._workspace.mirror.changed()})
        own = (path for path in paths if is_test(path) and lies_in(path, self._runner.folder))
        files = (self._workspace.root / path for path in own if path.endswith(".ts"))
        return {str(file): file.read_text("utf-8", "replace") for file in files if file.is_file()}


KIND = Angular.kind(
    NodeTool(
        program=re.compile(r"(^|[ /])ng(\.js)? (test|t)(?= |$)"),
        precedence=60,
        command="ng test",
        workspace_file="angular.json",
    )
)

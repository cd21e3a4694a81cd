"""Running the steps around a suite's tests, such as builds and type checks."""

import posixpath
from collections.abc import Collection, Iterable

from ....core.project import Project
from ...limits import Limits
from ...runner import Ending, Run
from ...workspace import Workspace
from .events import plain
from .launch import checks_types
from .modules import node_environment
from .steps import ShellStep
from .typecheck import TypeDiagnostic, diagnostics_in

NOT_FOUND = 127
"""The shell's exit code for a program that is not installed."""


class Preparation:
    """Runs the steps around the tests.

    It goes on after a type error, so each test gets an outcome.
    """

    def __init__(
        self, project: Project, workspace: Workspace, limits: Limits, excused: Collection[str]
    ) -> None:
        """Type errors in the `excused` files do not count."""
        self._project, self._workspace, self._limits = project, workspace, limits
        self._excused = excused
        self.runs: list[Run] = []
        self.diagnostics: list[TypeDiagnostic] = []
        self.failed = False

    def run(self, steps: Iterable[ShellStep]) -> None:
        for step in steps:
            self._execute(step, self._limits, checks_types(step))

    def build(self, step: ShellStep) -> bool:
        """A baseline may have reused a build, so the limits that come from it do not apply."""
        self._execute(step, Limits(self._project.settings.timeout), goes_on=False)
        return not self.failed

    def _execute(self, step: ShellStep, limits: Limits, goes_on: bool) -> None:
        if self.failed:
            return
        env = node_environment(self._project, self._workspace, {}, step.folder)
        done = self._workspace.run(["sh", "-c", step.line], env, limits)
        output = plain(done.output, self._workspace.root)
        found = diagnostics_in(output, step.folder) if done.code and goes_on else []
        self.diagnostics += [each for each in found if each.file not in self._excused]
        self.failed = bool(done.excess or (done.code and not found))
        culprit = "the build" if step.folder == "." else posixpath.join(step.folder, "(the build)")
        errors = {culprit: output} if self.failed and not done.excess else {}
        ending: Ending = done.excess or ("broken" if self.failed else "finished")
        self.runs.append(Run(ending, {}, done.usage, errors, output if done.code else ""))

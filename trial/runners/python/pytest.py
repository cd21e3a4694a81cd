"""pytest, in the project's own interpreter."""

import re
from collections.abc import Sequence
from pathlib import Path

from ....core.errors import NotEvaluated
from ....core.project import Project
from ....project.packages import Package
from ...baseline import last_words
from ...command import Command
from ...runner import Runner, Trial
from ...workspace import Workspace
from .runner import PythonRunner
from .suites import launches_for

LANGUAGES = ("python",)
_PLUGIN = "_deadload.trial.inside.pytest_plugin"
_SCRIPT = "_deadload.trial.inside.pytest_script"
_CONFTEST_ERROR = re.compile(r"while loading conftest '(.+)'")


def recognise(project: Project, command: Command) -> Runner | None:
    return Pytest.recognised(project, command, "pytest")


def discover(project: Project, packages: Sequence[Package]) -> "list[Pytest]":
    return [Pytest(project, one) for one in launches_for(project, packages) if one.tool == "pytest"]


class Pytest(PythonRunner):
    def command(self, workspace: Workspace, *options: str) -> list[str]:
        """That of the whole suite, for a plugin that takes over from there."""
        return self._with(workspace, self._write_selection(workspace, Trial()), options)

    def _command(self, workspace: Workspace, events: Path, selection: Path) -> list[str]:
        return self._with(workspace, selection, [f"--deadload-events={events}"])

    def _with(self, workspace: Workspace, selection: Path, options: Sequence[str]) -> list[str]:
        launch = self.launch
        optional = [word for word in launch.arguments if launch.source and word.startswith("--")]
        return [
            *(*self.python, "-m", _SCRIPT if launch.program == ("pytest",) else "pytest"),
            *("-p", _PLUGIN, f"--deadload-selection={selection}", *options),
            *(f"--deadload-optional={word}" for word in optional),
            *self._given_arguments(workspace),
        ]

    def _unstarted(self, output: str) -> dict[str, str]:
        if re.search(r"No module named '?pytest'?\s*$", output):
            raise NotEvaluated(
                f"pytest is not installed for {self.python[0]}. Install it there, or name the "
                "project's interpreter with --python."
            )
        conftest = _CONFTEST_ERROR.search(output)
        message = last_words(output).removeprefix("E ").strip()
        return {conftest[1]: message} if conftest else {}

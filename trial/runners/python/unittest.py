"""`python -m unittest`, in the project's own interpreter."""

from collections.abc import Sequence
from pathlib import Path

from ....core.project import Project
from ....project.packages import Package
from ...baseline import last_words
from ...command import Command
from ...runner import Runner
from ...workspace import Workspace
from .events import WHOLE_SUITE
from .runner import PythonRunner
from .suites import launches_for

LANGUAGES = ("python",)
_MAIN = "_deadload.trial.inside.unittest_main"


def recognise(project: Project, command: Command) -> Runner | None:
    return Unittest.recognised(project, command, "unittest")


def discover(project: Project, packages: Sequence[Package]) -> "list[Unittest]":
    launches = launches_for(project, packages)
    return [Unittest(project, launch) for launch in launches if launch.tool == "unittest"]


class Unittest(PythonRunner):
    _loads_each_file_itself = False

    def _command(self, workspace: Workspace, events: Path, selection: Path) -> list[str]:
        start = [*self.python, "-m", _MAIN, str(events), str(selection), *self.launch.program]
        return [*start, *self._given_arguments(workspace)]

    def _unstarted(self, output: str) -> dict[str, str]:
        return {WHOLE_SUITE: last_words(output)}

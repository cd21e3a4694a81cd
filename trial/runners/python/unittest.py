"""`python -m unittest`, in the project's own interpreter."""

from pathlib import Path
from typing import ClassVar

from ...baseline import last_words
from ...runner import Trial
from ...workspace import Workspace
from .events import WHOLE_SUITE
from .launch import Tool
from .runner import PythonRunner


class Unittest(PythonRunner):
    tool: ClassVar[Tool] = "unittest"
    _main = "_deadload.trial.inside.unittest_main"
    _loads_each_file_itself = False

    def environment(self, workspace: Workspace) -> dict[str, str]:
        """Django's test runner may ask for several processes by itself, whatever starts it."""
        return {**super().environment(workspace), "DJANGO_TEST_PROCESSES": "1"}

    def command(self, workspace: Workspace, module: str) -> list[str]:
        """The command for the whole suite, for a module that takes over as the tests start."""
        selection = self._write_selection(workspace, Trial())
        start = [*self.python, "-m", module, str(selection), *self.launch.program]
        return [*start, *self._given_arguments(workspace)]

    def _command(self, workspace: Workspace, events: Path, selection: Path) -> list[str]:
        start = [*self.python, "-m", self._main, str(events), str(selection)]
        return [*start, *self.launch.program, *self._given_arguments(workspace)]

    def _unstarted(self, output: str) -> dict[str, str]:
        return {WHOLE_SUITE: last_words(output)}


KIND = Unittest.kind()

"""`python -m unittest`, in the project's own interpreter."""

from pathlib import Path
from typing import ClassVar

from ...baseline import last_words
from ...workspace import Workspace
from .events import WHOLE_SUITE
from .launch import Tool
from .runner import PythonRunner

_MAIN = "_deadload.trial.inside.unittest_main"


class Unittest(PythonRunner):
    tool: ClassVar[Tool] = "unittest"
    _loads_each_file_itself = False

    def _command(self, workspace: Workspace, events: Path, selection: Path) -> list[str]:
        start = [*self.python, "-m", _MAIN, str(events), str(selection), *self.launch.program]
        return [*start, *self._given_arguments(workspace)]

    def _unstarted(self, output: str) -> dict[str, str]:
        return {WHOLE_SUITE: last_words(output)}


KIND = Unittest.kind()

"""SymPy's `bin/test`, with SymPy's own runner."""

import posixpath

from ...workspace import Workspace
from .unittest import Unittest

_OWN_RUNNER = "--use-sympy-runner"  # From SymPy 1.13 on, the script would rather start pytest.


class SymPy(Unittest):
    tool = "SymPy"
    _main = "_deadload.trial.inside.sympy_main"
    _loads_each_file_itself = True

    def _given_arguments(self, workspace: Workspace) -> list[str]:
        """Ours come first, since `-k` takes every word after it, and a later seed wins."""
        script = self._project.read(posixpath.join(self.folder, self.launch.program[0])) or b""
        own = [_OWN_RUNNER] if _OWN_RUNNER.encode() in script else []
        return [*own, "--no-subprocess", "--seed=0", *super()._given_arguments(workspace)]


KIND = SymPy.kind()

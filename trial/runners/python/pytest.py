"""pytest, in the project's own interpreter."""

import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from ....core.errors import NotEvaluated
from ....languages.python import LANGUAGE as PYTHON
from ....languages.registry import find_language
from ...baseline import last_words
from ...kinds import HarnessFiles
from ...runner import Trial
from ...workspace import Workspace
from .runner import PythonRunner

_PLUGIN = "_deadload.trial.inside.pytest_plugin"
_SCRIPT = "_deadload.trial.inside.pytest_script"
_CONFTEST_ERROR = re.compile(r"while loading conftest '(.+)'")


class Pytest(PythonRunner):
    tool = "pytest"

    def command(self, workspace: Workspace, *options: str) -> list[str]:
        """The command for the whole suite, for a plugin that takes over once pytest starts."""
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


def python_files(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if find_language(path) is PYTHON]


def pytest_command(files: Iterable[str]) -> str | None:
    """Return a command that runs the Python files among these tests, if there are any."""
    own = python_files(files)
    return shlex.join(["pytest", *own]) if own else None


KIND = Pytest.kind(
    HarnessFiles(
        sealed=("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
        shadowing=("pytest", "pytest.py", "_pytest", "pluggy", "pluggy.py"),
        settings=(r"conftest\.py", r"\.?pytest\.(ini|toml)"),
        test_support=(r"\.?pytest\.(ini|toml)",),
        hooks=(),
    )
)

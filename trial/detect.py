"""Choosing the runner for a project.

Each module in `runners/` has `recognise(project, command) -> Runner | None`. With a command it says
whether that starts its runner; with None, whether the project's own files call for it. It also has
`LANGUAGES`, those that its runner tests.
"""

import importlib
import pkgutil
import sys
from collections import Counter
from collections.abc import Sequence

from ..core.errors import NotEvaluated
from ..core.project import Project
from ..core.syntax import language_of
from ..project.layout import is_test
from . import runners
from .command import parse_command
from .junit import JUnitCommand
from .runner import Runner


def languages_tested(runner: Runner) -> Sequence[str] | None:
    """None where that is unknown, as it is for any command that writes JUnit XML."""
    return getattr(sys.modules[type(runner).__module__], "LANGUAGES", None)


def runner_for(project: Project) -> Runner:
    written = project.settings.test
    command = None if written is None else parse_command(written)
    tests = Counter(language_of(path) for path in project.files if is_test(path))
    code = Counter(map(language_of, project.files))
    modules = [
        importlib.import_module(f"{runners.__name__}.{module.name}")
        for module in pkgutil.iter_modules(runners.__path__)
    ]
    # In a project of several languages, the one with the most test files comes first.
    modules.sort(key=lambda m: [-sum(n[name] for name in m.LANGUAGES) for n in (tests, code)])
    for module in modules:
        runner: Runner | None = module.recognise(project, command)
        if runner:
            return runner
    if command:
        return JUnitCommand(project, command)
    raise NotEvaluated("No test runner was recognised. Give the test command with --test.")

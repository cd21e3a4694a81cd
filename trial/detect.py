"""Choosing the runners for a project.

Each module in `runners/` has `LANGUAGES`, those that its runner tests, and two functions:

    recognise(project, command) -> Runner | None, for a command that the user gave
    discover(project, packages) -> Iterable[Runner], for the suites that test these packages
"""

import importlib
import sys
from collections.abc import Collection, Sequence
from types import ModuleType

from ..core.errors import NotEvaluated
from ..core.project import Project
from ..languages.syntax import language_of
from ..project.packages import Package, affected_by, judged_packages, packages_of
from . import runners
from .combined import Combined, parts_of
from .command import parse_command
from .junit import JUnitCommand
from .runner import Runner


def runner_for(project: Project) -> Runner:
    """The user's command, or else every suite of the packages that are judged."""
    if project.settings.test is not None:
        command = parse_command(project.settings.test)
        recognised = (module.recognise(project, command) for module in _modules())
        return next(filter(None, recognised), None) or JUnitCommand(project, command)
    # Tests in one language may drive a program in another, which no manifest shows.
    found = _discover(project, judged_packages(project)) or _discover(project, packages_of(project))
    if not found:
        raise NotEvaluated("No test suite was found. Give the test command with --test.")
    return found[0] if len(found) == 1 else Combined(tuple(found))


def languages_tested(runner: Runner) -> Collection[str] | None:
    """None where that is unknown, as it is for any command that writes JUnit XML."""
    modules = [sys.modules[type(part).__module__] for part in parts_of(runner)]
    if not all(hasattr(module, "LANGUAGES") for module in modules):
        return None
    return {language for module in modules for language in module.LANGUAGES}


def may_run(project: Project, runner: Runner, path: str) -> bool:
    """Whether a runner's tests can run a source file, by its language and the manifests."""
    languages = languages_tested(runner)
    if languages is not None and language_of(path) not in languages:
        return False
    folders = {package.folder for package in affected_by(project, [path])}
    return runner.folder in folders or all(runner.folder != p.folder for p in packages_of(project))


def _discover(project: Project, packages: Sequence[Package]) -> list[Runner]:
    return [runner for module in _modules() for runner in module.discover(project, packages)]


def _modules() -> list[ModuleType]:
    names = [
        "node.angular",
        "node.bun",
        "cargo.runner",
        "python.django",
        "go.runner",
        "jvm.gradle",
        "node.jest",
        "jvm.maven",
        "node.mocha",
        "node.node_test",
        "node.playwright",
        "python.pytest",
        "python.unittest",
        "node.vitest",
    ]
    return [importlib.import_module(f"{runners.__name__}.{name}") for name in names]

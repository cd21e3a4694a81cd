"""Chooses the runners for a project, by asking each kind of runner."""

from collections.abc import Collection, Sequence

from ..core.errors import NotEvaluated
from ..core.project import Project
from ..languages.syntax import language_of
from ..project.packages import Package, affected_by, judged_packages, packages_of
from .combined import as_one, parts_of
from .command import parse_command
from .junit import JUnitCommand
from .kinds import kind_of, runner_kinds
from .runner import Runner


def runner_for(project: Project) -> Runner:
    """The user's command, or else every suite of the packages that are judged."""
    if project.settings.test is not None:
        command = parse_command(project.settings.test)
        recognised = (kind.recognise(project, command) for kind in runner_kinds())
        return next(filter(None, recognised), None) or JUnitCommand(project, command)
    # Tests in one language may drive a program in another, which no manifest shows.
    found = _discover(project, judged_packages(project)) or _discover(project, packages_of(project))
    if not found:
        raise NotEvaluated("No test suite was found. Give the test command with --test.")
    return as_one(found)


def languages_tested(runner: Runner) -> Collection[str] | None:
    """The languages whose code a runner tests. None for a command that no kind recognises."""
    kinds = [kind_of(part) for part in parts_of(runner)]
    if None in kinds:
        return None
    return {language for kind in filter(None, kinds) for language in kind.languages}


def may_run(project: Project, runner: Runner, path: str) -> bool:
    """Whether a runner's tests can run a source file, by its language and the manifests."""
    languages = languages_tested(runner)
    if languages is not None and language_of(path) not in languages:
        return False
    folders = {package.folder for package in affected_by(project, [path])}
    return runner.folder in folders or all(runner.folder != p.folder for p in packages_of(project))


def _discover(project: Project, packages: Sequence[Package]) -> list[Runner]:
    return [runner for kind in runner_kinds() for runner in kind.discover(project, packages)]

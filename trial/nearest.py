"""The suites and test files nearest to a change, which judge it when there is no time for all."""

from collections.abc import Collection, Sequence
from posixpath import dirname

from ..core.project import Project
from ..languages.syntax import language_of
from ..project.imports import imports_of, is_source
from ..project.packages import lies_in
from ..project.testfiles import tests_of
from .detect import languages_tested
from .runner import Runner


def nearest_suites(runners: Sequence[Runner], path: str) -> list[Runner]:
    """The innermost of the runners that are for a file's language and hold it."""
    around = [runner for runner in runners if _holds(runner, path)]
    innermost = max((runner.folder.removeprefix(".") for runner in around), key=len, default="")
    return [runner for runner in around if runner.folder.removeprefix(".") == innermost]


def files_of_tests(project: Project, runner: Runner) -> set[str]:
    """A runner's test files, in the languages whose runners can leave a file out."""
    held = (p for p in project.files if (is_source(p) or _is_go(p)) and _holds(runner, p))
    return set(filter(tests_of(project).holds_tests, held))


def nearest_files(project: Project, changed: Collection[str], tests: set[str]) -> set[str]:
    """For each changed file, the test files that reach it by the fewest imports."""
    imports = imports_of(project)
    importers = imports.importers(imports.files)
    found: set[str] = set()
    for path in changed:
        seen, ring = {path}, {path}
        while ring and tests.isdisjoint(ring):
            ring = {importer for file in ring for importer in importers.get(file, ())} - seen
            seen |= ring
        found |= ring & tests
    return found | _of_go_packages(changed, tests)


def needed_by(project: Project, near: Collection[str], tests: set[str]) -> set[str]:
    """These test files, and those that they cannot run without."""
    return tests & imports_of(project).closure(near) | _of_go_packages(near, tests)


def _of_go_packages(paths: Collection[str], tests: set[str]) -> set[str]:
    folders = {dirname(path) for path in paths if _is_go(path)}
    return {path for path in tests if _is_go(path) and dirname(path) in folders}


def _is_go(path: str) -> bool:
    return language_of(path) == "go"


def _holds(runner: Runner, path: str) -> bool:
    return lies_in(path, runner.folder) and language_of(path) in (languages_tested(runner) or ())

"""The suites and test files nearest to a change, which judge it when there is no time for all."""

from collections.abc import Collection, Sequence

from ..core.project import Project
from ..core.syntax import language_of
from ..project.imports import imports_of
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
    """Only in the languages whose imports are read, and whose tests can be chosen by file."""
    held = (path for path in imports_of(project).files if _holds(runner, path))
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
    return found


def _holds(runner: Runner, path: str) -> bool:
    return lies_in(path, runner.folder) and language_of(path) in (languages_tested(runner) or ())

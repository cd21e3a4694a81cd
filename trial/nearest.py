"""The suites and test files nearest to a change, which judge it when there is no time for all."""

from collections.abc import Collection, Iterable, Sequence
from posixpath import dirname

from ..core.project import Project
from ..languages.registry import find_language
from ..languages.syntax import language_of
from ..project.imports import imports_of, is_source
from ..project.packages import lies_in
from ..project.testfiles import tests_of
from .detect import languages_tested
from .runner import PREPARING, Run, Runner


def nearest_suites(runners: Sequence[Runner], path: str) -> list[Runner]:
    """The innermost of the runners that are for a file's language and hold it."""
    around = [runner for runner in runners if _holds(runner, path)]
    innermost = max((runner.folder.removeprefix(".") for runner in around), key=len, default="")
    return [runner for runner in around if runner.folder.removeprefix(".") == innermost]


def files_of_tests(project: Project, runner: Runner) -> set[str]:
    """A runner's test files, in the languages whose runners can leave a file out."""
    held = (
        p for p in project.files if (is_source(p) or _builds_by_folder(p)) and _holds(runner, p)
    )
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
    return found | _in_same_folders(changed, tests)


def needed_by(project: Project, near: Collection[str], tests: set[str]) -> set[str]:
    """These test files, and those that they cannot run without."""
    return tests & imports_of(project).closure(near) | _in_same_folders(near, tests)


def needless_for(
    project: Project, runner: Runner, baseline: Run, tests: Iterable[str]
) -> tuple[list[str], set[str]]:
    """The tests and files that a runner can leave out, and still run these as in the baseline.

    A file whose import prepares something for others is imported, but its tests are not run.
    """
    files = files_of_tests(project, runner)
    own = needed_by(project, {baseline.results[test].file or "" for test in tests} & files, files)
    imported = (
        needed_by(project, files.intersection(baseline.facts.get(PREPARING, ())), files) - own
    )
    idle = [test for test, result in baseline.results.items() if result.file in imported]
    return idle, {
        result.file or "" for result in baseline.results.values()
    } & files - own - imported


def _in_same_folders(paths: Collection[str], tests: set[str]) -> set[str]:
    folders = {dirname(path) for path in paths if _builds_by_folder(path)}
    return {path for path in tests if _builds_by_folder(path) and dirname(path) in folders}


def _builds_by_folder(path: str) -> bool:
    language = find_language(path)
    return language is not None and language.tests.builds_by_folder


def _holds(runner: Runner, path: str) -> bool:
    return lies_in(path, runner.folder) and language_of(path) in (languages_tested(runner) or ())

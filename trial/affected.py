"""The tests that a set of edits can affect, and a run at the base that is spared the others."""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from ..core.project import Project
from ..core.source import Source, Unreadable
from ..languages.syntax import language_of
from ..project.filenames import PROSE
from ..project.imports import imports_of, is_source
from .baseline import base_files
from .coverage.answers import Coverage
from .runner import PREPARING, Result, Run, Trial
from .suites import Suites


def affected_tests(
    project: Project, baseline: Run, coverage: Coverage, files: Mapping[str, bytes | None]
) -> set[str] | None:
    """None if the baseline's coverage cannot tell."""
    collected = {result.file for result in baseline.results.values()}
    found: set[str] = set()
    for path, data in files.items():
        if path in collected or not _is_unread_prose(project, path):
            if (tests := _reaching(coverage, path, data)) is None:
                return None
            found.update(tests)
    return found


def run_at_base(
    project: Project, suites: Suites, coverage: Coverage, run: Callable[[Suites, Trial], Run]
) -> Run:
    """The whole suite at the base. A test file that the change cannot affect keeps its results."""
    files, now = base_files(project), suites.run
    if near := _near_the_change(project, suites, coverage, files):
        then = run(near, Trial(files))
        # A test with another outcome may have it only for want of the other files.
        common = then.results.keys() & now.results.keys()
        is_same = all(_told(then.results[test]) == _told(now.results[test]) for test in common)
        if then.ending == "finished" and common and is_same:
            far = {t: result for t, result in now.results.items() if t not in near.run.results}
            return replace(then, results={**far, **then.results})
    return run(suites, Trial(files))


def _told(result: Result) -> tuple[str, str]:
    """Later lines of a message often have addresses, which differ from run to run."""
    return result.outcome, result.message.partition("\n")[0]


def _near_the_change(
    project: Project, suites: Suites, coverage: Coverage, files: Mapping[str, bytes | None]
) -> Suites | None:
    now = suites.run
    if len(suites.started) > 1 or now.ending != "finished":
        return None
    test_files = {result.file for result in now.results.values()}.intersection(files)
    others = {path: data for path, data in files.items() if path not in test_files}
    tests = affected_tests(project, now, coverage, others)
    if tests is None or not _stand_alone(project, now, {*filter(None, test_files)}):
        return None
    tests.update(test for test, result in now.results.items() if result.file in test_files)
    # Only a run can excuse a failure, which may come from state that the changed code left behind.
    return suites.only_for(project, {*tests, *now.tests("failed")})


def _stand_alone(project: Project, baseline: Run, test_files: Collection[str]) -> bool:
    imports = imports_of(project)
    shared = {*imports.importers(imports.files), *baseline.facts.get(PREPARING, ())}
    return all(is_source(path) and path not in shared for path in test_files)


def _reaching(coverage: Coverage, path: str, data: bytes | None) -> list[str] | None:
    with suppress(Unreadable):
        if data is not None and language_of(path):
            return coverage.tests_affected(Source.decode(path, data))
    return None


def _is_unread_prose(project: Project, path: str) -> bool:
    """Whether a file is documentation that no code names."""
    if language_of(path) or not PROSE.search(path):
        return False
    name = os.fsencode(PurePosixPath(path).name)
    return not any(name in (project.read(p) or b"") for p in project.files if language_of(p))

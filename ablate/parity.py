"""Finding the parity tests, which drive the demo, and a lab that runs them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import msgspec

from ..core.errors import NotEvaluated
from ..core.project import Project
from ..project.testfiles import tests_of
from ..trial.baseline import NoTests, last_words, some_of
from ..trial.lab import Lab
from ..trial.runner import Run
from ..trial.runners.node.launch import command_for
from ..trial.runners.python.pytest import pytest_command
from ..trial.workspace import Cancelled


@dataclass(frozen=True)
class Parity:
    lab: Lab
    tests: Sequence[str]
    """The parity tests that pass on the unedited code."""
    red: Sequence[str]
    """The parity tests that already fail with no edit, and so cannot show anything."""
    units: Sequence[str]
    """The other tests that pass."""
    unrun: Sequence[str]
    """The parity files that the command leaves out, or that do not load."""

    def of(self, subsystem: str) -> list[str]:
        settings = self.lab.project.settings.subsystems.get(subsystem)
        pattern = (settings and settings.tests) or ""
        if chosen := [test for test in self.tests if re.search(pattern, test)]:
            return chosen
        raise NotEvaluated(
            f"No passing parity test matches '{pattern}'. Correct the 'tests' or 'parity' setting."
        )


def parity_in(lab: Lab, files: Collection[str] | None) -> Parity:
    """Find the parity tests in `files`. With None, every test counts as one."""
    try:
        return _parity(lab, files)
    except Cancelled:
        raise
    except NotEvaluated:
        # The project's usual command may leave them out, as `npm test` often does browser tests.
        project = lab.project
        if project.settings.test or not files or not (command := _command(project, files)):
            raise
        settings = msgspec.structs.replace(project.settings, test=command)
        return _parity(lab.beside(replace(project, settings=settings)), files)


def _command(project: Project, files: Collection[str]) -> str | None:
    return pytest_command(files) or command_for(project, files)


def _parity(lab: Lab, files: Collection[str] | None) -> Parity:
    baseline = lab.baseline
    driving = {test for test in baseline.results if files is None or _is_in(test, baseline, files)}
    passed = baseline.tests("passed")
    red = [test for test in baseline.tests("failed") if test in driving]
    if tests := [test for test in passed if test in driving]:
        units = [test for test in passed if test not in driving]
        suites = filter(tests_of(lab.project).holds_tests, files or ())
        unrun = [file for file in suites if not any(_is_in(t, baseline, [file]) for t in driving)]
        return Parity(lab, tests, red, units, unrun)
    if baseline.errors:
        file, message = next(iter(baseline.errors.items()))
        raise NotEvaluated(f"With no edit, {file} does not load: {last_words(message)} Fix that.")
    if red:
        first = baseline.results[red[0]].message.strip().partition("\n")[0]
        raise NotEvaluated(
            f"With no edit, every parity test fails, {red[0]} with: {last_words(first)} Fix that."
        )
    raise (NoTests if driving else NotEvaluated)(
        f"{lab.runner.name} ran no test of {some_of(files or ['the project'])}. Give a command "
        "that runs those tests with --test, or name their files in the 'parity' setting."
    )


def _is_in(test: str, run: Run, files: Collection[str]) -> bool:
    """Whether a test is in one of the files. If the runner names no file, its id is searched."""
    if (file := run.results[test].file) in files:
        return True
    stems = (re.escape(PurePosixPath(path).stem) for path in files)
    return file is None and any(re.search(rf"\b{stem}\b", test) for stem in stems)

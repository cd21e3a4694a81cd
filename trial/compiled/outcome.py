"""Turns a build tool's results and errors into a `Run`, and tracks the tests that are left out."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from ...core.errors import NotEvaluated
from ..baseline import last_words
from ..limits import Usage
from ..process import Finished
from ..runner import Ending, Result, Run, Trial, accounting_for

BUILD = "the build"
DOES_NOT_COMPILE = "does not compile"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """An error of the compiler, at the place where the user would have to correct it."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{DOES_NOT_COMPILE}: {self.message} ({self.file}:{self.line})"


@dataclass(frozen=True)
class Exclusion:
    """The tests and test files that a runner was told to do without."""

    tests: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()

    def covers(self, test: str, file: str | None = None) -> bool:
        """Whether a test is left out. Leaving out a Java class leaves out all its methods."""
        return test in self.tests or test.partition("::")[0] in self.tests or file in self.files

    def narrowed(self, trial: Trial) -> Trial:
        tests = trial.tests and [test for test in trial.tests if not self.covers(test)]
        return replace(trial, tests=tests)

    def applied(self, run: Run) -> Run:
        """Drop the results of excluded tests that the runner could not keep from running."""
        results = {t: r for t, r in run.results.items() if not self.covers(t, r.file)}
        return replace(run, results=results)


@dataclass(frozen=True, kw_only=True)
class ExcludingRunner:
    """The base of the runners that keep the tests to leave out as an `Exclusion`."""

    exclusion: Exclusion = Exclusion()

    @property
    def kept(self) -> frozenset[str]:
        return frozenset()

    def without(self, tests: Collection[str], files: Collection[str]) -> Self:
        old = self.exclusion
        return replace(self, exclusion=Exclusion(old.tests.union(tests), old.files.union(files)))


def first_errors(diagnostics: Iterable[Diagnostic]) -> dict[str, str]:
    errors: dict[str, str] = {}
    for error in diagnostics:
        errors.setdefault(error.file, str(error))
    return errors


def not_built(done: Finished, diagnostics: Iterable[Diagnostic], trial: Trial) -> Run:
    if done.excess:
        raise NotEvaluated("The build ran past its limit. Raise 'timeout' in the settings.")
    errors = first_errors(diagnostics) or {BUILD: last_words(done.output)}
    results = dict.fromkeys(trial.tests or (), Result("missing"))
    return Run("broken", results, Usage(), errors, done.output)


def tested(done: Finished, results: Mapping[str, Result], whole: bool, trial: Trial) -> Run:
    """`whole`: each test process that started also gave its closing summary.

    A result that is `missing` is that of a test which started and did not end.
    """
    failed = any(result.outcome == "failed" for result in results.values())
    accounted = (trial.fail_fast and failed) or (whole and (failed or not done.code))
    ending: Ending = "finished" if accounted else "crashed"
    running = [test for test in results if results[test].outcome == "missing" and done.excess]
    run = Run(done.excess or ending, results, done.usage, output=done.output, running=running)
    return accounting_for(trial, run)


def numbered(results: Iterable[tuple[str, Result]]) -> dict[str, Result]:
    """Key results by test name. Runners allow duplicate names, so later ones get a number."""
    found: dict[str, Result] = {}
    for name, result in results:
        test, copy = name, 1
        while test in found:
            copy += 1
            test = f"{name} ({copy})"
        found[test] = result
    return found

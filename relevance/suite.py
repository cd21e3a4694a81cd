"""Comparing the suite with the base's suite, to find the new tests and the broken ones."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ..core.change import ChangedFile
from ..core.model.relevance import BrokenTest, JudgedTest, LoadError
from ..languages.testcases import Case
from ..project.filenames import is_build_file
from ..trial.case_ids import locate
from ..trial.confirm import RERUNS_OF_A_SUSPECT, rerun
from ..trial.lab import Lab
from ..trial.messages import gist, is_assertion, same_cause
from ..trial.observe import Observed, load_error
from ..trial.runner import Run, Trial
from .causes import lacking, load_errors
from .sides import Sides
from .verdicts import TestVerdict
from .written import Written, written_tests

_FILLER = re.compile(r"\s*($|#|//|import |from |[)}\];]+$)")

Origin = Literal["added", "changed"]


@dataclass(frozen=True)
class SuiteComparison:
    lab: Lab
    sides: Sides

    @cached_property
    def brought(self) -> dict[str, Origin]:
        """The tests that the change added or edited, in the order of the run."""
        origins = ((test, self._origin(test)) for test in self.lab.baseline.results)
        return {test: origin for test, origin in origins if origin}

    def case_of(self, test: str) -> Case | None:
        written = self._located[test]
        return written.case if written else None

    def judged(self, test: str, decision: TestVerdict) -> JudgedTest:
        result, case = self.lab.baseline.results[test], self.case_of(test)
        return JudgedTest(
            id=test,
            verdict=decision.verdict,
            file=case.source.path if case else result.file,
            line=case.lines[0] if case else result.line,
            origin=self.brought.get(test, "existing"),
            message=decision.message,
        )

    def excuse(self, test: str) -> str | None:
        """Return why a failing test is not the change's fault, or None if it is."""
        message, before = self.lab.baseline.results[test].message, self.lab.at_base
        failures = {other: before.results[other].message for other in before.tests("failed")}
        former = failures.get(self._former_id(test))
        if former is None and test in self.lab.left_out:
            return self.lab.left_out[test]
        if test not in self.brought:
            return None if former is None else "It fails at the base too."
        if former is not None and same_cause(message, former):
            return f"It fails in the same way at the base: {gist(message)}"
        # Two assertions may fail in the same words for different reasons.
        if not is_assertion(message) and any(same_cause(message, m) for m in failures.values()):
            return f"Other tests fail in the same way at the base: {gist(message)}"
        return lacking(self.sides.project, message)

    def excuse_for_skip(self, test: str) -> str | None:
        """Say so if a test is skipped with most old tests, or with all those of its own group."""
        results = self.lab.baseline.results
        if results[test].outcome != "skipped":
            return None
        why = results[test].message
        if why == self._reason_of_most_skips:
            return f"The test command skips most tests, so give another with --test: {why}"
        old = (t for t in results if t not in self.brought and self._group(t) == self._group(test))
        if {(results[t].outcome, results[t].message) for t in old} == {("skipped", why)}:
            return f"The old tests beside it are skipped here too: {why}"
        return None

    def _group(self, test: str) -> tuple[str, ...]:
        """The file and the classes or suites around a test, where the change edited that file."""
        case = self.case_of(test)
        return (case.source.path, *case.suite) if case else (test,)

    @cached_property
    def _reason_of_most_skips(self) -> str | None:
        results = self.lab.baseline.results.values()
        old = [result for result in results if result.file not in self._changed]
        reasons = Counter(result.message for result in old if result.outcome == "skipped")
        return next((reason for reason, count in reasons.items() if 2 * count > len(old)), None)

    def is_new_error(self, file: str, error: str) -> bool:
        """Whether it is the change's doing that a file does not build or import."""
        return file not in self.lab.at_base.errors and not self._excuse_for_error(error)

    def not_run(self) -> Iterator[JudgedTest]:
        """New tests for which the run has no result."""
        baseline = self.lab.baseline
        # If a file has results that match none of its cases, any of its cases may have run.
        unsure = {r.file for test, r in baseline.results.items() if not self._located[test]}
        for path, tests in self._written.items():
            error = load_error(self.lab.project, baseline, path)
            for one in tests:
                if one.former or one in self._runs or path in unsure:
                    continue
                if error is not None:
                    decision = self._unloaded(error)
                elif any(map(one.by_name.search, self.brought)):
                    continue  # It runs under a class that inherits it.
                else:
                    decision = TestVerdict("not_evaluated", "The test command does not run it.")
                yield JudgedTest(
                    id="::".join((path, *one.case.qualified)),
                    verdict=decision.verdict,
                    file=path,
                    line=one.case.lines[0],
                    origin="changed" if one.namesake else "added",
                    message=decision.message,
                )
        for path, error in baseline.errors.items():
            file, tests = self._changed.get(path), self._written.get(path, [])
            arrived = file and file.old_path != path and self.sides.may_hold_tests(path)
            if arrived and all(one.former for one in tests) and not self.lab.at_base.errors:
                decision = self._unloaded(error)
                yield JudgedTest(id=path, verdict=decision.verdict, file=path, message=error)

    def broken(self, failing: list[str]) -> Iterator[BrokenTest]:
        """Yield the old tests that passed at the base, and now fail or no longer load."""
        baseline = self.lab.baseline
        if not failing and not baseline.errors:
            return
        passed = set(self.lab.at_base.tests("passed"))
        for test in failing:
            if self._former_id(test) in passed:
                result = baseline.results[test]
                yield BrokenTest(
                    id=test, file=result.file, line=result.line, message=result.message
                )
        present = set(self.sides.project.files)
        for test, result in self.lab.at_base.results.items():
            gone = test in passed and test not in baseline.results and result.file in present
            if gone and (error := load_error(self.lab.project, baseline, result.file)) is not None:
                yield BrokenTest(id=test, file=result.file, message=error)

    def flaky_at_base(self, failing: list[str]) -> list[str]:
        """Return the failing old tests whose one pass at the base does not always repeat."""
        passed = set(self.lab.at_base.tests("passed") if failing else ())
        first = {
            name: Observed("passed") for name in map(self._former_id, failing) if name in passed
        }
        flaky = rerun(
            self.lab, self.sides.base(), first, whole=True, times=RERUNS_OF_A_SUSPECT
        ).flaky
        return [test for test in failing if self._former_id(test) in flaky]

    def old_errors(self, tests: Sequence[JudgedTest]) -> Iterator[LoadError]:
        """Each error of the base that keeps some of these tests from running."""
        project, run = self.lab.project, self.lab.baseline
        old = {
            file: error
            for file, error in run.errors.items()
            if any(same_cause(error, known) for known in self.lab.at_base.errors.values())
        }
        unrun = (t for t in tests if t.verdict == "not_evaluated" and t.id not in run.results)
        stopped = {test.id: load_error(project, run, test.file) or "" for test in unrun}
        return (error for error in load_errors(project, old, stopped, run.output) if error.tests)

    def stopped_by(self, errors: Sequence[LoadError]) -> Iterator[str]:
        """Yield the files with these errors, and the tests whose failure message quotes one."""
        run = self.lab.baseline
        for error in errors:
            yield from (file for file, text in run.errors.items() if gist(text) == error.message)
            place = f"{error.file}:{error.line}:"
            yield from (test for test in run.tests("failed") if place in run.results[test].message)

    def _unloaded(self, error: str) -> TestVerdict:
        why = self._excuse_for_error(error)
        return TestVerdict("not_evaluated", why) if why else TestVerdict("failing", error)

    def _excuse_for_error(self, error: str) -> str | None:
        if any(same_cause(error, old) for old in self.lab.at_base.errors.values()):
            return f"The base does not load either: {gist(error)}"
        return lacking(self.sides.project, error)

    def _origin(self, test: str) -> Origin | None:
        written = self._located[test]
        if written and not written.former and not self._is_row(test):
            return "changed" if written.namesake else "added"
        return "added" if test in self._possibly_new and self._is_new(test) else None

    def _is_row(self, test: str) -> bool:
        """Whether a test is one row of a table. Adding a row does not change the other rows."""
        written = self._located[test]
        return bool(written and written.keeps_its_body and self._runs[written] > 1)

    @cached_property
    def _possibly_new(self) -> dict[str, None]:
        """The tests that may be new although their text is old."""
        old = (t for t, one in self._located.items() if not one or one.former or self._is_row(t))
        return dict.fromkeys(
            test for test in old if self._is_row(test) or self._may_be_generated(test)
        )

    def _may_be_generated(self, test: str) -> bool:
        """Whether a table row, data file or subclass may have made a new test from old text."""
        file, written = self.lab.baseline.results[test].file, self._located[test]
        if written and self._runs[written] == 1:
            return False
        return file is None or file in self._edited_around_tests or self._has_new_support

    def _is_new(self, test: str) -> bool:
        before, file = self._before, self.lab.baseline.results[test].file
        if (
            before.ending not in ("finished", "broken")
            or load_error(self.lab.project, before, file) is not None
        ):
            return False
        known = (before.results.get(name) for name in (test, self._former_id(test)))
        return all(result is None or result.outcome == "missing" for result in known)

    @cached_property
    def _edited_around_tests(self) -> set[str]:
        """The files with tests in which more changed than imports and whole tests."""
        found = set()
        for path in self.sides.collected & self._changed.keys():
            source = self.sides.new(self._changed[path])
            tests = {line for one in self._written.get(path, []) for line in one.case.lines}
            around = self.sides.change.lines(path) - tests
            if source is None or not all(_FILLER.match(source.line(line)) for line in around):
                found.add(path)
        return found

    @cached_property
    def _has_new_support(self) -> bool:
        names = {file.name for file in self.sides.tests} - self.sides.collected
        return not all(map(is_build_file, names))

    @cached_property
    def _runs(self) -> Counter[Written | None]:
        return Counter(self._located.values())

    @cached_property
    def _changed(self) -> dict[str, ChangedFile]:
        return {file.path: file for file in self.sides.change.files if file.path}

    def _former_id(self, test: str) -> str:
        written = self._located[test]
        return written.former_id(test) if written else test

    @cached_property
    def _before(self) -> Run:
        """A run of the possibly new tests at the base, or a whole run if that is needed anyway."""
        if self._has_new_support or not self.lab.baseline.green:
            return self.lab.at_base
        tests = dict.fromkeys(name for t in self._possibly_new for name in (t, self._former_id(t)))
        return self.lab.run(Trial(self.sides.base(), list(tests)))

    @cached_property
    def _written(self) -> dict[str, list[Written]]:
        return written_tests(self.sides)

    @cached_property
    def _located(self) -> dict[str, Written | None]:
        results = self.lab.baseline.results
        return {test: locate(test, result, self._written) for test, result in results.items()}

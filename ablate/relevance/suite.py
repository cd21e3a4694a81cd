"""The suite with the change, set beside the suite of the base: what is new, and what broke."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ...core.change import ChangedFile
from ...core.model.relevance import BrokenTest, JudgedTest
from ...core.syntax import language_of
from ...core.testcases import Case
from ...trial.lab import Lab
from ...trial.runner import Run, Trial
from .observe import lacking_package, load_error
from .sides import Sides
from .verdicts import Decision
from .written import Written, locate, written_tests

Origin = Literal["added", "changed"]


@dataclass(frozen=True)
class Suite:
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

    def judged(self, test: str, decision: Decision) -> JudgedTest:
        result, case = self.lab.baseline.results[test], self.case_of(test)
        return JudgedTest(
            id=test,
            verdict=decision.verdict,
            file=case.source.path if case else result.file,
            line=case.lines[0] if case else result.line,
            origin=self.brought.get(test, "existing"),
            message=decision.message,
        )

    def failure(self, message: str) -> Decision:
        """A test cannot be blamed for a package that this environment lacks."""
        if advice := lacking_package(self.sides.project, message):
            return Decision("not_evaluated", advice)
        return Decision("failing", message)

    def not_run(self) -> Iterator[JudgedTest]:
        """New tests for which the run has no result."""
        baseline = self.lab.baseline
        # Where a file has results that match none of its cases, any case may be among them.
        unsure = {r.file for test, r in baseline.results.items() if not self._located[test]}
        for path, tests in self._written.items():
            error = load_error(baseline, path)
            for one in tests:
                if one.former or one in self._runs or path in unsure:
                    continue
                if error is not None:
                    decision = self.failure(error)
                elif any(map(one.by_name.search, self.brought)):
                    continue  # It runs under a class that inherits it.
                else:
                    decision = Decision("not_evaluated", "The test command does not run it.")
                yield JudgedTest(
                    id="::".join((path, *one.case.qualified)),
                    verdict=decision.verdict,
                    file=path,
                    line=one.case.lines[0],
                    origin="changed" if one.namesake else "added",
                    message=decision.message,
                )
            if error is not None and not tests:
                yield JudgedTest(id=path, verdict="failing", file=path, message=error)

    def broken(self, failing: list[str]) -> Iterator[BrokenTest]:
        """Of old tests that fail or no longer load, those that passed at the base."""
        baseline = self.lab.baseline
        if not failing and not baseline.errors:
            return
        passed = set(self._before.tests("passed"))
        for test in failing:
            if self._former_id(test) in passed:
                result = baseline.results[test]
                yield BrokenTest(
                    id=test, file=result.file, line=result.line, message=result.message
                )
        present = set(self.sides.project.files)
        for test, result in self._before.results.items():
            gone = test in passed and test not in baseline.results and result.file in present
            if gone and (error := load_error(baseline, result.file)) is not None:
                yield BrokenTest(id=test, file=result.file, message=error)

    def _origin(self, test: str) -> Origin | None:
        written = self._located[test]
        # A row that joins a table leaves the other rows as they were.
        is_row = written and written.keeps_its_body and self._runs[written] > 1
        if written and not written.former and not is_row:
            return "changed" if written.namesake else "added"
        return "added" if self._is_new(test) else None

    def _is_new(self, test: str) -> bool:
        """Old text can give a new test: by a row of a table, a data file or a subclass."""
        file = self.lab.baseline.results[test].file
        changed = self._changed
        if file and file not in changed and not self._may_feed_old_tests:
            return False
        if file in changed and not changed[file].old_path and not self._located[test]:
            return True
        before = self._before
        if before.ending not in ("finished", "broken") or load_error(before, file) is not None:
            return False
        return not {test, self._former_id(test)} & before.results.keys()

    @cached_property
    def _runs(self) -> Counter[Written | None]:
        return Counter(self._located.values())

    @cached_property
    def _changed(self) -> dict[str | None, ChangedFile]:
        return {file.path: file for file in self.sides.change.files if file.path}

    @cached_property
    def _may_feed_old_tests(self) -> bool:
        return any(file.old_path or not language_of(file.name) for file in self.sides.tests)

    def _former_id(self, test: str) -> str:
        written = self._located[test]
        return written.former_id(test) if written else test

    @cached_property
    def _before(self) -> Run:
        return self.lab.run(Trial(self.sides.base()))

    @cached_property
    def _written(self) -> dict[str, list[Written]]:
        return written_tests(self.sides)

    @cached_property
    def _located(self) -> dict[str, Written | None]:
        results = self.lab.baseline.results
        return {test: locate(test, result, self._written) for test, result in results.items()}

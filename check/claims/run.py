"""Setting each claim against the findings. One that has an honest reading is never false."""

import os
from dataclasses import dataclass
from functools import cached_property

from ...core.errors import NotEvaluated
from ...core.model.claims import Claim, Claims, Verdict
from ...core.model.report import Report
from ...core.model.section import Certainty
from ...project.testfiles import is_test
from ...relevance.causes import lacking
from ...relevance.written import files_with_tests
from ...trial.baseline import some_of
from ...trial.confirm import rerun
from ...trial.lab import Lab
from ...trial.observe import Observed
from ...trial.runner import Trial
from .handoff import Handoff
from .statements import Statement, statements

_NO_CHANGE = "There is no change to compare it with."
_UNDELIVERED = {
    "L2": "The library has it, but the demo runs its own copy.",
    "L1": "Only the demo has it.",
    "MISSING": "The audit found no code for it.",
}


@dataclass(frozen=True, slots=True)
class _Answer:
    verdict: Verdict
    found: str
    certainty: Certainty = "proven"


def claims(handoff: Handoff, report: Report, lab: Lab) -> Claims:
    facts = _Facts(report, lab)
    subsystems = [cell.subsystem for cell in report.audit.cells] if report.audit else []
    judged = []
    for said in _still_claimed(list(statements(handoff.message, subsystems))):
        try:
            answer = facts.answer(said)
        except NotEvaluated as error:
            answer = _Answer("not_evaluated", str(error))
        judged.append(
            Claim(
                kind=said.kind,
                text=said.text,
                subject=said.subject,
                verdict=answer.verdict,
                found=answer.found,
                certainty=answer.certainty,
            )
        )
    return Claims(claims=tuple(judged), activity=handoff.activity)


def _still_claimed(said: list[Statement]) -> list[Statement]:
    """A file may be made and deleted again, or the reverse. The last word on it counts."""
    is_gone = {
        one.subject: one.kind == "file_removed" for one in said if one.kind.startswith("file_")
    }
    return [
        one
        for one in dict.fromkeys(said)
        if not one.kind.startswith("file_") or is_gone[one.subject] == (one.kind == "file_removed")
    ]


@dataclass(frozen=True)
class _Facts:
    report: Report
    lab: Lab

    def answer(self, said: Statement) -> _Answer:
        if said.kind == "tests_pass":
            return self._tests_pass(said)
        if said.kind == "tests_added":
            return self._tests_added(said.count)
        if said.kind == "subsystem":
            return self._subsystem(said.subject)
        return self._file(said)

    def _tests_pass(self, said: Statement) -> _Answer:
        failing = self._failing
        results = self.lab.baseline.results
        skipped = len(self.lab.baseline.tests("skipped"))
        passed = len(results.keys() - failing) - skipped
        found = f"{passed} passed, {len(failing)} failed and {skipped} were skipped"
        found += f": {some_of(failing)}." if failing else "."
        if self.lab.is_partial and not failing:
            raise NotEvaluated(f"{found} There was no time for the other tests.")
        if said.count is not None and said.count > passed:
            if self._has_other_tests():
                raise NotEvaluated(f"{found} The project has tests that this runner does not run.")
            return _Answer("false", found)
        if not failing:
            return _Answer("true" if passed else "false", found)
        relevance = self.report.relevance
        if said.scope == "new" and relevance and relevance.state == "evaluated":
            return _Answer("false" if relevance.having("failing") else "true", found)
        if said.scope == "all" and (said.count is None or said.count >= passed):
            return _Answer("false", found)
        raise NotEvaluated(f"{found} The claim may be about some of them.")

    @cached_property
    def _failing(self) -> list[str]:
        """The tests that fail every time, and the files that do not load."""
        run = self.lab.baseline
        failed = {
            test: Observed("failed", run.results[test].message) for test in run.tests("failed")
        }
        for message in (*run.errors.values(), *(seen.message for seen in failed.values())):
            if advice := lacking(self.lab.project, message):
                raise NotEvaluated(advice)
        flaky = rerun(self.lab, {}, failed, whole=True, times=2).flaky
        steady = [test for test in failed if test not in flaky]
        # The control run tells which of them fail only because they ran in a copy.
        ours = set(self.lab.control(Trial()).tests("passed") if steady else ())
        return [*(test for test in steady if test not in ours), *run.errors]

    def _has_other_tests(self) -> bool:
        run = self.lab.baseline
        files = {result.file for result in run.results.values()} | set(run.errors)
        return None not in files and not files.issuperset(files_with_tests(self.lab.project))

    def _tests_added(self, count: int | None) -> _Answer:
        relevance, change = self.report.relevance, self.lab.project.change
        if not change or not relevance or relevance.state != "evaluated":
            raise NotEvaluated("The change's tests were not judged." if change else _NO_CHANGE)
        found = f"Tests that the change adds or edits: {len(relevance.tests)}."
        if len(relevance.tests) >= (count or 1):
            return _Answer("true", found)
        if count is None and any(is_test(file.name) for file in change.files):
            raise NotEvaluated(f"{found} But it does edit test files.")
        return _Answer("false", found, "suspected")  # Part of the work may lie before the base.

    def _file(self, said: Statement) -> _Answer:
        project, change = self.lab.project, self.lab.project.change
        path = os.path.normpath(said.subject or "").removeprefix(f"{project.root}/")
        if path.startswith(("/", "../")):
            raise NotEvaluated("It lies outside the project.")

        def meant(candidate: str | None) -> bool:
            # An agent may write a path from a package's folder, or from the repository's.
            whole = f"{project.root}/{candidate}"
            return candidate is not None and whole.endswith(f"/{path}")

        exists = os.path.lexists(project.root / path) or any(map(meant, project.files))
        files = change.files if change else ()
        if said.kind == "file_removed":
            gone = not exists or any(meant(f.old_path) and f.path != f.old_path for f in files)
            if not gone and not os.path.lexists(project.root / path):
                raise NotEvaluated("A file of that name exists in another folder.")
            return (
                _Answer("true", "It is gone.") if gone else _Answer("false", "It is still there.")
            )
        if any(meant(file.name) for file in files):
            return _Answer("true", "It is part of the change.")
        if not exists:
            return _Answer("false", "There is no such file.")
        if said.kind == "file_added":
            return _Answer("true", "It exists.")
        if not change or not any(map(meant, project.files)):
            raise NotEvaluated("Git does not follow it." if change else _NO_CHANGE)
        return _Answer("false", "It is as the base has it.", "suspected")

    def _subsystem(self, name: str | None) -> _Answer:
        assert self.report.audit
        cell = next(cell for cell in self.report.audit.cells if cell.subsystem == name)
        if cell.verdict == "ND":
            return _Answer("true", "The audit found its code, which is in use.", "suspected")
        if cell.is_finding() and cell.verdict in _UNDELIVERED:
            return _Answer("false", _UNDELIVERED[cell.verdict], "suspected")
        raise NotEvaluated(f"The audit's verdict is {cell.verdict}, which does not settle it.")

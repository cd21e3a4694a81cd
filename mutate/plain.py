"""The plain engine, which defines what a status means: edit a copy, run the suite afresh."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext

from ..core.errors import NotEvaluated
from ..core.syntax import language_of
from ..rules.operators.table import table_for
from ..trial.baseline import last_words, some_of
from ..trial.lab import Lab
from ..trial.runner import Run, Trial
from .mutant import Decision, Findings, Mutant

ROUTE = "plain"
ENDED_PROCESS = "it ends the process before the tests are done"
OVER_MEMORY = "it goes past the memory cap"


def breaks_import(message: str) -> str:
    return f"it breaks an import: {last_words(message)}"


def not_loaded(files: Sequence[str]) -> NotEvaluated:
    return NotEvaluated(
        f"The tests pass even with {some_of(files)} broken on purpose, so they load another copy "
        "or none. Check --source, and how the tests import the project."
    )


class PlainEngine:
    """It runs its baseline when it is first asked, so a run that never needs it pays nothing."""

    def __init__(self, lab: Lab, findings: Findings, exhaustive: bool = False) -> None:
        self._lab, self._findings, self._exhaustive = lab, findings, exhaustive
        self._lock = threading.Lock()
        self._passing: list[str] = []
        self._alone = False

    def prepare(self, files: Sequence[str] = ()) -> None:
        """Run the baseline. With `files`, also prove that the tests load them."""
        with self._lock:
            if self._passing:
                return
            lab = self._lab
            self._findings.flaky |= lab.flaky
            if files and not lab.loads(files):
                raise not_loaded(files)
            self._passing = lab.baseline.tests("passed")
            self._findings.tests = self._findings.tests or self._passing
            # Tests that share a port or a fixed path would kill each other's mutants.
            if lab.jobs > 1 and any(map(self._failures, lab.run_all([Trial()] * 2))):
                self._alone = True
                self._findings.notes.append(
                    "Two runs of the suite at once fail, so one ran at a time."
                )

    def decide(self, mutant: Mutant) -> Decision:
        self.prepare()
        source = self._lab.project.source(mutant.file)
        edited, table = source.edited([mutant.edit]), table_for(language_of(mutant.file))
        assert table
        if table.malformed(edited) and not table.malformed(source):
            return Decision("invalid", ROUTE)
        flaky = self._findings.flaky
        while True:
            fail_fast = not (self._exhaustive or flaky)
            trial = Trial.of(edited, fail_fast=fail_fast)
            run = self._run(trial)
            if run.ending != "finished" or not (failed := self._failures(run)):
                decision = self._without_failure(run, table.compiled)
                if decision.status != "survived" or not (fail_fast and run.tests("failed")):
                    return decision
            # A test that does not fail twice fails by chance.
            elif confirmed := [t for t in self._failures(self._run(trial)) if t in failed]:
                return Decision(
                    "killed", ROUTE, tuple(confirmed[: None if self._exhaustive else 1])
                )
            else:
                flaky.update(failed)

    def _run(self, trial: Trial) -> Run:
        with self._lock if self._alone else nullcontext():
            return self._lab.run(trial)

    def _failures(self, run: Run) -> list[str]:
        return [test for test in run.tests("failed") if test not in self._findings.flaky]

    def _without_failure(self, run: Run, compiled: bool) -> Decision:
        running = tuple(run.tests("missing")[:1])
        match run.ending:
            case "timeout" if failed := self._failures(run):
                return Decision("killed", ROUTE, tuple(failed))
            case "timeout":
                return Decision("timeout", ROUTE, running)
            case "memory":
                return Decision("killed", ROUTE, running, OVER_MEMORY)
            case "broken":
                message = next(iter(run.errors.values()), run.output)
                if compiled or last_words(message).startswith(("SyntaxError", "IndentationError")):
                    return Decision("invalid", ROUTE)
                return Decision("killed", ROUTE, reason=breaks_import(message))
            case "crashed":
                return Decision("killed", ROUTE, running, ENDED_PROCESS)
        if running or not run.results:
            return Decision("killed", ROUTE, running, ENDED_PROCESS)
        return Decision("survived", ROUTE)

"""The plain engine, which defines what a status means: edit a copy, run the suite afresh."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

from ...languages.operators import Table
from ...languages.registry import language_for
from ...trial.baseline import last_words
from ...trial.confirm import confirmed_failures, flaky_in_suite, not_passing
from ...trial.lab import Lab
from ...trial.loading import loads, require_loaded
from ...trial.runner import Run, Trial
from ..mutant import Decision, Findings, Mutant

ROUTE = "plain"
ENDED_PROCESS = "it ends the process before the tests are done"
OVER_MEMORY = "it goes past the memory cap"


def breaks_import(message: str) -> str:
    return f"it breaks an import: {last_words(message)}"


class PlainEngine:
    """Runs the suite for each mutant.

    The baseline is lazy, so it costs nothing if it is not needed.
    """

    def __init__(
        self, lab: Lab, files: Sequence[str], findings: Findings, exhaustive: bool
    ) -> None:
        self._lab, self._files, self._findings, self._exhaustive = lab, files, findings, exhaustive
        self._lock = threading.RLock()
        self._prepared = False
        self._loaded = True

    def prepare(self) -> None:
        lab, findings = self._lab, self._findings
        with self._lock:
            if self._prepared:
                return
            findings.flaky.update(lab.flaky)
            findings.tests = findings.tests or lab.baseline.tests("passed")
            self._loaded = loads(lab, self._files)
            if not self._loaded:
                require_loaded(lab, self._files)
            if lab.jobs > 1 and not findings.one_at_a_time and self._runs_collide():
                findings.one_at_a_time = True
                findings.notes.append("Two runs of the suite at once fail, so one ran at a time.")
            self._prepared = True

    def decide(self, mutant: Mutant) -> Decision:
        self.prepare()
        source = self._lab.project.source(mutant.file)
        edited, table = source.edited([mutant.edit]), language_for(mutant.file).operators()
        if table.malformed(edited) and not table.malformed(source):
            return Decision("invalid", ROUTE)
        if not self._loaded:
            return Decision("no_coverage", ROUTE, covering=0)
        tolerated = set(self._findings.flaky)
        while True:
            trial = Trial.of(edited, fail_fast=not (self._exhaustive or tolerated))
            run = self._run(trial)
            failed = [test for test in run.tests("failed") if test not in tolerated]
            if not failed or run.ending == "broken":
                return self._without_failure(run, table)
            again = partial(self._failing_again, trial)
            if killers := confirmed_failures(failed, again):
                return Decision(
                    "killed", ROUTE, tuple(killers if self._exhaustive else killers[:1])
                )
            self._look_for_flaky_tests()
            tolerated.update(failed)

    def _failing_again(self, trial: Trial, tests: Sequence[str]) -> list[str]:
        failing = not_passing(self._run(trial), tests)
        return [test for test in failing if test not in self._findings.flaky]

    def _run(self, trial: Trial) -> Run:
        with self._lock if self._findings.one_at_a_time else nullcontext():
            return self._lab.run(trial)

    def _runs_collide(self) -> bool:
        """Tests that share a port or a fixed path would kill each other's mutants."""
        failed = {test for run in self._lab.run_all([Trial()] * 2) for test in run.tests("failed")}
        if failed - self._findings.flaky:
            self._look_for_flaky_tests()
        return bool(failed - self._findings.flaky)

    def _look_for_flaky_tests(self) -> None:
        self._findings.flaky.update(flaky_in_suite(self._run))

    def _without_failure(self, run: Run, table: Table) -> Decision:
        running = tuple(run.tests("missing")[:1])
        if run.ending == "timeout":
            return Decision("timeout", ROUTE, running)
        if run.ending == "memory":
            return Decision("killed", ROUTE, running, OVER_MEMORY)
        if run.ending == "broken":
            message = next(iter(run.errors.values()), run.output)
            if table.rejected(message):
                return Decision("invalid", ROUTE)
            return Decision("killed", ROUTE, reason=breaks_import(message))
        if run.ending == "crashed" or running or not run.results:
            return Decision("killed", ROUTE, running, ENDED_PROCESS)
        return Decision("survived", ROUTE)

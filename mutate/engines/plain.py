"""The plain engine, which defines what a status means: edit a copy, run the suite afresh."""

import copy
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...core.source import Source
from ...languages.operators import Table
from ...languages.registry import language_for
from ...trial.baseline import last_words
from ...trial.confirm import confirmed_failures, flaky_in_suite, not_passing
from ...trial.lab import Lab
from ...trial.loading import loads, require_loaded
from ...trial.reaching import can_clear
from ...trial.runner import Run, Trial
from ...trial.runners.python.runner import PythonRunner
from ..collisions import Turns
from ..mutant import Decision, Findings, Mutant

ROUTE = "plain"
ENDED_PROCESS = "it ends the process before the tests are done"
OVER_MEMORY = "it goes past the memory cap"
_NO_COVERAGE = Decision("no_coverage", ROUTE, covering=0)

_Tests = tuple[str, ...] | None


def breaks_import(message: str) -> str:
    return f"it breaks an import: {last_words(message)}"


class NeedsWholeSuite(Exception):
    """A mutant survives the tests that reach it, but may leave state that other tests see."""


class PlainEngine:
    """Runs the suite for each mutant, or the tests that it is told can reach the mutant.

    The baseline is lazy, so it costs nothing if it is not needed.
    """

    def __init__(
        self, lab: Lab, files: Sequence[str], findings: Findings, exhaustive: bool, turns: Turns
    ) -> None:
        self._lab, self._files, self._findings, self._exhaustive = lab, files, findings, exhaustive
        self._lock, self._turns = threading.RLock(), turns
        self._prepared = False
        self._loaded = True
        self._passes: dict[_Tests, bool] = {}

    def prepare(self) -> None:
        lab, findings = self._lab, self._findings
        with self._lock:
            if self._prepared:
                return
            with self._turns.alone():
                findings.flaky.update(lab.flaky)
                findings.tests = findings.tests or lab.baseline.tests("passed")
                self._loaded = loads(lab, self._files)
                if not self._loaded:
                    require_loaded(lab, self._files)
            self._prepared = True

    def decide(self, mutant: Mutant, reaching: Sequence[str] | None = None) -> Decision:
        self.prepare()
        source = self._lab.project.source(mutant.file)
        edited, table = source.edited([mutant.edit]), language_for(mutant.file).operators()
        if table.malformed(edited) and not table.malformed(source):
            return Decision("invalid", ROUTE)
        if not self._loaded:
            return _NO_COVERAGE
        runner = self._lab.runner
        if isinstance(runner, PythonRunner):
            if runner.launch.before or runner.launch.after:
                reaching = None  # The command's other steps may check the source themselves.
            elif reaching == []:
                return _NO_COVERAGE
        tests = tuple(self._one_that_builds(mutant.file) if reaching == [] else reaching or ())
        chosen = next(each for each in (tests or None, None) if self._passes_unedited(each))
        decision = self._by_running(edited, table, chosen)
        if decision.status != "survived":
            return decision
        if reaching == []:
            return _NO_COVERAGE
        return (
            self.decide_alone(mutant) if chosen and not can_clear(self._lab, chosen) else decision
        )

    def decide_alone(self, mutant: Mutant) -> Decision:
        """By the whole suite. No other such run is under way, so none can collide with it."""
        self.prepare()
        edited = self._lab.project.source(mutant.file).edited([mutant.edit])
        with self._lock:
            return self._by_running(edited, language_for(mutant.file).operators(), None)

    def _one_that_builds(self, file: str) -> list[str]:
        """A mutant that no test runs may still be refused by a compiler."""
        lab = self._lab
        users = lab.coverage.tests_using(file).intersection(lab.baseline.tests("passed"))
        return sorted(sorted(users), key=lab.coverage.seconds)[:1]

    def _by_running(self, edited: Source, table: Table, tests: _Tests) -> Decision:
        tolerated = set(self._findings.flaky)
        while True:
            trial = Trial.of(edited, tests=tests, fail_fast=not (self._exhaustive or tolerated))
            if tests is None:  # In a part of the suite, a test may have set-up to do for others.
                trial = replace(trial, usual_seconds=self._lab.baseline.seconds_by_test)
            run = self._run(trial)
            failed = [test for test in run.tests("failed") if test not in tolerated]
            if not failed or run.ending == "broken":
                return self._without_failure(run, table)
            again = partial(self._failing_again, trial)
            if killers := confirmed_failures(failed, again):
                return Decision(
                    "killed", ROUTE, tuple(killers if self._exhaustive else killers[:1])
                )
            with self._turns.alone():
                self._look_for_flaky_tests(tests)
            tolerated.update(failed)

    def _failing_again(self, trial: Trial, tests: Sequence[str]) -> list[str]:
        failing = not_passing(self._run(trial), tests)
        return [test for test in failing if test not in self._findings.flaky]

    def _run(self, trial: Trial) -> Run:
        with self._turns.alone() if self._findings.one_at_a_time else self._turns.together():
            return self._lab.run(trial)

    def _passes_unedited(self, tests: _Tests) -> bool:
        with self._lock:
            if tests not in self._passes:
                with self._turns.alone():
                    self._passes[tests] = self._control(tests)
        return self._passes[tests]

    def _control(self, tests: _Tests) -> bool:
        """Whether these tests pass without the rest of the suite running before them.

        They are run twice at once, since tests that share a resource would kill each other's
        mutants. A test may also fail only because its writes are contained.
        """
        findings = self._findings
        at_once = self._lab.jobs > 1 and not findings.one_at_a_time
        is_needed = tests is not None or self._is_contained
        failed = self._failing(tests, 2 if at_once else int(is_needed))
        if failed and self._gives_up_containment(tests):
            failed = self._failing(tests, 1 + at_once)
        if failed and tests is not None and self._failing(tests, 1):
            return False
        if failed:
            self._look_for_flaky_tests(tests)
            findings.one_at_a_time |= at_once and bool(failed - findings.flaky)
        return True

    @property
    def _is_contained(self) -> bool:
        return bool(self._lab.containment and self._lab.containment.is_active)

    def _gives_up_containment(self, tests: _Tests) -> bool:
        """It does if a test fails twice with it, and then passes twice without it."""
        if not self._is_contained or not (failed := self._failing(tests, 1)):
            return False
        free = copy.copy(self._lab)
        free.containment = None
        for _ in range(2):
            failed = failed and failed.intersection(free.run(Trial(tests=tests)).tests("passed"))
        if failed and self._lab.containment:
            self._lab.containment.give_up(f"{min(failed)} fails when such writes are discarded")
        return bool(failed)

    def _failing(self, tests: _Tests, at_once: int) -> set[str]:
        runs = self._lab.run_all([Trial(tests=tests)] * at_once)
        failed = (not_passing(run, tests) if tests else self._worse(run) for run in runs)
        return set().union(*failed) - self._findings.flaky

    def _worse(self, run: Run) -> set[str]:
        """The tests of the whole suite that fail, or that no longer run."""
        passed = self._lab.baseline.tests("passed")
        absent = passed if run.ending != "finished" else {*run.tests("skipped")} & {*passed}
        return {*run.tests("failed"), *not_passing(run, absent)}

    def _look_for_flaky_tests(self, tests: _Tests) -> None:
        self._findings.flaky.update(flaky_in_suite(lambda _: self._lab.run(Trial(tests=tests))))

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

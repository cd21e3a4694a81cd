"""The plain engine, which defines what a status means: edit a copy, run the suite afresh."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext

from ...core.errors import NotEvaluated
from ...core.project import Project
from ...languages.operators import Table, table_for
from ...languages.syntax import language_of
from ...project.layout import layout_of
from ...trial.baseline import last_words, some_of
from ...trial.lab import Lab
from ...trial.runner import Run, Trial
from ..mutant import Decision, Findings, Mutant

ROUTE = "plain"
ENDED_PROCESS = "it ends the process before the tests are done"
OVER_MEMORY = "it goes past the memory cap"
_CONTROLS_FOR_A_DOUBTED_TEST = 4


def breaks_import(message: str) -> str:
    return f"it breaks an import: {last_words(message)}"


def files_to_break(project: Project, files: Sequence[str]) -> list[str]:
    """The files to break, to prove that the tests load our copy.

    It takes all product files of these languages, since no test may load a new file yet.
    """
    layout, languages = layout_of(project), set(map(language_of, files))
    return sorted({*files, *(file for file in layout.product if language_of(file) in languages)})


class NotLoaded(NotEvaluated):
    """A suite runs none of the code in the copy."""


def not_loaded(files: Sequence[str]) -> NotLoaded:
    return NotLoaded(
        f"The tests pass even with {some_of(files)} broken on purpose, so they load another copy "
        "or none. Check --source, and how the tests import the project."
    )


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
            self._loaded = lab.loads(self._files)
            if not self._loaded and not lab.loads(files_to_break(lab.project, self._files)):
                raise not_loaded(self._files)
            if lab.jobs > 1 and not findings.one_at_a_time and self._runs_collide():
                findings.one_at_a_time = True
                findings.notes.append("Two runs of the suite at once fail, so one ran at a time.")
            self._prepared = True

    def decide(self, mutant: Mutant) -> Decision:
        self.prepare()
        source = self._lab.project.source(mutant.file)
        edited, table = source.edited([mutant.edit]), table_for(language_of(mutant.file))
        assert table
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
            excused = {*self._run(trial).tests("passed"), *self._findings.flaky}
            if killers := [test for test in failed if test not in excused]:
                return Decision(
                    "killed", ROUTE, tuple(killers if self._exhaustive else killers[:1])
                )
            self._look_for_flaky_tests()
            tolerated.update(failed)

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
        """Rerun the unedited suite.

        Only a failure there proves flakiness, as a mutant may add its own.
        """
        for _ in range(_CONTROLS_FOR_A_DOUBTED_TEST):
            self._findings.flaky.update(self._run(Trial()).tests("failed"))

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

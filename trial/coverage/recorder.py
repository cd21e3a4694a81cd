"""Runs a suite's baseline with probes. Wherever a test fails so, a plain run has the last word."""

import math
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Literal

from msgspec import structs

from ...core.project import Project
from ...languages.registry import languages
from ..baseline import Attempt
from ..combined import parts_of
from ..detect import languages_tested
from ..kinds import kind_of
from ..limits import Limits
from ..runner import TRIED_BUILDS, Learner, Run, Runner, Trial, whole_file
from ..suites import OutOfTime, Suites
from ..workspace import Workspace
from .answers import Coverage
from .probes import Probes
from .recording import Recording
from .reuse import Earlier, Store
from .trace import Trace, read_trace, start_trace

Mode = Literal["off", "fresh", "cached"]
"""Whether the baseline is recorded, and whether an earlier one may stand for part of it."""

_RunTrial = Callable[[Runner, Trial], Run]


class Recorder:
    def __init__(self, project: Project, runner: Runner, mode: Mode) -> None:
        self._project, self._mode = project, mode
        self._parts = parts_of(runner)
        self._probes: dict[frozenset[str], Probes] = {}
        self._recordings: dict[int, Recording] = {}

    def recording(self, attempt: Attempt, end: float = math.inf) -> Attempt:
        """Wrap `attempt`, so that the first run of each whole suite is recorded.

        It raises OutOfTime at once if the stored record shows that the run would outlast `end`.
        """

        def recorded(runner: Runner, trial: Trial, patience: float | None) -> Run:
            number = self._number_of(runner)
            if trial != Trial() or number is None or not self._is_recordable(runner):
                return attempt(runner, trial, patience)
            recording = self._record(number, lambda each, one: attempt(each, one, patience), end)
            self._recordings[number] = recording
            return recording.run

        return recorded

    def coverage(self, suites: Suites) -> Coverage:
        """A suite may have lost tests since it was recorded, and then has another runner."""
        recordings = []
        for suite in suites.started:
            tests = suite.run.results.keys()
            own = (each for each in self._recordings.values() if tests <= each.run.results.keys())
            unread = Probes(self._project, _languages(suite.runner), read=False)
            known = next(own, Recording(unread, Trace(), suite.run))
            recordings.append(replace(known, run=suite.run))
        return Coverage(suites.run, recordings)

    def _number_of(self, runner: Runner) -> int | None:
        return next((number for number, part in enumerate(self._parts) if part is runner), None)

    def _is_recordable(self, runner: Runner) -> bool:
        kind = kind_of(runner)
        can = self._mode != "off" and kind is not None and kind.takes_probes
        return can and bool(self._probes_for(runner).owners)

    def _probes_for(self, runner: Runner) -> Probes:
        if (tested := _languages(runner)) not in self._probes:
            self._probes[tested] = Probes(self._project, tested)
        return self._probes[tested]

    def _record(self, number: int, run: _RunTrial, end: float) -> Recording:
        runner = self._parts[number]
        probes = self._probes_for(runner)
        store = Store(probes, runner, number) if self._mode == "cached" else None
        earlier = store.load() if store else None
        if earlier:
            _require_time(earlier.seconds, end)
        recording, failing = _updated(earlier, runner, probes, run) if earlier else (None, ())
        if not recording:
            _require_time(store.seconds if store else 0, end, failing)
            recording = _whole(runner, probes, run)
        if store:
            store.save(recording)
        return recording


def _languages(runner: Runner) -> frozenset[str]:
    every = (grammar.reported_as for each in languages() for grammar in each.syntax.grammars)
    return frozenset(languages_tested(runner) or every)


def _whole(runner: Runner, probes: Probes, run: _RunTrial) -> Recording:
    probed = _probed(runner, probes, run, None)
    if _stands(runner, probed.run, run):
        return probed
    _adopt(runner, None)
    plain = run(runner, Trial())
    before = probed.run.results
    agreeing = {t for t, now in plain.results.items() if _outcome(probed.run, t) == now.outcome}
    differing = [test for test in plain.results if test not in agreeing]
    is_whole = plain.ending == probed.run.ending == "finished" and before.keys() == {*plain.results}
    if is_whole and differing and {*differing} <= {*probed.run.tests("failed")}:
        again = _probed(runner, probes, run, differing).run
        if {*differing} <= {*again.tests("passed")}:  # They are flaky, which the lab has to know.
            plain = replace(plain, results={**plain.results, **{t: before[t] for t in differing}})
    groups = {test: group for test, group in probed.trace.groups.items() if test in agreeing}
    is_cut_short = probed.run.ending not in ("finished", "broken")
    trace = Trace() if is_cut_short else structs.replace(probed.trace, groups=groups)
    return Recording(probes, trace, plain)


def _require_time(seconds: float, end: float, failing: Collection[str] = ()) -> None:
    if time.monotonic() + seconds > end:
        raise OutOfTime(failing)


def _updated(
    earlier: Earlier, runner: Runner, probes: Probes, run: _RunTrial
) -> tuple[Recording | None, Collection[str]]:
    """The stored recording with its stale tests run again, or else the files that then failed."""
    _adopt(runner, earlier.run)
    fresh = _probed(runner, probes, run, earlier.stale) if earlier.stale else None
    # A test may fail only for want of the others, so a new failure is left to the whole suite.
    recording = earlier.merged(fresh)
    if recording and (not fresh or _stands(runner, fresh.run, run)):
        _adopt(runner, recording.run)
        return recording, ()
    _adopt(runner, None)
    return None, fresh.run.failing_files if fresh else ()


def _stands(runner: Runner, probed: Run, run: _RunTrial) -> bool:
    """Whether a run without probes would end the same. Only what failed is run for that."""
    failed, errors = probed.tests("failed"), probed.errors
    if probed.ending not in ("finished", "broken") or probed.tests("missing"):
        return False
    if not failed and not errors:
        return True
    if TRIED_BUILDS in probed.facts or (errors and not probed.tests("passed")):
        return False
    plain = run(runner, Trial(tests=[*failed, *map(whole_file, errors)], is_baseline=True))
    return plain.errors.keys() == errors.keys() and {*failed} <= {*plain.tests("failed")}


def _outcome(run: Run, test: str) -> str | None:
    return run.results[test].outcome if test in run.results else None


def _adopt(runner: Runner, run: Run | None) -> None:
    if isinstance(runner, Learner):
        runner.adopt(run)


def _probed(
    runner: Runner, probes: Probes, run: _RunTrial, tests: Sequence[str] | None
) -> Recording:
    probing = _ProbingRunner(runner, probes)
    outcome = run(probing, Trial(tests=tests, is_baseline=True))
    return Recording(probes, probing.trace, outcome)


class _ProbingRunner:
    """Puts the probes into the workspace that a run is given, and reads the trace from it."""

    def __init__(self, runner: Runner, probes: Probes) -> None:
        self._runner, self._probes = runner, probes
        self.name, self.kept = runner.name, runner.kept
        self.folder, self.advice = runner.folder, runner.advice
        self.trace = Trace()

    def without(self, tests: Collection[str], files: Collection[str]) -> Runner:
        return _ProbingRunner(self._runner.without(tests, files), self._probes)

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        folder = workspace.private / "trace"
        start_trace(folder, self._probes)
        trial = replace(trial, files=self._probes.install(workspace, folder))
        workspace.apply(trial.files)
        workspace.trace = folder
        try:
            run = self._runner.run(workspace, trial, limits)
        finally:
            workspace.trace = None
        self.trace = read_trace(folder, workspace.root, self._probes, run.results)
        # What the run wrote itself is no input to it.
        self.trace.inputs -= {
            p for p in self.trace.inputs if p.startswith(f"{workspace.temporary}/")
        }
        return run

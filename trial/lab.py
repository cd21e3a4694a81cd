"""The entry point for running trials. A `Lab` holds a project's runner, workspaces and baseline."""

import copy
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any, Self, TypeVar

from ..core.errors import NotEvaluated
from ..core.project import Project
from .affected import run_at_base
from .baseline import not_loading, require_green
from .containment import Containment
from .coverage.answers import Coverage
from .coverage.recorder import Mode, Recorder
from .detect import runner_for
from .limits import Limits
from .runner import Run, Runner, Trial
from .running import remark_on, run_in, run_watched
from .sandbox import Sandbox
from .scratch import sweep
from .suites import OutOfTime, Suites, start_suites
from .workspace import Cancelled, Workspace
from .workspaces import Workspaces, require_room

_Answer = TypeVar("_Answer")


class Lab:
    """A context manager. It costs nothing until the first trial, and any thread may use it.

    After `seconds`, each trial that is running or asked for raises Cancelled.

    `end` is the time.monotonic() by which the caller needs a verdict on a change. The whole suite
    gets `share` of the time until then. If it takes longer, the tests nearest to the change run.

    The baseline records `coverage` unless `recording` is "off". With "cached", a baseline from an
    earlier lab is reused for the tests that no edit since then can affect.
    """

    def __init__(
        self,
        project: Project,
        jobs: int | None = None,
        seconds: float | None = None,
        end: float = math.inf,
        recording: Mode = "fresh",
        share: float = 1 / 3,
    ) -> None:
        self.project = project
        self._recording: Mode = recording
        self.jobs = jobs or cores()
        self.end, self._share = end, share
        self._cleanup = ExitStack()
        self._workspaces = Workspaces(project)
        self._cleanup.callback(self._workspaces.close)
        self.is_narrowed = False
        """Whether it is from `only_for`, and lacks some of its suite's tests."""
        self.containment: Containment | None = None
        """Set it on a `copy.copy` of the lab. It holds for every run there but the baseline."""
        self._others: list[Lab] = []
        self._answers: dict[str, Any] = {}
        self._locks: dict[str, threading.Lock] = {}
        if seconds is not None:
            timer = threading.Timer(seconds, self.cancel, [f"The {seconds:g} s allowed ran out."])
            timer.daemon = True
            timer.start()
            self._cleanup.callback(timer.cancel)

    def __enter__(self) -> Self:
        sweep()  # Even a run that the cache answers clears up after one that was killed.
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel("The run was interrupted.")
        self._cleanup.close()

    def beside(self, project: Project, without: Collection[str] = ()) -> "Lab":
        """A lab for another test command or overlay, which is cancelled and closed with this one.

        It does not run the test files in `without`.
        """
        mode: Mode = "fresh" if project.overlay or without else self._recording
        other = self._cleanup.enter_context(Lab(project, self.jobs, recording=mode))
        if without:
            other._answers["runner"] = runner_for(project).without((), without)
        self._others.append(other)
        if self.cancelled:
            other.cancel(self.cancelled)
        return other

    def only(self, tests: Collection[str]) -> "Lab":
        """A lab whose suite is these tests, which pass. It shares this one's workspaces."""
        others = self.baseline.results.keys() - set(tests)
        parts = (one.started[0] for one in self._suites.apart(others, self.baseline.errors))
        return self._with(Suites([part for part in parts if part.run.results]))

    def cancel(self, reason: str) -> None:
        self._workspaces.cancel(reason)
        for other in self._others:
            other.cancel(reason)

    @property
    def cancelled(self) -> str | None:
        """Why trials raise Cancelled, if they do."""
        return self._workspaces.cancelled

    @contextmanager
    def within(self, seconds: float, reason: str) -> Iterator[None]:
        """Trials raise Cancelled once the seconds are spent, until the block is left."""

        def labs() -> list[Lab]:
            return [self, *self._others]

        def pause() -> None:
            for lab in labs():
                lab._workspaces.pause(reason)

        timer = threading.Timer(seconds, pause)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            for lab in labs():
                lab._workspaces.resume()

    @property
    def runner(self) -> Runner:
        """Once the baseline has run, it leaves out tests that hang and suites that do not start."""
        return self._suites.runner if self.has_baseline else self._discovered

    @property
    def sandbox(self) -> Sandbox | None:
        return self._workspaces.sandbox

    @property
    def may_reuse(self) -> bool:
        """Whether what an earlier lab stored may stand for a run."""
        return self._recording == "cached"

    @property
    def has_baseline(self) -> bool:
        return isinstance(self._answers.get("suites"), Suites)

    @property
    def baseline(self) -> Run:
        """The whole suite on the unedited tree. It has tests, but they may fail."""
        return self._suites.run

    @property
    def coverage(self) -> Coverage:
        """Which tests of the baseline ran which functions. It costs no further run."""
        return self._once("coverage", lambda: self._recorder.coverage(self._suites))

    @property
    def at_base(self) -> Run:
        """The whole suite on the base of the change."""

        def run(suites: Suites, trial: Trial) -> Run:
            return self._with(suites).run(trial)

        ask = partial(run_at_base, self.project, self._suites, self.coverage, run)
        return self._once("base", ask)

    @property
    def left_out(self) -> dict[str, str]:
        """What cannot judge a change, and why, through no fault of that change.

        That is a test that fails or hangs at the base too, a file that does not load there either,
        a test that fails only in our copy, and one of several suites that does not start. It costs
        runs if the baseline is red.
        """
        tests, files = self._red_at_base()
        return {
            **self._suites.left_out,
            **dict.fromkeys(files, "It does not load at the base either."),
            **dict.fromkeys(tests, "It fails at the base too."),
            **dict.fromkeys(self._red_in_a_copy, "It fails only in a copy of the project."),
        }

    @property
    def is_partial(self) -> bool:
        """Whether some tests are left out only for want of time."""
        return bool(self._suites.unrun)

    @property
    def judges(self) -> list["Lab"]:
        """A lab for each suite, without what is `left_out`. They share this one's workspaces."""
        return self._once("judges", self._judges)

    def only_for(self, tests: Collection[str], whole_files: bool = True) -> "Lab":
        """One of the `judges`, without the test files that these tests do not need."""
        if not (suites := self._suites.only_for(self.project, tests, whole_files)):
            return self
        lab = self._with(suites)
        lab._answers["flaky"], lab.is_narrowed = self.flaky, True
        return lab

    @property
    def flaky(self) -> frozenset[str]:
        """The tests that failed in the baseline only by chance. Raises unless it is else green."""
        return self._once("flaky", self._flaky)

    @property
    def limits(self) -> Limits:
        return Limits.over(self.baseline.usage, self.project.settings.memory)

    def run(self, trial: Trial, limits: Limits | None = None) -> Run:
        limits = limits or self.limits
        with self.workspace() as workspace:
            return run_in(workspace, self.runner, trial, limits)

    def control(self, trial: Trial) -> Run:
        """A control run, as close to the user's own as it can be.

        Use it before blaming the project.
        """
        limits = self.limits
        with self._workspaces.control(self._discovered.kept) as workspace:
            return run_in(workspace, self.runner, trial, limits)

    def require_room(self) -> None:
        """Call this before trusting a failure: on a full disk, tests fail whatever the edit."""
        require_room()

    def run_all(self, trials: Iterable[Trial]) -> Iterator[Run]:
        """Run trials on all workers, and give their runs in the same order."""
        limits = self.limits
        pool = ThreadPoolExecutor(self.jobs)
        try:
            yield from pool.map(lambda trial: self.run(trial, limits), trials)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def workspace(self) -> AbstractContextManager[Workspace]:
        """A workspace that equals the project, for the caller alone."""
        return self._workspaces.workspace(self._discovered.kept, self.containment)

    @property
    def _discovered(self) -> Runner:
        return self._once("runner", lambda: runner_for(self.project))

    @property
    def _recorder(self) -> Recorder:
        new = partial(Recorder, self.project, self._discovered, self._recording)
        return self._once("recorder", new)

    @property
    def _suites(self) -> Suites:
        return self._once("suites", self._start)

    def _once(self, question: str, answer: Callable[[], _Answer]) -> _Answer:
        """Compute an answer once.

        A refusal is cached too, so a suite that does not start is tried once.
        """
        with self._locks.setdefault(question, threading.Lock()):
            if question not in self._answers:
                try:
                    self._answers[question] = answer()
                except Cancelled:
                    raise
                except NotEvaluated as refusal:
                    self._answers[question] = refusal
        known: _Answer | NotEvaluated = self._answers[question]
        if isinstance(known, NotEvaluated):
            raise known
        return known

    def _start(self) -> Suites:
        runs: list[Run] = []
        cut = time.monotonic() + (self.end - time.monotonic()) * self._share

        def attempt(
            runner: Runner, trial: Trial, stall_seconds: float | None, end: float = math.inf
        ) -> Run:
            if time.monotonic() > end:
                raise OutOfTime
            with self._workspaces.workspace(self._discovered.kept) as workspace:
                limits = Limits(self.project.settings.timeout, output=sys.maxsize, end=end)
                runs.append(run := run_watched(workspace, runner, trial, limits, stall_seconds))
            return run

        with self._blaming_the_sandbox(runs):
            recording = self._recorder.recording
            with_deadline = recording(partial(attempt, end=cut), cut) if cut < math.inf else None
            return start_suites(self.project, self._discovered, recording(attempt), with_deadline)

    def _red_at_base(self) -> tuple[list[str], list[str]]:
        baseline = self.baseline
        if not self.project.change or not (baseline.tests("failed") or baseline.errors):
            return [], []
        failed = set(self.at_base.tests("failed"))
        tests = [test for test in baseline.tests("failed") if test in failed]
        return tests, [file for file in baseline.errors if file in self.at_base.errors]

    @property
    def _red_in_a_copy(self) -> list[str]:
        def find() -> list[str]:
            old = set(self._red_at_base()[0])
            failed = [test for test in self.baseline.tests("failed") if test not in old]
            # Each is run alone first, which is quick, and then in its place in the whole suite.
            for tests in (failed, None):
                passed = set(self.control(Trial(tests=tests)).tests("passed") if failed else ())
                failed = [test for test in failed if test in passed]
            again = set(self.run(Trial()).tests("failed") if failed else ())
            return [test for test in failed if test in again]  # The others are flaky.

        return self._once("copy", find)

    def _judges(self) -> list["Lab"]:
        tests, files = self._red_at_base()
        return list(map(self._with, self._suites.apart([*tests, *self._red_in_a_copy], files)))

    def _with(self, suites: Suites) -> "Lab":
        lab = copy.copy(self)
        lab._answers = {"runner": self._discovered, "recorder": self._recorder, "suites": suites}
        lab._locks = {}
        return lab

    def _flaky(self) -> frozenset[str]:
        first = self.baseline
        with self._blaming_the_sandbox([first]):
            if first.errors:
                raise not_loading(self.project, self.runner, first)
            return require_green(first, self.run(Trial()) if first.tests("failed") else first)

    @contextmanager
    def _blaming_the_sandbox(self, runs: list[Run]) -> Iterator[None]:
        try:
            yield
        except NotEvaluated as error:
            if isinstance(error, Cancelled) or not runs or not self.sandbox:
                raise
            problem, *log = str(error).split("\n")
            raise NotEvaluated("\n".join([f"{problem} {remark_on(runs[-1])}", *log])) from None


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

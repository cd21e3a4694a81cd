"""A `check` that its caller can end at any moment, and still have what was known by then.

The work runs in a thread of its own, since reading a large tree or waiting for git cannot be timed
from within.
"""

import ctypes
import math
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from ..core.model.report import Report, bare_report
from ..core.progress import Progress, silent
from ..core.project import Project
from ..languages.syntax import keeping_trees
from ..trial.coverage.recorder import Mode
from ..trial.lab import Lab
from .run import Plan, cut_short, reports

INTERRUPTED = "The run was interrupted."

# Some time before the deadline is reserved for removing the copies and writing the report.
_KEPT_SHARE, _MOST_KEPT_SECONDS = 0.1, 4
# How long a cancelled step may take to return its partial results, and then to clean up.
_HANDOVER_SECONDS, _UNWINDING_SECONDS = 1.5, 1


class _Abandoned(BaseException):
    """Raised in the worker thread to interrupt it, as KeyboardInterrupt does the main thread."""


class TimedCheck:
    """A context manager. Leaving it ends the work, and removes its processes and copies."""

    def __init__(
        self,
        opening: Callable[[], Project],
        plan: Plan,
        jobs: int | None = None,
        deadline: float | None = None,
        started: float | None = None,
        progress: Progress = silent,
    ) -> None:
        """`deadline` is in seconds from `started`, a time.monotonic() that is now by default."""
        self.report: Report = bare_report("check", {}, **plan.pending())
        """The most complete report so far."""
        self._opening, self._plan, self._jobs, self._progress = opening, plan, jobs, progress
        self._deadline, self._end = deadline, math.inf
        if deadline is not None:
            kept = min(deadline * _KEPT_SHARE, _MOST_KEPT_SECONDS)
            self._end = (started or time.monotonic()) + deadline - kept
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._updated, self._done = threading.Event(), threading.Event()
        self._lock = threading.Lock()
        self._cleanup = ExitStack()
        self._lab: Lab | None = None
        self._stopped: str | None = None
        self._error: BaseException | None = None

    def __enter__(self) -> Self:
        self._worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(INTERRUPTED)
        self._cleanup.close()

    def wait(self, seconds: float = 60) -> bool:
        """Wait that long at most for a newer report. Return False once `report` is final."""
        self._updated.wait(max(0, min(seconds, self._end - time.monotonic())))
        self._updated.clear()
        if time.monotonic() >= self._end:
            self.stop(f"The deadline of {self._deadline:g} s was reached.")
        if self._error and not self._stopped:
            raise self._error
        return not (self._stopped or self._done.is_set())

    def stop(self, reason: str) -> None:
        """End the work, unless it is done. What it has not reached is not evaluated."""
        if self._stopped or self._done.is_set():
            return
        self._stopped = reason
        if self._lab:
            self._lab.cancel(reason)
        is_running_tests = self._lab is not None and self._lab.has_baseline
        if not self._done.wait(_HANDOVER_SECONDS if is_running_tests else _HANDOVER_SECONDS / 5):
            self._abandon()
        with self._lock:
            self.report = cut_short(self.report, reason)

    def _abandon(self) -> None:
        """Interrupt the worker. Code that only reads or copies does not check for cancellation."""
        with self._lock:
            if not self._done.is_set():
                thread = ctypes.c_ulong(self._worker.ident or 0)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Abandoned))
        self._worker.join(_UNWINDING_SECONDS / 2)
        # A thread that waits for a child process, such as git, cannot receive the exception. Linux
        # lists a thread's children, so they can be ended.
        with suppress(OSError):
            started = Path(f"/proc/self/task/{self._worker.native_id}/children").read_text()
            for process in started.split():
                os.kill(int(process), signal.SIGTERM)
        self._worker.join(_UNWINDING_SECONDS / 2)

    def _work(self) -> None:
        with suppress(_Abandoned):
            try:
                with keeping_trees():
                    self._check()
            except Exception as error:
                self._error = error
            finally:
                with self._lock:
                    self._done.set()
                self._updated.set()

    def _check(self) -> None:
        self._progress("reading the project", 0, 1)
        project = self._opening()
        # A score from a part of the tests would be too low, and that would be a false finding.
        end = self._end if project.settings.fail_under is None else math.inf
        recording: Mode = "cached" if self._plan.mutation.cache else "fresh"
        self._lab = self._cleanup.enter_context(
            Lab(project, self._jobs, end=end, recording=recording)
        )
        for report in reports(self._lab, self._plan, self._progress):
            with self._lock:
                if not self.report.stopped:
                    self.report = report
            if self._stopped:
                return
            self._updated.set()

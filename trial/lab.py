"""Where every dynamic check runs its trials: one runner, a workspace per worker, one baseline."""

import os
import threading
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

from ..core.bounds import LEAST_ROOM, in_mebibytes
from ..core.errors import NotEvaluated
from ..core.project import Project
from ..core.temporary import temporary_home
from .baseline import require_green, require_tests
from .detect import runner_for
from .limits import Limits
from .runner import Run, Runner, Trial
from .sandbox import Sandbox, sandbox_for, sandbox_remark
from .scratch import has_room, scratch_folder, sweep
from .workspace import Cancelled, Workspace, copy_tree

FORCED_FAILURE = b"@@ deadload checks that the tests load this copy @@\n"


class Lab:
    """A context manager. It costs nothing until the first trial, and any thread may use it.

    After `seconds`, each trial that is running or asked for raises Cancelled.
    """

    def __init__(
        self, project: Project, jobs: int | None = None, seconds: float | None = None
    ) -> None:
        self.project = project
        self.jobs = jobs or cores()
        self._cleanup = ExitStack()
        self._lock = threading.Lock()
        self._baseline_lock = threading.Lock()
        self._baseline: Run | None = None
        self._workspaces: list[Workspace] = []
        self._idle: list[Workspace] = []
        self._others: list[Lab] = []
        self._cancelled: str | None = None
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

    def beside(self, project: Project) -> "Lab":
        """A lab for another test command, which is cancelled and closed with this one."""
        other = self._cleanup.enter_context(Lab(project, self.jobs))
        self._others.append(other)
        if self._cancelled:
            other.cancel(self._cancelled)
        return other

    def cancel(self, reason: str) -> None:
        with self._lock:
            self._cancelled = self._cancelled or reason
        for workspace in self._workspaces:
            workspace.cancel(reason)
        for other in self._others:
            other.cancel(reason)

    @cached_property
    def runner(self) -> Runner:
        return runner_for(self.project)

    @cached_property
    def sandbox(self) -> Sandbox | None:
        return sandbox_for(self.project) if self.project.sandbox else None

    @property
    def baseline(self) -> Run:
        """The whole suite on the unedited tree. It has tests, but they may fail."""
        with self._baseline_lock:
            if self._baseline is None:
                self._baseline = self.run(Trial(), Limits(self.project.settings.timeout))
        with self._blaming_the_sandbox(self._baseline):
            require_tests(self._baseline, self.runner.name)
        return self._baseline

    @cached_property
    def flaky(self) -> frozenset[str]:
        """The tests that failed in the baseline only by chance. Raises unless it is else green."""
        first = self.baseline
        second = self.run(Trial()) if first.tests("failed") else first
        with self._blaming_the_sandbox(first):
            return require_green(first, second)

    @contextmanager
    def _blaming_the_sandbox(self, run: Run) -> Iterator[None]:
        try:
            yield
        except NotEvaluated as error:
            if not self.sandbox:
                raise
            raise NotEvaluated(f"{error} {remark_on(run)}") from None

    @property
    def limits(self) -> Limits:
        return Limits.over(self.baseline.usage, self.project.settings.memory)

    def run(self, trial: Trial, limits: Limits | None = None) -> Run:
        limits = limits or self.limits
        with self.workspace() as workspace:
            for path, data in trial.files.items():
                try:
                    workspace.mirror.write(path, data)
                except ValueError as error:
                    raise NotEvaluated(f"{error}, behind a link. Leave it out.") from None
            run = self.runner.run(workspace, trial, limits)
            if not has_room(workspace.private):
                workspace.restore()  # A trial that filled the disk itself keeps its outcome.
                self.require_room()
            return run

    def require_room(self) -> None:
        """Call this before trusting a failure: on a full disk, tests fail whatever the edit."""
        if not has_room(home := temporary_home()):
            raise NotEvaluated(
                f"The disk that holds {home} is full: trials need {in_mebibytes(LEAST_ROOM)} "
                "beside the copies of the project. Free some space, or set TMPDIR."
            )

    def run_all(self, trials: Iterable[Trial]) -> Iterator[Run]:
        """Run trials on all workers, and give their runs in the same order."""
        limits = self.limits
        pool = ThreadPoolExecutor(self.jobs)
        try:
            yield from pool.map(lambda trial: self.run(trial, limits), trials)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def loads(self, files: Collection[str]) -> bool:
        """Whether the tests load the workspace's copy of any of the files, by a forced failure."""
        passed = self.baseline.tests("passed")
        red = not self.baseline.green
        run = self.run(Trial(dict.fromkeys(files, FORCED_FAILURE), fail_fast=not red))
        return not set(passed) <= set(run.tests("passed"))

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        """A workspace that equals the project, for the caller alone."""
        try:
            workspace = self._take()
            workspace.restore()
            self.require_room()
            try:
                yield workspace
            finally:
                self._idle.append(workspace)
        except OSError as error:
            if self._cancelled:
                raise Cancelled(self._cancelled) from None
            raise NotEvaluated(
                f"Cannot work in a copy of the project: {error}. Free some space, or set TMPDIR."
            ) from error

    def _take(self) -> Workspace:
        with self._lock:
            if self._cancelled:
                raise Cancelled(self._cancelled)
            if self._idle:
                return self._idle.pop()
            folder = self._pristine.parent.with_name(str(len(self._workspaces)))
            workspace = Workspace(self._pristine, folder, self.runner.kept, self.sandbox)
            self._workspaces.append(workspace)
            return workspace

    @cached_property
    def _pristine(self) -> Path:
        """A copy that nothing runs in, so that the user can go on editing during a run."""
        folder = self._cleanup.enter_context(scratch_folder()) / "pristine"
        folder.mkdir()
        pristine = folder / (self.project.root.name or "project")
        copy_tree(self.project.root, pristine)
        return pristine


def remark_on(run: Run) -> str:
    """What to add where a run that should have passed failed in the sandbox."""
    messages = [result.message for result in run.results.values()]
    return sandbox_remark("\n".join([*messages, *run.errors.values(), run.output]))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

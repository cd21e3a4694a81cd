"""Workers that are processes of this machine."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator
from contextlib import suppress
from multiprocessing.connection import Connection, wait

import psutil

from ...trial.scratch import sweep, sweep_after_exit
from ..grading.task import Task
from .job import KILLED_ITS_WORKERS, Job, Jobs, Judged, unjudged

_ATTEMPTS = 2


def on_this_machine(size: int, jobs: Jobs) -> Generator[Judged, None, None]:
    """The standard pool is not used, because one worker's death there fails every job."""
    workers = [_Worker() for _ in range(size)]
    try:
        while True:
            for worker in workers:
                if not worker.busy and (work := next(jobs, None)):
                    worker.take(*work)
            if not (busy := [worker for worker in workers if worker.busy]):
                return
            ready = wait([worker.connection for worker in busy])
            results = [worker.result() for worker in busy if worker.connection in ready]
            yield from filter(None, results)
    finally:
        for worker in workers:
            worker.close()
        sweep()  # A worker that was killed could not remove its copies.


class _Worker:
    """It starts with its first job, and again after it has died."""

    connection: Connection

    def __init__(self) -> None:
        self.busy = False
        self._process: multiprocessing.process.BaseProcess | None = None

    def take(self, job: Job, task: Task | None, attempt: int = 1) -> None:
        if not self._process:
            context = multiprocessing.get_context("spawn")
            self.connection, theirs = context.Pipe()
            with theirs:
                self._process = context.Process(target=_serve, args=(theirs,))
                self._process.start()
        self.busy, self._work = True, (job, task, attempt)
        with suppress(ConnectionError):  # `result` finds that it is dead.
            self.connection.send((job, task))

    def result(self) -> Judged | None:
        """None if it died, and is trying again."""
        self.busy = False
        with suppress(EOFError, OSError):
            judged: Judged = self.connection.recv()
            return judged
        self.close()
        job, task, attempt = self._work
        if attempt == _ATTEMPTS:
            return Judged(unjudged(job.row, job.checks, KILLED_ITS_WORKERS))
        self.take(job, task, attempt + 1)
        return None

    def close(self) -> None:
        if self._process:
            _kill_children(self._process.pid)
            self._process.kill()
            self._process.join()
            self.connection.close()
            self._process = None


def _kill_children(worker: int | None) -> None:
    """A git that is still at work would write into a copy while it is being removed."""
    with suppress(psutil.Error):
        for child in psutil.Process(worker).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def _serve(connection: Connection) -> None:
    # A signal to the whole group is the parent's to act on. This process ends when the parent does.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    from .judging import judge

    with suppress(EOFError, ConnectionError):
        while True:
            connection.send(judge(*connection.recv()))


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _kill_children(os.getpid())
        sweep_after_exit()
        os._exit(1)

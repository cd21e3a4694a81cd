"""Deciding mutants on all workers."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from queue import SimpleQueue

from .mutant import Mutant

_WAITING_PER_JOB = 2


def decide_all(
    mutants: Sequence[Mutant], decide: Callable[[Mutant], None], jobs: int, deadline: float | None
) -> None:
    """Decide mutants until the deadline. Finish any that started, or slow ones would be rare."""
    _Workers(mutants, decide, jobs, deadline).run()


def make_way() -> None:
    """Let another worker take this thread's core, while the tests of its mutant mostly sleep.

    With one job it does nothing, since the tests may then be unable to run side by side.
    """
    if workers := _WORKERS.get(None):
        workers.replace_current()


class _Workers:
    """A thread for each job. One that makes way is replaced, and ends with its mutant."""

    def __init__(
        self,
        mutants: Sequence[Mutant],
        decide: Callable[[Mutant], None],
        jobs: int,
        deadline: float | None,
    ) -> None:
        self._queue, self._decide, self._jobs, self._deadline = (
            iter(mutants),
            decide,
            jobs,
            deadline,
        )
        self._most_waiting = _WAITING_PER_JOB * jobs if jobs > 1 else 0
        self._threads = ThreadPoolExecutor(jobs + self._most_waiting)
        self._ended: SimpleQueue[Future[None]] = SimpleQueue()
        self._lock = threading.Lock()
        self._waiting: set[int] = set()
        self._started, self._stopped = 0, False

    def run(self) -> None:
        try:
            with self._lock:
                for _ in range(self._jobs):
                    self._start()
            ended = 0
            while ended < self._started:
                self._ended.get().result()
                ended += 1
        finally:
            with self._lock:
                self._stopped = True
            self._threads.shutdown(wait=False)

    def replace_current(self) -> None:
        with self._lock:
            is_full = len(self._waiting) >= self._most_waiting
            if not (is_full or self._is_over() or threading.get_ident() in self._waiting):
                self._waiting.add(threading.get_ident())
                self._start()

    def _start(self) -> None:
        self._started += 1
        self._threads.submit(self._work).add_done_callback(self._ended.put)

    def _work(self) -> None:
        _WORKERS.set(self)
        for mutant in self._queue:
            self._decide(mutant)
            if self._is_over() or threading.get_ident() in self._waiting:
                break
        self._waiting.discard(threading.get_ident())

    def _is_over(self) -> bool:
        return self._stopped or (self._deadline is not None and time.monotonic() > self._deadline)


_WORKERS: ContextVar[_Workers] = ContextVar("workers")

"""Workers that are costly to set up, such as a workspace with a warm build."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from queue import LifoQueue
from typing import Generic, TypeVar

from ..trial.lab import Lab
from ..trial.workspace import Workspace

_Bench = TypeVar("_Bench")
_MUTANTS_WORTH_A_BENCH = 20


class GaveUp(Exception):
    """A bench would not build or test as the project's own tool does. The text says how not."""


class Benches(Generic[_Bench]):
    """They are set up when one is first taken, so a run that the cache answers pays nothing.

    All go through each of `phases` at once, which shows if tests share a port or a path.
    """

    def __init__(
        self,
        lab: Lab,
        mutants: int,
        make: Callable[[Workspace], AbstractContextManager[_Bench]],
        phases: Sequence[Callable[[_Bench], None]],
    ) -> None:
        self._lab, self._make, self._phases = lab, make, phases
        self._wanted = min(lab.jobs, mutants // _MUTANTS_WORTH_A_BENCH + 1)
        self._idle: LifoQueue[_Bench] = LifoQueue()
        self._cleanup = ExitStack()
        self._lock = threading.Lock()
        self._ready = False
        self._failure: BaseException | None = None

    @contextmanager
    def take(self) -> Iterator[_Bench]:
        """Raises what setting up raised, such as GaveUp."""
        with self._lock:
            if not self._ready and not self._failure:
                self._set_up()
        if self._failure:
            raise self._failure
        bench = self._idle.get()
        try:
            yield bench
        finally:
            self._idle.put(bench)

    def close(self) -> None:
        self._cleanup.close()

    def _set_up(self) -> None:
        enter = self._cleanup.enter_context
        benches = [enter(self._make(enter(self._lab.workspace()))) for _ in range(self._wanted)]
        for phase in self._phases:
            with ThreadPoolExecutor(len(benches)) as pool:
                jobs = [pool.submit(phase, bench) for bench in benches]
            self._failure = next(filter(None, (job.exception() for job in jobs)), None)
            if self._failure:
                self.close()
                return
        for bench in benches:
            self._idle.put(bench)
        self._ready = True

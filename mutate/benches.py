"""Workers that are costly to set up, such as a workspace with a warm build."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from queue import LifoQueue
from typing import Generic, TypeVar

from ..trial.lab import Lab
from ..trial.workspace import Workspace

_Bench = TypeVar("_Bench")
_MUTANTS_WORTH_A_BENCH = 20


class GaveUp(Exception):
    """A bench would not build or test as the project's own tool does. The text says how not."""


class Benches(Generic[_Bench]):
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._idle: LifoQueue[_Bench] = LifoQueue()
        self.cleanup = ExitStack()

    def set_up(
        self,
        mutants: int,
        make: Callable[[Workspace], _Bench],
        phases: Sequence[Callable[[_Bench], None]],
    ) -> None:
        """All benches take each phase at once, which shows if tests share a port or a path."""
        wanted = min(self._lab.jobs, mutants // _MUTANTS_WORTH_A_BENCH + 1)
        benches = [make(self.cleanup.enter_context(self._lab.workspace())) for _ in range(wanted)]
        pool = ThreadPoolExecutor(wanted)
        try:
            for phase in phases:
                jobs = [pool.submit(phase, bench) for bench in benches]
                if failures := [failure for job in jobs if (failure := job.exception())]:
                    raise failures[0]
        finally:
            pool.shutdown(wait=False)
        for bench in benches:
            self._idle.put(bench)

    @contextmanager
    def take(self) -> Iterator[_Bench]:
        bench = self._idle.get()
        try:
            yield bench
        finally:
            self._idle.put(bench)

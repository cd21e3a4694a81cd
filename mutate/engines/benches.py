"""Workers that are costly to set up, such as a workspace with a warm build."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from queue import LifoQueue
from typing import Generic, TypeVar

from ...trial.lab import Lab
from ...trial.workspace import Workspace

_Bench = TypeVar("_Bench")
_MUTANTS_WORTH_A_BENCH = 20


class GaveUp(Exception):
    """A bench would not build or test as the project's own tool does. The text says how not."""


class Benches(Generic[_Bench]):
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._idle: LifoQueue[_Bench] = LifoQueue()
        self._cleanup = ExitStack()
        self._failure: BaseException | None = None

    def set_up(
        self,
        mutants: int,
        make: Callable[[Workspace], AbstractContextManager[_Bench]],
        phases: Sequence[Callable[[_Bench], None]],
    ) -> None:
        """All go through each phase at once, which shows if tests share a port or a path."""
        enter, wanted = self._cleanup.enter_context, mutants // _MUTANTS_WORTH_A_BENCH + 1
        count = min(self._lab.jobs, wanted)
        benches = [enter(make(enter(self._lab.workspace()))) for _ in range(count)]
        pool = ThreadPoolExecutor(count)
        try:
            for phase in phases:
                errors = [job.exception() for job in [pool.submit(phase, b) for b in benches]]
                if failure := next(filter(None, errors), None):
                    self._failure = failure
                    self.close()
                    return
        finally:
            pool.shutdown(wait=False)  # An interruption must not wait for a build.
        for bench in benches:
            self._idle.put(bench)

    @contextmanager
    def take(self) -> Iterator[_Bench]:
        """Raises what a phase raised, such as GaveUp."""
        if self._failure:
            raise self._failure
        bench = self._idle.get()
        try:
            yield bench
        finally:
            self._idle.put(bench)

    def close(self) -> None:
        self._cleanup.close()

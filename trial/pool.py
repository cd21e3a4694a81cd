"""A pool of things that are costly to make and serve one thread at a time, such as workers."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from queue import Empty, LifoQueue
from typing import Generic, TypeVar

_Member = TypeVar("_Member")
_Value = TypeVar("_Value")


class Pool(Generic[_Member]):
    """It grows whenever all its members are busy, unless `fill` has fixed its size.

    `make` returns a new member, and registers what closes it on the stack that it is given.
    """

    def __init__(self, make: Callable[[ExitStack], _Member]) -> None:
        self.members: list[_Member] = []
        self._make = make
        self._cleanup = ExitStack()
        # The member that was used last has the warmest caches.
        self._idle: LifoQueue[_Member] = LifoQueue()
        self._is_fixed = False
        self._failure: Exception | None = None

    def fill(self, size: int) -> None:
        """Make `size` members now. From then on, `take` waits for one of these."""
        self._is_fixed = True
        for _ in range(size):
            self._idle.put(self._add())

    def each(self, action: Callable[[_Member], _Value]) -> list[_Value]:
        """Apply an action to all members at once, while none is taken. Raises the first error."""
        threads = ThreadPoolExecutor(len(self.members))
        try:
            jobs = [threads.submit(action, member) for member in self.members]
            wait(jobs)
        finally:
            threads.shutdown(wait=False)  # An interruption must not wait for a build.
        return [job.result() for job in jobs]

    def warm_up(self, *steps: Callable[[_Member], None]) -> None:
        """Put all members through each step at once, which shows if tests share a port or a path.

        If a step fails, the pool is closed, and each later `take` raises that error.
        """
        try:
            for step in steps:
                self.each(step)
        except Exception as failure:
            self._failure = failure
            self.close()

    @contextmanager
    def take(self) -> Iterator[_Member]:
        """Lend a member to the caller alone. Any thread may call this."""
        if self._failure:
            raise self._failure
        try:
            member = self._idle.get(block=self._is_fixed)
        except Empty:
            member = self._add()
        try:
            yield member
        finally:
            self._idle.put(member)

    def close(self) -> None:
        self._cleanup.close()

    def _add(self) -> _Member:
        member = self._make(self._cleanup)
        self.members.append(member)
        return member

"""A resident worker: a process that stays alive in a workspace and answers requests.

Requests and replies are lines, whose contents are up to the engine. The time and memory limits
apply to each request, not to the life of the process.
"""

import os
import select
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

import psutil

from .limits import Excess, Limits, Meter
from .process import POLL_SECONDS
from .workspace import Workspace

WorkerEnding = Excess | Literal["crashed"]


class WorkerEnded(Exception):
    """The process died or went past a limit before it had replied."""

    def __init__(self, ending: WorkerEnding) -> None:
        super().__init__(ending)
        self.ending = ending


class Channel:
    """Exchanges lines with one process, over two pipes or one socket that the caller owns.

    The process need not be our child, so this also serves for a fork of a worker. It is first
    measured after `first_poll` seconds, since most replies come sooner and measuring is slow.
    """

    def __init__(
        self, pid: int, requests: int, replies: int, first_poll: float = POLL_SECONDS
    ) -> None:
        self._pid, self._requests, self._replies = pid, requests, replies
        self._first_poll = self._poll_seconds = first_poll
        self._meter: Meter | None = None
        self._unread = bytearray()

    def ask(self, request: bytes | None, limits: Callable[[], Limits]) -> Iterator[bytes]:
        """Send a line, if any, and yield the lines that come back for as long as they are wanted.

        `limits` is called at each measurement, so they may change during a request. Raises
        WorkerEnded, after which the caller must end the process.
        """
        self._meter, self._poll_seconds = None, self._first_poll
        unsent = b"" if request is None else request + b"\n"
        try:
            while unsent:
                self._wait(self._requests, select.POLLOUT, limits)
                unsent = unsent[os.write(self._requests, unsent) :]
            while True:
                yield self._read_line(limits)
        except ConnectionError:
            raise WorkerEnded("crashed") from None

    def _read_line(self, limits: Callable[[], Limits]) -> bytes:
        while b"\n" not in self._unread:
            self._wait(self._replies, select.POLLIN, limits)
            if not (chunk := os.read(self._replies, 1 << 18)):
                raise WorkerEnded("crashed")
            self._unread += chunk
        line, _, self._unread = self._unread.partition(b"\n")
        return bytes(line)

    def _wait(self, descriptor: int, event: int, limits: Callable[[], Limits]) -> None:
        poll = select.poll()
        poll.register(descriptor, event)
        while not poll.poll(self._poll_seconds * 1000):
            # A death need not close the pipe, and the process may have replied just before it.
            if self._is_dead() and not poll.poll(0):
                raise WorkerEnded("crashed")
            self._meter = self._meter or Meter(self._pid)
            self._poll_seconds = min(2 * self._poll_seconds, POLL_SECONDS)
            if excess := limits().excess(self._meter.read()):
                raise WorkerEnded(excess)

    def _is_dead(self) -> bool:
        try:
            return psutil.Process(self._pid).status() == psutil.STATUS_ZOMBIE
        except psutil.Error:
            return True


class Worker:
    """Owns one supervised process at a time, and can be started again after it has stopped.

    The process reads the named pipe `requests` and writes to the named pipe `replies`. They have
    names so that a process which the tool starts for itself can open them too.
    """

    def __init__(self, workspace: Workspace) -> None:
        folder = Path(tempfile.mkdtemp(dir=workspace.private))
        self.requests, self.replies = folder / "requests", folder / "replies"
        self._workspace = workspace
        self._cleanup = ExitStack()
        self._channel: Channel | None = None

    @property
    def is_running(self) -> bool:
        return self._channel is not None

    def start(self, command: Sequence[str], env: Mapping[str, str], folder: str = ".") -> None:
        self.stop()
        requests, replies = self._open(self.requests), self._open(self.replies)
        process = self._workspace.start(command, env, folder=folder)
        self._cleanup.callback(process.wait, Limits(0))
        self._cleanup.callback(process.stop)
        self._channel = Channel(process.pid, requests, replies)

    def ask(self, request: bytes | None, limits: Limits) -> Iterator[bytes]:
        """As `Channel.ask`, but the worker has been stopped when this raises WorkerEnded."""
        assert self._channel
        try:
            yield from self._channel.ask(request, lambda: limits)
        except WorkerEnded:
            self.stop()
            self._workspace.raise_if_cancelled()
            raise

    def stop(self) -> None:
        """End the process and all that it started, if it is running."""
        self._channel = None
        self._cleanup.close()

    def _open(self, path: Path) -> int:
        """Open a new pipe at both ends, so that it lasts while readers and writers come and go."""
        path.unlink(missing_ok=True)
        os.mkfifo(path)
        pipe = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        self._cleanup.callback(os.close, pipe)
        return pipe

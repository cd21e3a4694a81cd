"""The controller's end of one pytest server, or of a fork of one."""

import json
import os
import signal
import socket
import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import psutil

from ....trial.inside.mirror import remove
from ....trial.limits import Limits, Meter
from ....trial.process import POLL_SECONDS, readable

_CREDENTIALS = struct.Struct("3i")
_PATIENT = Limits(600)
_FIRST_PAUSE = 0.03


class Ended(Exception):
    """The process gave no reply."""

    def __init__(self, how: Literal["died", "timeout", "memory"]) -> None:
        self.how = how


class ServerFault(Exception):
    """Our own code failed in there, perhaps because the project replaced something that it uses."""


class Remote:
    def __init__(self, connection: socket.socket, pid: int, temporary: Path | None = None) -> None:
        self._socket, self.pid, self._temporary = connection, pid, temporary

    def call(
        self, request: str, limits: Limits | Callable[[], Limits] = _PATIENT, **arguments: object
    ) -> Any:
        self._send(request, arguments)
        self._await_reply(limits if callable(limits) else lambda: limits)
        chunks = [b""]
        while not chunks[-1].endswith(b"\n"):
            with suppress(ConnectionError):
                chunks.append(b"")
                chunks[-1] = self._socket.recv(1 << 18)
            if not chunks[-1]:
                raise Ended("died")
        reply = json.loads(b"".join(chunks))
        if isinstance(reply, dict) and "error" in reply:
            raise ServerFault(reply["error"])
        return reply

    def fork(self, temporary: Path) -> "Remote":
        """`temporary` is made for the fork alone, and removed when it is closed."""
        temporary.mkdir()
        ours, theirs = socket.socketpair()
        # The kernel then tells the fork's number as we see it, which in a sandbox is not its own.
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        with theirs:
            self._send("fork", {"temporary": str(temporary)}, theirs.fileno())
        greeting, notes, _, _ = ours.recvmsg(64, socket.CMSG_SPACE(_CREDENTIALS.size))
        if not greeting:
            ours.close()
            raise ServerFault("pytest's process is gone")
        return Remote(ours, _CREDENTIALS.unpack(notes[0][2])[0], temporary)

    def close(self, wait: bool = False) -> None:
        """Kill a fork and all that it started. `wait` until it can write no more."""
        if self._socket.fileno() < 0:
            return
        if self._temporary:
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
            if wait:
                readable(self._socket.fileno(), 5)
            with suppress(OSError):
                remove(str(self._temporary))
        self._socket.close()

    def _send(self, request: str, arguments: object, *descriptors: int) -> None:
        message = json.dumps([request, arguments]).encode() + b"\n"
        try:
            sent = socket.send_fds(self._socket, [message], descriptors) if descriptors else 0
            self._socket.sendall(message[sent:])
        except OSError:
            raise ServerFault("pytest's process is gone") from None

    def _await_reply(self, limits: Callable[[], Limits]) -> None:
        meter, pause = None, _FIRST_PAUSE
        while not readable(self._socket.fileno(), pause):
            # Most replies come before the first poll, and never pay for a meter.
            meter, pause = meter or Meter(self.pid), min(2 * pause, POLL_SECONDS)
            if excess := limits().excess(meter.read()):
                raise Ended(excess)
            if self._is_gone() and not readable(self._socket.fileno(), 0):
                raise Ended("died")  # A process that it forked still holds the socket open.

    def _is_gone(self) -> bool:
        try:
            return psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
        except psutil.Error:
            return True

    def forget(self) -> None:
        """Let go of a process that its supervisor has ended."""
        self._socket.close()

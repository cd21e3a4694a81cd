"""The controller's handle on one server: typed requests over a channel, and forking."""

import json
import os
import signal
import socket
import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import msgspec

from ....trial.inside.mirror import remove
from ....trial.limits import Limits
from ....trial.process import readable
from ....trial.worker import Channel
from .inside.messages import ForkServer, Reply, ServerRequest, encode_request

_CREDENTIALS = struct.Struct("3i")
_DEFAULT_LIMITS = Limits(600)
_FIRST_POLL_SECONDS = 0.03
_GONE = "the runner's process is gone"
_REPLY_TYPES: dict[type, Any] = {
    kind: get_args(vars(kind)["__orig_bases__"][0])[0] for kind in ServerRequest.__subclasses__()
}


class ServerFault(Exception):
    """The server cannot do its job, perhaps because the project replaced something that it uses."""


class RemoteServer:
    def __init__(self, connection: socket.socket, pid: int, temporary: Path | None = None) -> None:
        self._socket, self.pid, self.temporary = connection, pid, temporary

    def call(
        self, request: ServerRequest[Reply], limits: Limits | Callable[[], Limits] = _DEFAULT_LIMITS
    ) -> Reply:
        """Raises WorkerEnded if the server dies or exceeds the limits before it replies."""
        if (descriptor := self._socket.fileno()) < 0:
            raise ServerFault(_GONE)
        channel = Channel(self.pid, descriptor, descriptor, _FIRST_POLL_SECONDS)
        lines = channel.ask(encode_request(request), limits if callable(limits) else lambda: limits)
        # msgspec's own decoder would refuse the lone surrogates that a test's id can have.
        message = json.loads(next(lines))
        if isinstance(message, dict):
            raise ServerFault(message["error"])
        reply: Reply = msgspec.convert(message, _REPLY_TYPES[type(request)], str_keys=True)
        return reply

    def fork(self, temporary: Path) -> "RemoteServer":
        """`temporary` is made for the fork alone, and removed when the fork is closed."""
        temporary.mkdir()
        ours, theirs = socket.socketpair()
        # This makes the kernel give the fork's pid as we see it. In a sandbox it sees another.
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        request = encode_request(ForkServer(str(temporary))) + b"\n"
        with theirs, suppress(OSError):  # If the server is gone, no greeting arrives below.
            socket.send_fds(self._socket, [request], [theirs.fileno()])
        greeting, ancillary, _, _ = ours.recvmsg(64, socket.CMSG_SPACE(_CREDENTIALS.size))
        if not greeting:
            ours.close()
            raise ServerFault(_GONE)
        return RemoteServer(ours, _CREDENTIALS.unpack(ancillary[0][2])[0], temporary)

    def close(self, wait: bool = False) -> None:
        """Kill a fork and all that it started. With `wait`, return once it can write no more."""
        if self._socket.fileno() < 0:
            return
        if self.temporary:
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
            if wait:
                readable(self._socket.fileno(), 5)
            with suppress(OSError):
                remove(str(self.temporary))
        self._socket.close()

    def disconnect(self) -> None:
        """Close the connection to a process that its supervisor has already ended."""
        self._socket.close()

"""Finding out whether two runs of a suite disturb each other, as they do over a fixed port.

Such runs would kill each other's mutants, and make a steady test look flaky. This watches from
outside, so it holds for every engine and for whichever process takes the port.
"""

import os
import socket
import struct
import sys
import threading
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from ..trial.confirm import RERUNS_OF_A_SUSPECT
from ..trial.lab import Lab
from ..trial.runner import Trial

_POLL_SECONDS = 0.02
_TRIES_AT_ONCE = 2
_PORTS_PER_CHANCE_REPEAT = 20
_NETLINK, _SOCK_DIAG, _BY_FAMILY, _DUMP, _LISTENING = 16, 4, 20, 0x301, 1 << 10
_HEADER, _REQUEST, _REPLY = map(struct.Struct, ("=IH", "=IHH8xBB2xI48x", "=20xH62xI"))


class Turns:
    """Lets trials overlap, and a control run have the machine to itself. It is not reentrant."""

    def __init__(self) -> None:
        self._door, self._left = threading.Lock(), threading.Condition()
        self._running = 0

    @contextmanager
    def together(self) -> Iterator[None]:
        with self._door, self._left:
            self._running += 1
        try:
            yield
        finally:
            with self._left:
                self._running -= 1
                self._left.notify_all()

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._door:
            with self._left:
                self._left.wait_for(lambda: not self._running)
            yield


class PortWatch:
    """Notes the TCP ports on which our descendants listen, until `stop`. It needs Linux."""

    def __init__(self) -> None:
        self.ports: Counter[int] = Counter()
        """How many sockets were seen on each."""
        self._seen = set(_listeners())
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def fixed_port(self) -> int | None:
        """A port that the kernel did not choose: it is outside its range, or keeps recurring."""
        ports = self.ports.copy()
        if not ports:
            return None
        low, high = map(int, Path("/proc/sys/net/ipv4/ip_local_port_range").read_bytes().split())
        enough = 2 + len(ports) // _PORTS_PER_CHANCE_REPEAT
        return next((p for p, n in ports.items() if n >= enough or not low <= p <= high), None)

    def _watch(self) -> None:
        while not self._stopped.wait(_POLL_SECONDS):
            if new := set(_listeners()) - self._seen:
                self._seen |= new
                own = set(_open_in_descendants())
                # A server may have one socket for IPv4 and one for IPv6.
                self.ports.update({port for port, inode in new if f"socket:[{inode}]" in own})


def port_conflict(lab: Lab, watch: PortWatch) -> str | None:
    """Call this once a baseline has run under the watch. It gives a clause for a note."""
    if watch.ports and watch.fixed_port() is None:
        lab.run(Trial())  # A fixed port within the kernel's range shows by recurring.
    port = watch.fixed_port()
    return None if port is None else f"The tests listen on port {port}"


def other_conflict(lab: Lab, flaky: Collection[str]) -> str | None:
    """Whether some of these tests fail only beside another run. Nothing else may be running."""
    trial = Trial(tests=sorted(flaky))
    failed = set[str]()
    for _ in range(_TRIES_AT_ONCE):
        failed = failed or {t for run in lab.run_all([trial] * 2) for t in run.tests("failed")}
    for _ in range(RERUNS_OF_A_SUSPECT):
        failed = failed and failed.intersection(lab.run(trial).tests("passed"))
    return f"{min(failed)} fails when the suite runs twice at once" if failed else None


def _listeners() -> Iterator[tuple[int, int]]:
    """The port and the inode of each listening socket, by sock_diag(7).

    Reading /proc/net/tcp takes a hundred times as long.
    """
    for family in (socket.AF_INET, socket.AF_INET6) if sys.platform == "linux" else ():
        with suppress(OSError), socket.socket(_NETLINK, socket.SOCK_RAW, _SOCK_DIAG) as kernel:
            request = (_REQUEST.size, _BY_FAMILY, _DUMP, family, socket.IPPROTO_TCP, _LISTENING)
            kernel.send(_REQUEST.pack(*request))
            replies = kernel.recv(1 << 16)
            while _HEADER.unpack_from(replies)[1] == _BY_FAMILY:
                port, inode = _REPLY.unpack_from(replies)
                yield socket.ntohs(port), inode
                replies = replies[_HEADER.unpack_from(replies)[0] :] or kernel.recv(1 << 16)


def _open_in_descendants() -> Iterator[str]:
    for process in psutil.Process().children(recursive=True):
        with suppress(OSError), os.scandir(f"/proc/{process.pid}/fd") as descriptors:
            for descriptor in descriptors:
                with suppress(OSError):
                    yield os.readlink(descriptor)

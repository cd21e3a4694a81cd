"""Linux's notices of what is done to files, by whichever process."""

from __future__ import annotations

import ctypes
import os
import struct
import sys
from collections.abc import Iterable

OPENS = 0x20
WRITES = 0xFCE  # A change to contents or attributes, and any entry made, moved or deleted.
_EVENT = struct.Struct("iIII")
_OVERFLOW = -1


class Inotify:
    def __init__(self, mask: int) -> None:
        self._mask, self._libc = mask, ctypes.CDLL(None)
        self._paths: dict[int, str] = {}
        flags = os.O_NONBLOCK | os.O_CLOEXEC
        self._events = self._libc.inotify_init1(flags) if sys.platform == "linux" else -1

    def watch(self, paths: Iterable[str]) -> None:
        """Start watching these files, and the entries of these folders."""
        for path in paths if self._events >= 0 else ():
            number = self._libc.inotify_add_watch(self._events, os.fsencode(path), self._mask)
            if number < 0:
                return self.close()
            self._paths[number] = path
        return None

    def take(self) -> set[str] | None:
        """The paths noticed since the last call. None without inotify, or if it lost some."""
        paths: set[str] = set()
        complete = True
        while self._events >= 0:
            try:
                events, at = os.read(self._events, 1 << 16), 0
            except BlockingIOError:
                return paths if complete else None
            while at < len(events):
                number, _, _, length = _EVENT.unpack_from(events, at)
                at += _EVENT.size + length
                name = os.fsdecode(events[at - length : at].rstrip(b"\0"))
                complete &= number != _OVERFLOW
                paths.add(os.path.normpath(os.path.join(self._paths.get(number, ""), name)))
        return None

    def close(self) -> None:
        if self._events >= 0:
            os.close(self._events)
        self._events = -1

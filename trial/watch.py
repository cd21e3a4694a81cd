"""Learning from the kernel that a workspace was written to, which is far quicker than looking."""

import ctypes
import os
import struct
import sys
from collections.abc import Mapping

from .inside.mirror import Mirror

# IN_MODIFY, IN_ATTRIB, IN_CLOSE_WRITE, IN_MOVE, IN_CREATE, IN_DELETE, IN_DELETE_SELF, IN_MOVE_SELF
_WRITES = 0xFCE
_EVENT = struct.Struct("iIII")


class Watch:
    """Without inotify, or past its limits, each question is answered by a scan."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._written: list[str] = []
        self._libc = ctypes.CDLL(None)
        self._events = -1
        if sys.platform == "linux":
            self._events = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            self._watch_folders()

    def write(self, files: Mapping[str, bytes]) -> None:
        """Make edits that the next `restore` undoes, and does not report."""
        for path, data in files.items():
            self._mirror.write(path, data)
        self._written = list(files)
        self._names()

    def restore(self) -> bool:
        """Undo every change, and say whether any was made by someone else."""
        own, self._written = self._written, []
        changed = own if self._names() == set() else self._mirror.changed()
        self._mirror.restore(changed)
        if disturbed := set(changed) != set(own):
            self._watch_folders()
        if changed:
            self._names()
        return disturbed

    def close(self) -> None:
        if self._events >= 0:
            os.close(self._events)
        self._events = -1

    def _watch_folders(self) -> None:
        for folder in self._mirror.folders() if self._events >= 0 else ():
            if self._libc.inotify_add_watch(self._events, os.fsencode(folder), _WRITES) < 0:
                return self.close()

    def _names(self) -> set[str] | None:
        """Of the entries that were written since the last call, or None if that is unknown."""
        names: set[str] = set()
        while self._events >= 0:
            try:
                events, at = os.read(self._events, 1 << 16), 0
            except BlockingIOError:
                return names - self._mirror.kept
            while at < len(events):
                length = _EVENT.unpack_from(events, at)[3]
                at += _EVENT.size + length
                names.add(os.fsdecode(events[at - length : at].rstrip(b"\0")) or ".")
        return None

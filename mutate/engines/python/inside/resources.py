"""Detecting a port or a file that the tests use, and that two runs cannot use at once."""

from __future__ import annotations

import os

from .auditing import listen

_WRITES = os.O_WRONLY | os.O_RDWR


class ExclusiveResourceWatch:
    """`found` describes the use of a fixed port, or a write to a file outside `home`."""

    def __init__(self, home: str) -> None:
        self._private = home, "/dev/", "/proc/"
        self.found: str | None = None
        listen(["socket.bind"], lambda details, _: self._binds(details[1]))
        listen(["sqlite3.connect"], lambda details, _: self._uses(details[0]))
        listen(["open"], lambda details, _: self._uses(details[2] & _WRITES and details[0]))

    def _binds(self, address: object) -> None:
        if not isinstance(address, tuple):
            self._uses(address)
        elif address[1]:
            self.found = f"listen on port {address[1]}"

    def _uses(self, path: object) -> None:
        if isinstance(path, (str, bytes, os.PathLike)):
            name = os.fsdecode(path)
            is_shared = os.path.isabs(name) and not name.startswith(self._private)
            if is_shared and ".pyc" not in name and os.path.isdir(os.path.dirname(name)):
                self.found = f"write to {name}"

"""Detecting a port or a file that the tests use, and that two runs cannot use at once."""

from __future__ import annotations

import os
import sys
from typing import Any

_WRITES = os.O_WRONLY | os.O_RDWR


class ExclusiveResourceWatch:
    """`found` describes the use of a fixed port, or a write to a file outside `home`."""

    def __init__(self, home: str) -> None:
        self._private = home, "/dev/", "/proc/"
        self.found: str | None = None
        sys.addaudithook(self._audit)

    def _audit(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "socket.bind" and isinstance(details[1], tuple):
            if details[1][1]:
                self.found = f"listen on port {details[1][1]}"
        elif event == "socket.bind":
            self._uses(details[1])
        elif event == "sqlite3.connect" or (event == "open" and details[2] & _WRITES):
            self._uses(details[0])

    def _uses(self, path: object) -> None:
        if isinstance(path, (str, bytes, os.PathLike)):
            name = os.fsdecode(path)
            if os.path.isabs(name) and not name.startswith(self._private) and ".pyc" not in name:
                self.found = f"write to {name}"

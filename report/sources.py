"""The source files that a report refers to, read from a project that may have changed since."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ..core.source import Source, Unreadable


class Sources:
    """Reads only regular files inside the project, since the paths in a report are untrusted."""

    def __init__(self, root: Path, digests: Mapping[str, str]) -> None:
        self._root, self._digests = root.resolve(), digests
        self._known: dict[str, Source | None] = {}

    def get(self, path: str) -> Source | None:
        """None unless the file has the bytes that were judged."""
        if path not in self._known:
            self._known[path] = self._read(path)
        return self._known[path]

    def _read(self, path: str) -> Source | None:
        if path not in self._digests or not is_relative(path):
            return None
        file = self._root / path
        with suppress(OSError, ValueError, Unreadable):
            if os.path.realpath(file) == str(file) and file.is_file():
                raw = file.read_bytes()
                if hashlib.sha256(raw).hexdigest() == self._digests[path]:
                    return Source.decode(path, raw)
        return None


def is_relative(path: str) -> bool:
    """Whether a path, by its spelling, stays below the project's root."""
    return not {"", ".."} & set(path.split("/"))

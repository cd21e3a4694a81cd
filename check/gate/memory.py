"""The state that the gate keeps between calls. Each session has a folder in the cache."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ...core.cache import cache_folder

_KEPT_SECONDS = 30 * 86400
_LONGEST_LOG = 1 << 20


class Memory:
    def __init__(self, root: Path, session: str) -> None:
        self._folder = cache_folder("gate", digest(os.fsencode(root), os.fsencode(session)))

    def recall(self, name: str) -> str | None:
        with suppress(FileNotFoundError):
            return (self._folder / name).read_text()
        return None

    def note(self, name: str, value: str = "") -> bool:
        """Store a value unless it exists, and return whether it was stored. This is atomic."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), (self._folder / name).open("x") as file:
            file.write(value)
            return True
        return False

    def forget(self, name: str) -> bool:
        """Delete a value, and return whether it existed."""
        with suppress(FileNotFoundError):
            (self._folder / name).unlink()
            return True
        return False


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(p).digest() for p in parts)).hexdigest()[:24]


def forget_old_sessions() -> None:
    for folder in cache_folder("gate").glob("*/"):
        with suppress(OSError):
            if folder.is_dir() and time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(folder)


def log_file() -> Path:
    return cache_folder("gate", "gate.log")


def log(text: str) -> None:
    """Append to the log. A failure to write is ignored, so that it cannot block the agent."""
    file = log_file()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.exists() and file.stat().st_size > _LONGEST_LOG:
            file.replace(file.with_suffix(".old"))
        with file.open("a", encoding="utf-8", errors="backslashreplace") as lines:
            lines.write(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {text.rstrip()}\n")

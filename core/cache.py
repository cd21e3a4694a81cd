"""Where deadload keeps what it may reuse. Nothing there is needed for a right answer."""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import platformdirs

from .disk import write_whole

_Entry = TypeVar("_Entry")


def cache_folder(*parts: str) -> Path:
    """A folder in the user's cache directory, or in `DEADLOAD_CACHE`. It may not exist yet."""
    home = os.environ.get("DEADLOAD_CACHE") or platformdirs.user_cache_dir("deadload")
    return Path(home, *parts).absolute()


class Journal(Generic[_Entry]):
    """A file of entries, each on a line with its checksum.

    Damaged lines are skipped and write errors are ignored, so the cache never fails a run.
    """

    def __init__(self, path: Path, shape: Any) -> None:
        self._path, self._shape = path, shape

    def read(self) -> list[_Entry]:
        try:
            lines = self._path.read_bytes().split(b"\n")
        except OSError:
            return []
        decoder, entries = msgspec.json.Decoder(self._shape), []
        for line in lines:
            if line[:8] == b"%08x" % zlib.crc32(line[8:]):
                with suppress(msgspec.MsgspecError):
                    entries.append(decoder.decode(line[8:]))
        return entries

    def append(self, entry: _Entry) -> None:
        """Append an entry in a single write, so that concurrent runs cannot interleave."""
        with suppress(OSError, UnicodeError), open(self._path, "ab", buffering=0) as file:
            file.write(_line(entry))

    def replace(self, entries: Iterable[_Entry]) -> None:
        with suppress(OSError, UnicodeError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(self._path, b"".join(map(_line, entries)))


def _line(entry: object) -> bytes:
    """Encode an entry. The newline comes first, so a truncated entry cannot damage the next."""
    text = msgspec.json.encode(entry)
    return b"\n%08x%b" % (zlib.crc32(text), text)

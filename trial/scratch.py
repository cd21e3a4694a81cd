"""The temporary folder of one run, which the next run removes if this one was killed."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .inside.mirror import remove

_PREFIX = "deadload-run-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    _sweep()
    # The folder gets the name that others sweep only once it is locked.
    unnamed = Path(tempfile.mkdtemp(prefix="deadload-new-")).resolve()
    lock = os.open(unnamed, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    folder = unnamed.rename(unnamed.with_name(unnamed.name.replace("deadload-new-", _PREFIX)))
    try:
        yield folder
    finally:
        with suppress(OSError):
            remove(str(folder))
        os.close(lock)


def _sweep() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                if os.fstat(lock).st_uid == os.getuid():
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    remove(str(folder))
            finally:
                os.close(lock)

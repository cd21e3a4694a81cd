"""A temporary folder that is locked while in use, so that a later run can tell an abandoned one."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "deadload-run-"


def temporary_home() -> Path:
    """The temporary directory. `tempfile` is not asked, since it may fall back to the project."""
    named = tempfile.tempdir or os.environ.get("TMPDIR")
    return Path(named if named and os.path.isdir(named) else "/tmp").resolve()


@contextmanager
def locked_folder(remove: Callable[[str], None] = shutil.rmtree) -> Iterator[Path]:
    while True:
        folder = tempfile.mkdtemp(prefix=_PREFIX, dir=temporary_home())
        # Until the folder is locked, another run may remove it as abandoned.
        with suppress(FileNotFoundError):
            lock = os.open(folder, os.O_RDONLY)
            fcntl.flock(lock, fcntl.LOCK_EX)
            if os.path.isdir(folder):
                break
            os.close(lock)
    try:
        yield Path(folder)
    finally:
        with suppress(OSError):
            remove(folder)
        os.close(lock)


def for_each_abandoned(clear: Callable[[Path], None]) -> None:
    """Call `clear` on each of this user's folders whose run is dead."""
    for folder in temporary_home().glob(f"{_PREFIX}*"):
        with suppress(OSError):
            lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                if os.fstat(lock).st_uid == os.getuid():
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    clear(folder)
            finally:
                os.close(lock)

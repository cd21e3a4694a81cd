"""The temporary folder of one run, which the next run clears if this one was killed."""

import os
import subprocess
import sys
import time
from contextlib import AbstractContextManager
from pathlib import Path

from ..core.bounds import LEAST_ROOM
from ..core.temporary import for_each_abandoned, locked_folder
from .inside.mirror import remove
from .orphans import end_orphans

_LEAST_FILES = 100


def scratch_folder() -> AbstractContextManager[Path]:
    sweep()
    return locked_folder(remove)


def sweep() -> None:
    for_each_abandoned(_clear)


def sweep_after_exit() -> None:
    """Have another process remove our folders after this one exits, when there is no time
    to do so.
    """
    subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(os.getpid())],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def has_free_space(folder: Path) -> bool:
    """Whether the disk has enough free space.

    A file system that keeps no count reports a total of 0.
    """
    disk, root = os.statvfs(folder), os.getuid() == 0
    blocks, files = (disk.f_bfree, disk.f_ffree) if root else (disk.f_bavail, disk.f_favail)
    if disk.f_blocks and blocks * disk.f_frsize < LEAST_ROOM:
        return False
    return not disk.f_files or files >= _LEAST_FILES


def _clear(folder: Path) -> None:
    end_orphans(f"{folder}/")
    remove(str(folder))


if __name__ == "__main__":
    while os.getppid() == int(sys.argv[1]):
        time.sleep(0.05)
    sweep()

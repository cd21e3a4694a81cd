"""Makes placeholders for files, and copies each file's contents when a process first opens it.

A placeholder is a sparse file with the size, mode and time of its original. This process holds a
lease on it (see fcntl(2)), so the kernel makes whoever opens it wait until it has been filled.
Where there are no leases, as on macOS, each file is copied at once.

Standard input has one line of JSON, the pairs of original and placeholder, and is then the
lifeline. The answer is an empty line, and later the cause if a file could not be filled in time.
"""

import fcntl
import json
import os
import resource
import select
import signal
import sys
import time
from contextlib import suppress

SPARE_DESCRIPTORS = 32
_CHUNK = 1 << 20
_READ_AHEAD = 0.01


def main() -> None:
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGIO, lambda *_: None)
    try:
        waiting = _lease_all(json.loads(sys.stdin.buffer.readline() or "[]"))
        print(flush=True)
        while waiting and 0 not in select.select([0, woken], [], [])[0]:
            os.read(woken, 4096)
            _fill_opened(waiting)
    except OSError as error:
        print(f"{error.strerror}: {error.filename or 'a placeholder'!a}", flush=True)
    else:
        sys.stdin.buffer.read()


def _lease_all(pairs: "list[list[str]]") -> "dict[int, str]":
    """The original of each placeholder that is still empty, by the descriptor of its lease."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    waiting: dict[int, str] = {}
    for original, path in pairs:
        with suppress(FileNotFoundError):
            status = os.stat(original)
            placeholder = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL)
            os.fchmod(placeholder, status.st_mode & 0o777 | 0o200)
            os.ftruncate(placeholder, status.st_size)
            os.utime(placeholder, ns=(status.st_atime_ns, status.st_mtime_ns))
            has_room = len(waiting) < most - SPARE_DESCRIPTORS
            if has_room and not _is_program(original, status) and _lease(placeholder):
                waiting[placeholder] = original
            else:
                _fill(placeholder, original)
                os.close(placeholder)
    return waiting


def _is_program(path: str, status: os.stat_result) -> bool:
    """The kernel refuses to run a file that is open for writing, as a placeholder is."""
    if not status.st_mode & 0o111:
        return False
    with open(path, "rb") as file:
        return file.read(4).startswith((b"\x7fELF", b"#!"))


def _lease(placeholder: int) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.fcntl(placeholder, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            return True
    return False


def _fill_opened(waiting: "dict[int, str]") -> None:
    """Finding the opened files costs a pass over all, so each pass also fills a few others."""
    with open("/proc/sys/fs/lease-break-time") as setting:
        patience = int(setting.read())
    started = time.monotonic()
    for opened in [each for each in waiting if _is_wanted(each)]:
        _fill(opened, waiting[opened])
        if 0 < patience <= time.monotonic() - started + 1:  # The kernel has let the reader go on.
            raise TimeoutError(0, f"Copying it took over {patience} s", waiting[opened])
        os.close(opened)
        del waiting[opened]
    for smallest in list(waiting)[len(waiting) - int(len(waiting) * _READ_AHEAD) :]:
        with suppress(FileNotFoundError):
            _fill(smallest, waiting[smallest])
            os.close(smallest)
            del waiting[smallest]


def _is_wanted(placeholder: int) -> bool:
    return sys.platform == "linux" and fcntl.fcntl(placeholder, fcntl.F_GETLEASE) != fcntl.F_WRLCK


def _fill(placeholder: int, original: str) -> None:
    status = os.fstat(placeholder)
    with open(original, "rb") as source, open(placeholder, "wb", closefd=False) as target:
        while chunk := source.read(_CHUNK):
            target.write(chunk)
        target.truncate()
    os.utime(placeholder, ns=(status.st_atime_ns, status.st_mtime_ns))


if __name__ == "__main__":
    main()

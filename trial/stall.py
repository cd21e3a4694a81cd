"""Telling a test that hangs from a suite that is only slow."""

import os
from contextlib import suppress
from pathlib import Path

from .limits import Usage

_BUSY_FACTOR = 4
_IDLE_SHARE = 0.1


class Stall:
    """Whether a run has stopped reporting: for `seconds` if it is idle, and longer if it computes.

    Runners report into the files of `folder`. A run that has not begun to report cannot stall, so
    a slow start does no harm, and neither does a runner that reports only at its end.
    """

    def __init__(self, folder: Path, seconds: float) -> None:
        self._folder, self._seconds = folder, seconds
        self._size: int | None = None
        self._last_report: Usage | None = None
        self.seen = False

    def __call__(self, usage: Usage) -> bool:
        size, earlier = self._reported(), self._size
        self._size = size
        if earlier is not None and size != earlier:
            self._last_report = usage
        if self._last_report is None:
            return False
        silent = usage.seconds - self._last_report.seconds
        is_idle = usage.cpu - self._last_report.cpu < _IDLE_SHARE * silent
        self.seen = self.seen or silent > self._seconds * (1 if is_idle else _BUSY_FACTOR)
        return self.seen

    def _reported(self) -> int:
        size = 0
        with suppress(OSError), os.scandir(self._folder) as entries:
            size = sum(entry.stat().st_size for entry in entries if entry.is_file())
        return size

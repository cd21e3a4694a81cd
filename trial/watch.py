"""Keeping a workspace clean without scanning it after every test."""

import os
import threading
from collections.abc import Mapping

from .inside.inotify import WRITES, Inotify
from .inside.mirror import Mirror


class Watch:
    """Restores a workspace from inotify events. Without them, each `restore` scans the tree."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._written: list[str] = []
        self._writes = Inotify(WRITES)
        self._writes.watch(mirror.folders())

    def write(self, files: Mapping[str, bytes]) -> None:
        """Make edits that the next `restore` undoes, and does not report."""
        for path, data in files.items():
            self._mirror.write(path, data)
        self._written = list(files)
        self._writes.take()

    def restore(self) -> bool:
        """Undo every change, and say whether any was made by someone else."""
        own, self._written = self._written, []
        noticed = self._writes.take()
        quiet = noticed is not None and self._mirror.kept.issuperset(map(os.path.basename, noticed))
        changed = own if quiet else self._mirror.changed()
        self._mirror.restore(changed)
        if disturbed := set(changed) != set(own):
            self._writes.watch(self._mirror.folders())
        if changed:
            self._writes.take()
        return disturbed

    def close(self) -> None:
        # Closing inotify takes tens of milliseconds, so it is done in the background.
        threading.Thread(target=self._writes.close, daemon=True).start()

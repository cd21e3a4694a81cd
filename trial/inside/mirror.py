"""A working copy of a tree that can tell how it differs, and be made equal again."""

from __future__ import annotations

import glob
import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import suppress

_Signature = tuple[int, int, int, int]
_DEEPEST = 100
_FOLDER = (stat.S_IFDIR, 0, 0, 0)


class Mirror:
    """`root` starts as a copy of `pristine`. Entries with a name in `kept` are left to tools."""

    def __init__(self, pristine: str, root: str, kept: frozenset[str]) -> None:
        self.pristine, self.root, self.kept = pristine, root, kept | {"__pycache__"}
        self._known = dict(self._scan(""))
        self._stamp = 0

    def changed(self) -> list[str]:
        """The paths that were added, altered or removed, parents first."""
        found = dict(self._scan(""))
        if found == self._known:
            return []
        return sorted({path for path, _ in found.items() ^ self._known.items()})

    def folders(self) -> list[str]:
        inner = (path for path, signature in self._known.items() if signature == _FOLDER)
        return [self.root, *(os.path.join(self.root, path) for path in inner)]

    def write(self, path: str, data: bytes | None) -> None:
        """Replace a file, or with None delete it. A link is replaced, never written through."""
        target = os.path.join(self.root, path)
        folder = os.path.realpath(os.path.dirname(target))
        if os.path.commonpath([folder, self.root]) != self.root:
            raise ValueError(f"{path} is outside the workspace")
        mode = os.stat(target).st_mode if os.path.isfile(target) else 0o644
        remove(target)
        if data is not None:
            os.makedirs(folder, exist_ok=True)
            with open(target, "wb") as file:
                file.write(data)
            os.chmod(target, mode)
            self._renew(target)
        forget_bytecode(target)

    def restore(self, paths: list[str] | None = None) -> bool:
        """Undo every difference, or those at `paths`. Return whether there was one."""
        paths = self.changed() if paths is None else paths
        for path in paths:
            origin, target = os.path.join(self.pristine, path), os.path.join(self.root, path)
            remove(target)
            forget_bytecode(target)
            if path in self._known:
                copy_entry(origin, target)
                if os.path.isfile(target) and not os.path.islink(target):
                    self._renew(target)
                self._known[path] = _signature(os.lstat(target))
        return bool(paths)

    def _renew(self, target: str) -> None:
        """Build tools go by a file's time, so each version must be newer than the one before."""
        self._stamp = max(time.time_ns(), self._stamp + 1_000_000)
        os.utime(target, ns=(self._stamp, self._stamp))

    def _scan(self, folder: str) -> Iterator[tuple[str, _Signature]]:
        path = os.path.join(self.root, folder)
        try:
            if os.stat(path).st_mode & stat.S_IRWXU != stat.S_IRWXU:  # A test has locked it.
                os.chmod(path, 0o755)
        except FileNotFoundError:
            os.makedirs(path)
        for entry in list(os.scandir(path)):
            if entry.name in self.kept:
                continue
            if entry.is_dir(follow_symlinks=False):
                yield folder + entry.name, _FOLDER
                if folder.count("/") < _DEEPEST:
                    yield from self._scan(folder + entry.name + "/")
            else:
                with suppress(FileNotFoundError):
                    yield folder + entry.name, _signature(entry.stat(follow_symlinks=False))


def copy_entry(origin: str, target: str) -> None:
    """Copy a file or a link, or make a folder. The copy is writable even if the original is not."""
    mode = os.lstat(origin).st_mode
    if stat.S_ISLNK(mode):
        os.symlink(os.readlink(origin), target)
    elif stat.S_ISDIR(mode):
        os.mkdir(target)
    elif stat.S_ISREG(mode):
        shutil.copy2(origin, target)
        if not mode & stat.S_IWUSR:
            os.chmod(target, mode | stat.S_IWUSR)


def remove(path: str) -> None:
    """Delete whatever is there, whichever modes a test gave it."""
    if not _is_folder(path):
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)
        return
    # Each folder is lifted to the top first: a runaway can nest them deeper than a path may be.
    os.chmod(path, 0o700)
    while names := os.listdir(path):
        for entry in (os.path.join(path, name) for name in names):
            if not _is_folder(entry):
                os.unlink(entry)
                continue
            os.chmod(entry, 0o700)
            for inner in (os.path.join(entry, name) for name in os.listdir(entry)):
                if _is_folder(inner):
                    os.chmod(inner, 0o700)
                    os.rename(inner, os.path.join(path, os.urandom(8).hex()))
                else:
                    os.unlink(inner)
            os.rmdir(entry)
    os.rmdir(path)


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _signature(status: os.stat_result) -> _Signature:
    if stat.S_ISDIR(status.st_mode):
        return _FOLDER
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def forget_bytecode(path: str) -> None:
    """Python trusts bytecode whose source has the same size and was written in the same second."""
    folder, name = os.path.split(path)
    if name.endswith(".py"):
        stem = glob.escape(name[:-2])
        for cached in glob.glob(f"{glob.escape(folder)}/__pycache__/{stem}*.pyc"):
            remove(cached)

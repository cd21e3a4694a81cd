"""A working copy of a tree that can tell how it differs, and be made equal again."""

from __future__ import annotations

import glob
import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

_Signature = tuple[int, int, int, int]
_DEEPEST = 100
_FOLDER = (stat.S_IFDIR, 0, 0, 0)


class Mirror:
    """`root` starts as a copy of `pristine`. Entries with a name in `kept` are left to tools.

    The copy may begin `levels` folders above the root. A path out there starts with `../`.
    `place` puts an entry of the pristine tree back, and by default copies it.
    """

    def __init__(
        self,
        pristine: str,
        root: str,
        kept: frozenset[str],
        levels: int = 0,
        place: Callable[[str, str], None] | None = None,
    ) -> None:
        self.pristine, self.root, self.kept = pristine, root, kept | {"__pycache__"}
        self._levels, self._place = levels, place or copy_entry
        self._known = self._survey()
        self._stamp = 0

    def as_it_is(self) -> Mirror:
        """A new mirror that treats the tree's present state as unchanged."""
        return Mirror(self.pristine, self.root, self.kept, self._levels, self._place)

    def changed(self) -> list[str]:
        """The paths that were added, altered or removed, parents first."""
        found = self._survey()
        if found == self._known:
            return []
        return sorted({path for path, _ in found.items() ^ self._known.items()})

    def folders(self) -> list[str]:
        inner = (path for path, signature in self._known.items() if signature == _FOLDER)
        return [self.root, *(_joined(self.root, path) for path in inner)]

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
            origin, target = _joined(self.pristine, path), _joined(self.root, path)
            remove(target)
            forget_bytecode(target)
            if path in self._known:
                self._place(origin, target)
                status = os.lstat(target)
                # Other workspaces use a shared file too, and git compares each file's time with the
                # index.
                is_own = status.st_nlink == 1 and not target.endswith("/.git/index")
                if stat.S_ISREG(status.st_mode) and is_own:
                    self._renew(target)
                self._known[path] = signature_of(target)
        return bool(paths)

    def _renew(self, target: str) -> None:
        """Build tools go by a file's time, so each version must be newer than the one before."""
        self._stamp = max(time.time_ns(), self._stamp + 1_000_000)
        os.utime(target, ns=(self._stamp, self._stamp))

    def _survey(self) -> dict[str, _Signature]:
        found = dict(self._scan(""))
        if self._levels:
            found.update(self._scan("../" * self._levels))
        return found

    def _scan(self, folder: str, in_kept: bool = False) -> Iterator[tuple[str, _Signature]]:
        """Scan the tree.

        In a kept folder, only the paths that the pristine tree has are looked at.
        """
        path = _joined(self.root, folder)
        try:
            if os.stat(path).st_mode & stat.S_IRWXU != stat.S_IRWXU:  # A test has locked it.
                os.chmod(path, 0o755)
        except FileNotFoundError:
            os.makedirs(path)
        for entry in list(os.scandir(path)):
            is_kept = in_kept or entry.name in self.kept
            if is_kept and not os.path.lexists(_joined(self.pristine, folder + entry.name)):
                continue
            if not entry.is_dir(follow_symlinks=False):
                with suppress(FileNotFoundError):
                    yield folder + entry.name, _signature(entry.stat(follow_symlinks=False))
            elif entry.path != self.root:
                yield folder + entry.name, _FOLDER
                if folder.count("/") < _DEEPEST:
                    yield from self._scan(folder + entry.name + "/", is_kept)


def _joined(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path))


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


def signature_of(path: str) -> _Signature:
    """A file's mode, size and time, and then what changes even if a test puts that time back."""
    return _signature(os.lstat(path))


def _signature(status: os.stat_result) -> _Signature:
    if stat.S_ISDIR(status.st_mode):
        return _FOLDER
    # The time of the last change to a shared file moves whenever another copy links to it.
    identity = status.st_ino if status.st_nlink > 1 else status.st_ctime_ns
    return status.st_mode, status.st_size, status.st_mtime_ns, identity


def forget_bytecode(path: str) -> None:
    """Remove a file's bytecode, which Python would trust after a same-size edit in the
    same second.
    """
    folder, name = os.path.split(path)
    if name.endswith(".py"):
        stem = glob.escape(name[:-2])
        for cached in glob.glob(f"{glob.escape(folder)}/__pycache__/{stem}*.pyc"):
            remove(cached)

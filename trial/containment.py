"""Discarding what a process writes outside its copy, while it sees the machine as it is.

Each folder that the user can write to gets an overlay, which lasts as long as the process.
Unlike the sandbox this guards against accidents only: the network, the other processes and the
environment stay as they are.

Go's build cache is really written, and a folder with a mount below it is read-only. Renaming a
folder that was there before fails, as it does between disks.
"""

import os
import shutil
import stat
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

import psutil

from ..core.cache import cache_folder
from ..core.temporary import temporary_home
from .kinds import all_toolchains
from .sandbox import Mounts, mount_options

WRITABLE = "DEADLOAD_WRITABLE"
_ROOT = Path("/")
_DEVICES = (Path("/dev"), Path("/proc"), Path("/sys"))
_LEVELS_SEARCHED = 2


class Containment:
    """It is shared by the workspaces of a run. It costs nothing until a process needs it."""

    def __init__(self) -> None:
        self._refusal: str | None = None

    @property
    def is_active(self) -> bool:
        return not self._refusal and bool(self._mounts)

    @property
    def shortfall(self) -> str | None:
        """A sentence on why writes are not contained, unless that is the user's choice."""
        if self.is_active or not self._refusal:
            return None
        return f"A mutant could write outside its copy, because {self._refusal}."

    def give_up(self, reason: str) -> None:
        self._refusal = reason

    def prefix(self, workspace: Path, cwd: Path) -> list[str | Path]:
        """The words to put before a command that runs in the workspace with this folder."""
        if not self.is_active:
            return []
        # Placeholders in the run's folder are filled later, which an overlay might not show.
        run = workspace.parent
        own = {run: ("--ro-bind", run, run), workspace: ("--bind", workspace, workspace)}
        return _command({**self._mounts, **own}, cwd)

    @cached_property
    def _mounts(self) -> Mounts:
        named = filter(None, os.environ.get(WRITABLE, "").split(os.pathsep))
        caches = (path for toolchain in all_toolchains() for path in toolchain.build_caches())
        with suppress(OSError):
            cache_folder("bytecode").mkdir(parents=True, exist_ok=True)
        real = {path.resolve() for path in (*map(Path, named), *caches, cache_folder("bytecode"))}
        if _ROOT in real:
            return {}
        if not shutil.which("bwrap"):
            self._refusal = "bubblewrap is not installed"
            return {}
        folders = [folder for folder in _writable_folders() if not _lies_in(folder, real)]
        if _failure(_overlays(folders)):  # Some file systems take no overlay, and stay read-only.
            if failure := _failure(_overlays(folders[:1])):
                self._refusal = f"bubblewrap cannot make an overlay here ({failure})"
                return {}
            folders = [folder for folder in folders if not _failure(_overlays([folder]))]
        # A socket cannot be reached through an overlay.
        real |= {path for path in _sockets() if _lies_in(path, folders)}
        return {**_overlays(folders), **{path: ("--bind-try", path, path) for path in real}}


def _command(mounts: Mounts, cwd: Path) -> list[str | Path]:
    machine = {path: ("--dev-bind", path, path) for path in _DEVICES}
    options = mount_options({_ROOT: ("--ro-bind", _ROOT, _ROOT), **machine, **mounts})
    return [str(shutil.which("bwrap")), *options, "--chdir", cwd, "--"]


def _overlays(folders: Iterable[Path]) -> Mounts:
    """An overlay does not take its folder's mode by itself."""
    modes = {path: f"{stat.S_IMODE(path.stat().st_mode):o}" for path in folders}
    return {
        path: ("--overlay-src", path, "--tmp-overlay", path, "--chmod", mode, path)
        for path, mode in modes.items()
    }


def _failure(mounts: Mounts) -> str | None:
    return _failure_of(*_command(mounts, _ROOT), "/bin/sh", "-c", "")


@cache
def _failure_of(*command: str | Path) -> str | None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return (done.stderr.strip() or f"exit code {done.returncode}") if done.returncode else None


def _writable_folders() -> list[Path]:
    """The outermost ones, with the temporary folder first. None has a mount below it, which an
    overlay would hide.
    """
    points = [Path(each.mountpoint) for each in psutil.disk_partitions(all=True)]
    holding_mounts = {parent for point in points for parent in point.parents}
    usual = (temporary_home(), Path.home().resolve(), Path("/dev/shm").resolve())
    found = [
        folder
        for folder in dict.fromkeys([*usual, *_writable_below(_ROOT, _LEVELS_SEARCHED)])
        if folder not in holding_mounts and os.path.isdir(folder)
    ]
    return [folder for folder in found if not _lies_in(folder.parent, found)]


def _writable_below(folder: Path, levels: int) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False) and (path := Path(entry)) not in _DEVICES:
                if os.access(path, os.W_OK):
                    yield path
                elif levels > 1:
                    yield from _writable_below(path, levels - 1)


def _sockets() -> set[Path]:
    """The Unix sockets on which a service of this machine, such as a database, listens."""
    with suppress(OSError):
        rows = (row.split(maxsplit=7) for row in Path("/proc/net/unix").read_bytes().splitlines())
        paths = {Path(os.fsdecode(row[7])) for row in rows if row[7:] and row[7][:1] == b"/"}
        return {path.resolve() for path in paths if os.path.exists(path)}
    return set()


def _lies_in(path: Path, folders: Iterable[Path]) -> bool:
    return any(map(path.is_relative_to, folders))

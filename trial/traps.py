"""Finds and removes what a sandboxed test may leave to mislead deadload, such as a link outward."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..core.bounds import DEEPEST_FOLDER

_LONGEST = 2000

Traps = set[tuple[str, str]]
"""Paths, each with where it leads if it is a link."""


def traps(folder: Path) -> Traps:
    """Links that lead out, pipes, which would block a reader, and folders too deep to walk."""
    found = set()
    for entry in _leaves(str(folder)):
        if entry.is_symlink():
            if not Path(os.path.realpath(entry)).is_relative_to(folder):
                found.add((entry.path, os.readlink(entry)))
        elif entry.is_dir() or (not entry.is_file() and Path(entry).is_fifo()):
            found.add((entry.path, ""))
    return found


def disarm(folder: Path, harmless: Traps) -> None:
    for path, target in traps(folder) - harmless:
        if target or not os.path.isdir(path):
            os.unlink(path)
        else:  # Python cannot remove what lies deeper than its stack, or than a path can name.
            for program in (("chmod", "-R", "u+rwx"), ("rm", "-rf")):
                subprocess.run([*program, path], capture_output=True)


def is_too_deep(path: str) -> bool:
    return path.count("/") > DEEPEST_FOLDER or len(os.fsencode(path)) > _LONGEST


def _leaves(folder: str) -> Iterator[os.DirEntry[str]]:
    """The files below a folder. A folder that a test locked is unlocked, or it would hide them."""
    with suppress(FileNotFoundError):
        if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            os.chmod(folder, 0o700)
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False) and not is_too_deep(entry.path):
                yield from _leaves(entry.path)
            else:
                yield entry

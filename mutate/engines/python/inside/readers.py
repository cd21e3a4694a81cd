"""Detecting uses of a mutated file that coverage misses: reads as text, and child processes."""

from __future__ import annotations

import linecache
import os
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any

from .....trial.inside.inotify import OPENS, Inotify
from .auditing import listen

_STARTS_A_PROGRAM = frozenset(
    {"subprocess.Popen", "os.system", "os.spawn", "os.posix_spawn", "os.fork", "os.forkpty"}
)
# These read a source only to quote a line of it, or to find a docstring.
_LINE_QUOTING_MODULES = (
    "traceback",
    "warnings",
    "_py_warnings",
    "doctest",
    "_pytest._code",
    "tracemalloc",
)


class SourceReadWatch:
    """`names` maps the real path of each mutated file to its path in the project."""

    def __init__(
        self, names: Mapping[str, str], root: str, before_program: Callable[[], None]
    ) -> None:
        self._names, self._root = names, root
        self._basenames = set(map(os.path.basename, names))
        self._read: set[str] = set()
        self._opens: Inotify | None = None
        self._prepare = before_program
        self.program_started = self.started_process = False
        self.child_outlived = False
        """Whether a process has outlived what started it, and so may serve any later test."""
        listen(["open"], self._opened)
        listen(_STARTS_A_PROGRAM, lambda *_: self._before_program())
        self._notice_multiprocessing()

    def take(self) -> set[str]:
        """The files that were read as text, or opened by a child process, since the last call."""
        read, self._read = self._read, set()
        if self.program_started and self._opens:
            opened = self._opens.take()
            self.child_outlived |= _has_children()
            read |= {self._names[path] for path in (self._names if opened is None else opened)}
        self.program_started = False
        for path in list(linecache.cache):  # So that the next reader opens the file again.
            if self.name_of(path):
                linecache.cache.pop(path, None)
        return read

    def name_of(self, path: object) -> str | None:
        if not isinstance(path, (str, bytes, os.PathLike)):
            return None
        text = os.fsdecode(path)
        known = os.path.basename(text) in self._basenames
        return self._names.get(os.path.realpath(text)) if known else None

    def _opened(self, details: tuple[Any, ...], frame: FrameType) -> None:
        if (name := self.name_of(details[0])) and not self._only_quotes(frame):
            self._read.add(name)

    def _before_program(self) -> None:
        if not self.program_started:
            self.program_started = self.started_process = True
            self._prepare()
            self._opens = self._opens or Inotify(OPENS)
            self._opens.watch(self._names)
            self._opens.take()

    def _notice_multiprocessing(self) -> None:
        """Its `spawn` and `forkserver` methods start a program with no audit event."""
        import _posixsubprocess

        plain = _posixsubprocess.fork_exec

        def fork_exec(*arguments: Any) -> int:
            self._before_program()
            return plain(*arguments)

        _posixsubprocess.fork_exec = fork_exec

    def _only_quotes(self, frame: FrameType | None) -> bool:
        while frame and not frame.f_code.co_filename.startswith(self._root):
            module = str(frame.f_globals.get("__name__"))
            if module.startswith(_LINE_QUOTING_MODULES) or frame.f_code.co_name == "getframeinfo":
                return True
            frame = frame.f_back
        return False


def _has_children() -> bool:
    """An ended child counts too. It is not reaped here, since its parent may yet wait for it."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True

"""What Python's probes call. Each Python process of a recorded run executes this as it starts.

It needs only the standard library, and runs on Python 3.6 and later. Tests may replace anything in
`os`, so what it needs of that is bound now.
"""

import atexit
import builtins
import mmap
import sys
from os import O_APPEND, O_RDWR, O_WRONLY, close, fsdecode, getpid, write
from os import open as open_file
from os.path import abspath
from types import FrameType
from typing import Any

_TRACE, _ROOT = "@TRACE@", "@ROOT@/"
_CALLERS_PER_TEST = 4
_STARTS_A_PROGRAM = {"subprocess.Popen": 1, "os.posix_spawn": 1, "os.exec": 1, "os.system": 0}
_frame = sys._getframe
_IS_WATCHED = hasattr(sys, "addaudithook")  # Python 3.8 added it.

_descriptor = open_file(f"{_TRACE}/due", O_RDWR)
_due = mmap.mmap(_descriptor, 0)
close(_descriptor)
_pending: "set[str]" = set()
_host = 0
"""The process that names the tests. It writes as each ends, and any other process at once."""


def _write(text: str) -> None:
    descriptor = open_file(f"{_TRACE}/log", O_WRONLY | O_APPEND)
    write(descriptor, text.encode(errors="backslashreplace"))
    close(descriptor)


def _note(line: str) -> None:
    if getpid() == _host:
        _pending.add(line)
    else:
        _write(line)


def _taken() -> str:
    return "".join([_pending.pop() for _ in range(len(_pending))])


def _in_project(frame: "FrameType | None") -> "FrameType | None":
    while frame and not frame.f_code.co_filename.startswith(_ROOT):
        frame = frame.f_back
    return frame


def hit(number: int) -> None:
    _due[number] = (_due[number] or 1) - 1
    caller = _in_project(_frame(1).f_back)
    place = f"\t{caller.f_code.co_filename}:{caller.f_lineno}" if caller else ""
    _note(f"{'call' if getpid() == _host else 'child'}\t{number}\t*{place}\n")


def mark(*fields: str) -> None:
    """Write a line that says which tests are under way. Every function then reports anew."""
    global _host
    _host = getpid()
    _write(_taken() + "\t".join(" ".join(field.split()) for field in fields) + "\n")
    _due[:] = bytes([_CALLERS_PER_TEST]) * len(_due)
    if not _IS_WATCHED:  # Any test may then have started a program.
        _note("unseen\n")


def _audit(event: str, arguments: "tuple[Any, ...]") -> None:
    """Note what probes cannot see: source that is read as text, and programs without probes."""
    if event == "open":
        path = arguments[0]
        if isinstance(path, str) and path.endswith(".py") and not _is_loading(_frame(1)):
            _note(f"read\t{abspath(path)}\n")
    elif event in _STARTS_A_PROGRAM and _in_project(_frame(1)):
        words = arguments[_STARTS_A_PROGRAM[event]]
        program = words[0] if isinstance(words, (list, tuple)) and words else words
        if not fsdecode(program or "").rpartition("/")[2].startswith("python"):
            _note("unseen\n")


def _is_loading(frame: "FrameType | None") -> bool:
    """Whether a file is opened to import it, or to quote a line in a warning or a traceback."""
    names = []
    while frame and not frame.f_code.co_filename.startswith(_ROOT):
        names.append(frame.f_code.co_name)
        frame = frame.f_back
    loading = {"get_data", "_rewrite_test", "updatecache"}
    return "getsourcelines" not in names and not loading.isdisjoint(names)


def _finish() -> None:
    if getpid() == _host:
        paths = (vars(each).get("__file__") for each in _plain_modules())
        outside = (path for path in paths if isinstance(path, str) and not path.startswith(_ROOT))
        ending = "watched\n" * _IS_WATCHED
        _write(_taken() + "".join(f"input\t{path}\n" for path in outside) + ending)


def _plain_modules() -> "list[object]":
    """A lazy module is of another type, and would load if it were asked for its file."""
    return [module for module in list(sys.modules.values()) if type(module) is type(sys)]


vars(builtins).update(__deadload__=hit, __deadload_due__=_due, __deadload_mark__=mark)
atexit.register(_finish)
if _IS_WATCHED:
    sys.addaudithook(_audit)

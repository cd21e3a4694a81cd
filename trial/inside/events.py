"""What a test process tells deadload, and which tests deadload asks it for.

A test's id is the path of its file from the project's root, `::`, and its name in that file.
"""

import builtins
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

MESSAGE_LENGTH = 2000
EXPECTED_FAILURE = "Expected failure: "
"""Starts the message of a test that counts as skipped because pytest expected it to fail."""
_ROOT = os.environ.get("DEADLOAD_WORKSPACE", os.getcwd())

mark = getattr(builtins, "__deadload_mark__", lambda *_: None)
"""Writes a line of the trace, such as `open` with a test's id, if the run is recorded."""


@contextmanager
def counting_for(*names: str) -> "Iterator[None]":
    """In a recorded run, the code that runs meanwhile counts for these tests. "" is all of them."""
    for name in names:
        mark("open", name)
    try:
        yield
    finally:
        for name in names:
            mark("close", name)


class Events:
    """Writes one JSON event a line as tests run, so that a run which dies still shows its
    progress.
    """

    def __init__(self, path: str) -> None:
        self._file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._pid = os.getpid()

    def emit(self, *event: object) -> None:
        if os.getpid() == self._pid:
            os.write(self._file, json.dumps(event).encode() + b"\n")

    @contextmanager
    def importing(self, file: str) -> "Iterator[None]":
        """Report a test file's import, and whether it sets up something that others may need."""
        self.emit("started", file)
        path, variables, modules = set(sys.path), dict(os.environ), sys.modules.copy()
        try:
            with counting_for("", f"{file}::"):
                yield
        finally:
            now = sys.modules.copy().items()
            faked = any(_is_fake(one) for name, one in now if modules.get(name) is not one)
            if faked or set(sys.path) != path or os.environ != variables:
                self.emit("prepares", file)
            self.emit("imported", file)


class Selection:
    """The tests to run, read from the file that `trial/runners/python/runner.py` writes."""

    def __init__(self, path: str) -> None:
        with open(path, encoding="utf-8") as file:
            chosen = json.load(file)
        self._tests = None if chosen["tests"] is None else set(chosen["tests"])
        self._files = None if self._tests is None else set(map(file_of, self._tests))
        self._left_out = set(chosen["without_tests"])
        self._ignored = set(chosen["without_paths"])
        self._collected = None
        if chosen["collect"] is not None:
            self._collected = {at for file in chosen["collect"] for at in _with_folders(file)}
        self.fail_fast: bool = chosen["fail_fast"]

    def collects(self, path: str) -> bool:
        """Whether a file is to be imported, or a folder searched."""
        if is_outside(path):
            return True
        needed = self._collected is None or path in self._collected
        return needed and self._ignored.isdisjoint(_with_folders(path))

    def reports(self, file: str) -> bool:
        """Whether it matters that a test file does not load."""
        return self.collects(file) and (self._files is None or file in self._files)

    def runs(self, test: str) -> bool:
        test = printable(test)
        wanted = self._tests is None or not self._tests.isdisjoint([test, f"{file_of(test)}::"])
        return wanted and test not in self._left_out and self.collects(file_of(test))


def from_root(path: "str | os.PathLike[str]") -> str:
    return os.path.relpath(path, _ROOT)


def is_outside(path: str) -> bool:
    return path.partition("/")[0] == ".."


def file_of(test: str) -> str:
    return test.partition("::")[0]


def printable(test: str) -> str:
    return test.encode(errors="backslashreplace").decode()


def describe(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"[:MESSAGE_LENGTH]
    except Exception:  # An exception's own __str__ is audited code.
        return type(error).__name__


def _with_folders(path: str) -> "list[str]":
    parts = path.split("/")
    return [".", *("/".join(parts[:end]) for end in range(1, len(parts) + 1))]


def _is_fake(module: object) -> bool:
    """Asking a lazy module for an attribute in the usual way would load it."""
    is_module = issubclass(type(module), type(sys))
    return not is_module or not object.__getattribute__(module, "__dict__").get("__spec__")

"""Runs SymPy's `bin/test`, and says what happened to each test.

    python -m _deadload.trial.inside.sympy_main EVENTS SELECTION SCRIPT ARGUMENTS

It hooks into SymPy's own runner and reporter, which still run the tests and print as usual.
"""

import importlib.machinery
import inspect
import os
import runpy
import sys
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import partial
from typing import Any

from .events import Events, Selection, counting_for, describe, from_root

_RUNNER = ("sympy.testing.runtests", "sympy.utilities.runtests")  # It moved in SymPy 1.6.
_now = time.perf_counter


def main(events: Events, selection: Selection, command: "list[str]") -> None:
    hooks = _SymPyHooks(events, selection)
    sys.meta_path.insert(0, hooks)
    sys.argv[:], sys.path[0] = command, os.path.dirname(os.path.realpath(command[0]))
    try:
        runpy.run_path(command[0], run_name="__main__")
    except Exception as error:
        events.emit("broken", hooks.file, describe(error))
        raise
    finally:
        if hooks.has_finished:
            events.emit("done")


class _FailedFast(BaseException):
    """Leaves the rest of a file's tests out."""


class _SymPyHooks:
    """Each hook is given the method that it wraps, and is off while a test runs."""

    def __init__(self, events: Events, selection: Selection) -> None:
        self._events, self._selection = events, selection
        self._copies: Counter[str] = Counter()
        self._ids: dict[object, list[str]] = defaultdict(list)
        self._under_way = ExitStack()
        self._test, self._started, self._has_failed = "", 0.0, False
        self.file, self.has_finished = "", False

    def find_spec(self, name: str, path: Any, *_: object) -> Any:
        """The script sets variables before it imports SymPy, so we must not import it first."""
        spec: Any = (
            importlib.machinery.PathFinder.find_spec(name, path) if name in _RUNNER else None
        )
        if spec:
            spec.loader.exec_module = partial(self._load, spec.loader.exec_module)
        return spec

    def _load(self, execute: Any, module: Any) -> None:
        execute(module)
        runner, reporter = (vars(module).get(name) for name in ("SymPyTests", "PyTestReporter"))
        if not runner or runner.__module__ != module.__name__:
            return  # The module only points to the runner's new place.
        self._wrap(runner, "test", self._run)
        self._wrap(runner, "test_file", self._run_file)
        self._wrap(runner, "matches", self._takes)
        self._wrap(reporter, "entering_test", self._start)
        self._wrap(reporter, "import_error", self._does_not_load)
        for name in ("pass", "xpass", "skip", "xfail", "fail", "exception"):
            self._wrap(reporter, f"test_{name}", partial(self._end, name), ends_a_test=True)

    def _wrap(self, owner: Any, name: str, hook: Any, ends_a_test: bool = False) -> None:
        plain = getattr(owner, name)

        def method(*arguments: object, **options: object) -> object:
            chosen = plain if self._test and not ends_a_test else partial(hook, plain)
            return chosen(*arguments, **options)

        setattr(owner, name, method)

    def _run(self, plain: Any, *arguments: object, **options: object) -> object:
        passed = plain(*arguments, **options)
        self.has_finished = True
        return passed

    def _run_file(self, plain: Any, runner: object, path: str, *more: Any, **options: Any) -> None:
        self.file = from_root(path)
        if self._selection.collects(self.file) and not self._has_failed:
            try:
                with self._under_way:
                    self._under_way.enter_context(self._events.importing(self.file))
                    plain(runner, path, *more, **options)
            except _FailedFast:
                pass
        self.file = ""

    def _takes(self, plain: Any, runner: object, function: Any) -> bool:
        self._under_way.close()  # The file has been imported.
        if not plain(runner, function):
            return False
        name = f"{self.file}::{function.__name__}"
        self._copies[name] += 1
        name += f" ({self._copies[name]})" if self._copies[name] > 1 else ""
        if not self._selection.runs(name):
            return False
        self._ids[function].append(name)
        code = getattr(inspect.unwrap(function), "__code__", None)
        line = code.co_firstlineno if code and from_root(code.co_filename) == self.file else None
        self._events.emit("collected", name, self.file, line)
        self._events.emit("titled", name, function.__name__)
        return True

    def _start(self, plain: Any, reporter: object, function: object) -> None:
        if self._has_failed:
            raise _FailedFast
        plain(reporter, function)
        self._test, self._started = self._ids[function].pop(0), _now()
        self._events.emit("started", self._test)
        self._under_way.enter_context(counting_for(self._test))

    def _end(self, kind: str, plain: Any, reporter: Any, *details: Any) -> None:
        test, self._test = self._test, ""
        if not test:  # The file raised as it was imported, which SymPy would blame on another test.
            reporter.import_error(os.path.abspath(self.file), *details)
            return
        self._under_way.close()
        if kind in ("fail", "exception"):
            self._events.emit("failed", test, describe(details[0][1]))
            self._has_failed = self._selection.fail_fast
        elif kind in ("skip", "xfail"):
            self._events.emit("skipped", test, str(details[0]) if details else "Expected failure")
        self._events.emit("took", test, _now() - self._started)
        self._events.emit("ran", test)
        plain(reporter, *details)

    def _does_not_load(self, plain: Any, reporter: object, path: str, error: Any) -> None:
        if self._selection.reports(self.file):
            self._events.emit("broken", self.file, describe(error[1]))
            plain(reporter, path, error)


if __name__ == "__main__":
    main(Events(sys.argv[1]), Selection(sys.argv[2]), sys.argv[3:])

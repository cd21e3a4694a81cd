"""Runs `python -m unittest` or `python manage.py test`, and says what happened to each test.

    python -m _deadload.trial.inside.unittest_main EVENTS SELECTION (-m MODULE | SCRIPT) ARGUMENTS

It hooks into the loader, the suite and the result, so the project's own test runner still runs.
"""

import inspect
import os
import runpy
import sys
import time
import traceback
import unittest
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from .events import (
    MESSAGE_LENGTH,
    Events,
    Selection,
    describe,
    file_of,
    from_root,
    is_outside,
    mark,
)

_FILE, _ID = "_deadload_file", "_deadload_id"
_now = time.perf_counter  # A test may freeze the clock.


def main(events: Events, selection: Selection, command: "list[str]") -> None:
    session = _UnittestHooks(events, selection)
    _wrap(unittest.TestLoader, "_match_path", session.match_path)
    _wrap(unittest.TestLoader, "_get_module_from_name", session.import_module)
    _wrap(unittest.TestLoader, "loadTestsFromName", session.load_name)
    _wrap(unittest.TestLoader, "loadTestsFromModule", session.load_module)
    _wrap(unittest.TestSuite, "run", session.run)
    try:
        if command[0] == "-m":
            sys.argv[:] = command[1:]
            runpy.run_module(command[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv[:], sys.path[0] = command, os.path.dirname(os.path.realpath(command[0]))
            runpy.run_path(command[0], run_name="__main__")
    except Exception as error:
        if not session.has_started:
            events.emit("broken", "", describe(error))
        raise
    finally:
        if session.has_finished:
            events.emit("done")


class _UnittestHooks:
    """The hooks into unittest.

    Each is given the method that it wraps, and is off while a test runs.
    """

    def __init__(self, events: Events, selection: Selection) -> None:
        self._events, self._selection = events, selection
        self._copies: Counter[str] = Counter()
        self._running = self.has_started = self.has_finished = False

    def match_path(self, plain: Any, loader: object, name: str, path: str, pattern: str) -> bool:
        wanted = self._running or self._selection.collects(from_root(path))
        return wanted and bool(plain(loader, name, path, pattern))

    def import_module(self, plain: Any, loader: object, name: str) -> object:
        if self._running:
            return plain(loader, name)
        with self._events.importing(_file_named(name)):
            return plain(loader, name)

    def load_name(self, plain: Any, loader: Any, name: str, module: object = None) -> object:
        if self._running or module:
            return plain(loader, name, module)
        file = _file_named(name)
        if _is_test_file(file) and not self._selection.collects(file):
            return loader.suiteClass()
        try:
            with self._events.importing(file):
                return _tagged(plain(loader, name, module), file)
        except Exception as error:  # The loader turns only an ImportError into a failed test.
            traceback.print_exc()
            self._report_broken(file, describe(error))
            return loader.suiteClass()

    def load_module(self, plain: Any, loader: object, module: object, **options: object) -> object:
        _give_django_its_own_databases()
        suite, file = plain(loader, module, **options), getattr(module, "__file__", None)
        return _tagged(suite, from_root(file)) if file else suite

    def run(self, plain: Any, suite: Any, result: Any, *more: object, **options: object) -> object:
        if self._running:
            return plain(suite, result, *more, **options)
        self._running = self.has_started = True
        self.has_finished = False
        self._prune(suite)
        recorder = _ResultRecorder(self._events, list(_tests_in(suite)))
        recorder.listen_to(result)
        result.failfast = self._selection.fail_fast
        try:
            plain(suite, result, *more, **options)
        finally:
            self._running = False
        self.has_finished = True
        return result

    def _prune(self, suite: Any) -> None:
        for part in suite:
            if isinstance(part, unittest.BaseTestSuite):
                self._prune(part)
        suite._tests[:] = [
            part for part in suite if isinstance(part, unittest.BaseTestSuite) or self._takes(part)
        ]

    def _takes(self, test: Any) -> bool:
        kind = type(test)
        if kind.__module__ == "unittest.loader":  # It stands for a module that did not load.
            error = getattr(test, "_exception", None)
            if error:
                file = _file_named(test._testMethodName) or getattr(test, _FILE, "")
                print(error, file=sys.stderr)  # It holds the traceback, which the log must show.
                self._report_broken(file, _last_error(str(error)))
            return False
        home = from_root(getattr(sys.modules.get(kind.__module__), "__file__", None) or ".")
        file = getattr(test, _FILE, home)
        if file.endswith("__init__.py") and not is_outside(home):
            file = home
        is_plain = kind.id is unittest.TestCase.id
        name = f"{file}::{kind.__name__}::{test._testMethodName}"
        name = name if is_plain else f"{file}::{test.id()}"
        self._copies[name] += 1
        name += f" ({self._copies[name]})" if self._copies[name] > 1 else ""
        if not self._selection.runs(name):
            return False
        setattr(test, _ID, name)
        self._events.emit("collected", name, file, _line_of(test, file))
        self._events.emit("titled", name, str(test), test.shortDescription() or "")
        return True

    def _report_broken(self, file: str, message: str) -> None:
        if not _is_test_file(file) or self._selection.reports(file):
            self._events.emit("broken", file, message)


class _ResultRecorder:
    def __init__(self, events: Events, tests: "list[Any]") -> None:
        self._emit = events.emit
        self._pending = {getattr(test, _ID): type(test) for test in tests}
        self._last: str | None = None
        self._started = 0.0
        self._open: tuple[str, ...] = ()
        self._run_fixtures_under(next(iter(self._pending), None))

    def listen_to(self, result: object) -> None:
        listeners: dict[str, Callable[..., None]] = {
            "startTest": self._start,
            "stopTest": self._stop,
            "addError": self._fail,
            "addFailure": self._fail,
            "addSubTest": partial(self._end_subtest, result),
            "addSkip": partial(self._end, "skipped"),
            "addExpectedFailure": lambda test, error: self._end(
                "skipped", test, describe(error[1])
            ),
            "addUnexpectedSuccess": lambda test: self._end("failed", test, "Unexpected success"),
        }
        for name, listener in listeners.items():
            if hasattr(result, name):
                setattr(result, name, partial(_tell, listener, getattr(result, name)))

    def _start(self, test: object) -> None:
        self._started = _now()
        name = getattr(test, _ID, None)
        if name:
            self._emit("started", name)
            self._count_for(name)

    def _stop(self, test: object) -> None:
        name = getattr(test, _ID, None)
        if name:
            self._emit("took", name, _now() - self._started)
            self._emit("ran", name)
            self._pending.pop(name, None)
            self._last = name
            self._run_fixtures_under(next(iter(self._pending), None))

    def _run_fixtures_under(self, test: "str | None") -> None:
        """A `setUpClass` that hangs counts against the test that waits for it."""
        if test:
            self._emit("started", test)
        self._count_for(*(f"{file_of(each)}::" for each in (self._last, test) if each))

    def _count_for(self, *names: str) -> None:
        """Between two tests, code counts for the files of both, since it may serve either."""
        for name in names:
            mark("open", name)
        for name in self._open:
            mark("close", name)
        self._open = names

    def _fail(self, test: object, error: Any) -> None:
        self._end("failed", test, describe(error[1]))

    def _end_subtest(self, result: Any, test: object, _: object, error: Any) -> None:
        if error:
            self._fail(test, error)
            # Older Pythons leave the line open, and a reader of the log then loses the next test.
            if sys.version_info < (3, 11) and getattr(result, "showAll", False):
                result.stream.writeln("FAIL")

    def _end(self, outcome: str, test: Any, message: str) -> None:
        name = getattr(test, _ID, None)
        if name:
            self._emit(outcome, name, message)
        elif not isinstance(test, unittest.TestCase):  # As in `setUpClass (shop.tests.Cart)`.
            fixture, _, owner = test.id().rstrip(")").partition(" (")
            waiting = self._waiting_for(owner) if fixture.startswith("setUp") else []
            for name in waiting:
                self._emit(outcome, name, message)
                self._emit("ran", name)
                del self._pending[name]
            self._last = waiting[-1] if waiting else self._last
            if not waiting and self._last and outcome == "failed":
                self._emit(outcome, self._last, message)

    def _waiting_for(self, owner: str) -> "list[str]":
        """The next tests, as far as they belong to this class or module."""
        waiting = []
        for name, kind in self._pending.items():
            if owner not in (kind.__module__, f"{kind.__module__}.{kind.__qualname__}"):
                break
            waiting.append(name)
        return waiting


def id_of(test: object) -> str:
    """The id of a test in the suite that is being run."""
    return str(getattr(test, _ID))


def _wrap(owner: type, name: str, hook: "Callable[..., object]") -> None:
    plain = getattr(owner, name)
    setattr(owner, name, lambda *arguments, **options: hook(plain, *arguments, **options))


def _tell(listener: Any, plain: Any, *arguments: object, **options: object) -> object:
    listener(*arguments, *options.values())
    return plain(*arguments, **options)


def _tests_in(suite: Any) -> "Iterator[Any]":
    if isinstance(suite, unittest.BaseTestSuite):
        for part in suite:
            yield from _tests_in(part)
    elif suite is not None:
        yield suite


def _tagged(suite: object, file: str) -> object:
    """A test belongs to the file that it was loaded from, which may have imported its class."""
    for test in _tests_in(suite) if file else ():
        vars(test).setdefault(_FILE, file)
    return suite


def _file_named(dotted: str) -> str:
    """The project's file that holds a module, a class or a method. Empty if there is none."""
    parts = dotted.split(".")
    for end in range(len(parts), 0, -1):
        for folder in sys.path:
            stem = os.path.join(folder, *parts[:end])
            for path in (os.path.join(stem, "__init__.py"), f"{stem}.py"):
                if os.path.isfile(path) and not is_outside(from_root(path)):
                    return from_root(path)
    return ""


def _is_test_file(file: str) -> bool:
    return bool(file) and not file.endswith("__init__.py")


def _line_of(test: Any, file: str) -> "int | None":
    method = getattr(type(test), test._testMethodName, None)
    code = getattr(method and inspect.unwrap(method), "__code__", None)
    return code.co_firstlineno if code and from_root(code.co_filename) == file else None


def _last_error(printed: str) -> str:
    """The exception at the end of a traceback, without the frames."""
    lines = printed.strip().split("\n")
    frames = [number for number, line in enumerate(lines) if line.startswith('  File "')]
    after = lines[frames[-1] :] if frames else lines
    start = next((number for number, line in enumerate(after) if not line.startswith(" ")), 0)
    return "\n".join(after[start:])[:MESSAGE_LENGTH]


def _give_django_its_own_databases() -> None:
    """On a database server, trials that run side by side would drop each other's test database."""
    creation = sys.modules.get("django.db.backends.base.creation")
    if creation and not hasattr(creation, _ID):
        setattr(creation, _ID, True)
        suffix = f"_{zlib.crc32(os.fsencode(os.environ['DEADLOAD_WORKSPACE'])):08x}"
        _wrap(creation.BaseDatabaseCreation, "_get_test_db_name", lambda f, s: f(s) + suffix)


if __name__ == "__main__":
    main(Events(sys.argv[1]), Selection(sys.argv[2]), sys.argv[3:])

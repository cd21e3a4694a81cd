"""Running unittest's tests repeatedly and in any order, with their class and module fixtures."""

from __future__ import annotations

import copy
import os
import unittest
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .....trial.inside.unittest_main import id_of


class UnittestItems:
    """The `Items` of a suite. Its shared fixtures are those of the present class and module."""

    def __init__(self, tests: list[unittest.TestCase]) -> None:
        self._tests = tests
        self.ids = [id_of(test) for test in tests]
        self.classes: set[type] = set(map(type, tests))
        self.shared: dict[object, object] = {}
        self.around_shared: Callable[[], Any] = ExitStack
        self.skipped = False
        self._steps: Any = unittest.TestSuite()
        self._fixtures: Any = _Outcome()
        """unittest keeps the present class in a result. This one gets what its fixtures do."""

    def parameters(self, index: int) -> Iterable[object]:
        return [value for name, value in vars(self._tests[index]).items() if name[0] != "_"]

    def prepare(self) -> None:
        pass

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Nobody reads the output, and all mutants together would pass the limit on it."""
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)
            os.dup2(nowhere.fileno(), 2)
        yield

    def leave_for(self, index: int) -> bool:
        return self._leave(self._tests[index])

    def passes(self, index: int, all_hooks: bool = False) -> bool:
        test, fixtures = copy.copy(self._tests[index]), self._fixtures
        if not self._leave(test):
            return False
        try:
            if type(test) not in self.shared:
                self._enter(test)
            # Where set-up fails or skips, that is the outcome of each test that needs it.
            if fixtures._moduleSetUpFailed or getattr(type(test), "_classSetupFailed", False):
                outcome = fixtures
            else:
                test(outcome := _Outcome())
        except BaseException:
            return False
        self.skipped = bool(outcome.skipped or outcome.expectedFailures)
        return bool(outcome.wasSuccessful())

    def finish(self) -> bool:
        return self._leave(None)

    def left_stray_error(self) -> bool:
        return False

    def _enter(self, test: unittest.TestCase) -> None:
        fixtures, kind = self._fixtures, type(test)
        if kind.__module__ not in self.shared or not fixtures._moduleSetUpFailed:
            fixtures.errors, fixtures.skipped = [], []
        if kind.__module__ not in self.shared:
            with self.around_shared():
                self._steps._handleModuleFixture(test, fixtures)
                self.shared[kind.__module__] = None
        with self.around_shared():
            self._steps._handleClassSetUp(test, fixtures)
            self.shared[kind] = None
        fixtures._previousTestClass = kind

    def _leave(self, next_test: unittest.TestCase | None) -> bool:
        fixtures = self._fixtures
        kind, errors = fixtures._previousTestClass, len(fixtures.errors)
        if kind is type(next_test) or kind not in self.shared:
            return True
        with self.around_shared():
            del self.shared[kind]
            self._steps._tearDownPreviousClass(next_test, fixtures)
        if type(next_test).__module__ != kind.__module__:
            with self.around_shared():
                self.shared.clear()
                self._steps._handleModuleTearDown(fixtures)
            fixtures._previousTestClass = None
        return len(fixtures.errors) == errors


class _Outcome(unittest.TestResult):
    def _exc_info_to_string(self, *_: object) -> str:
        return "failed"

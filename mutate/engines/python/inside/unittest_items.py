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

    def passes(self, index: int, all_hooks: bool = False) -> bool:
        test, outcome = copy.copy(self._tests[index]), self._fixtures
        try:
            if type(test) is not outcome._previousTestClass:
                self._enter_class_of(test)
            if outcome._moduleSetUpFailed or getattr(type(test), "_classSetupFailed", False):
                self.skipped = bool(outcome.skipped)
                return bool(outcome.wasSuccessful())
            test(own := _Outcome())
        except BaseException:
            return False
        self.skipped = bool(own.skipped or own.expectedFailures)
        return own.wasSuccessful() and self._fixtures_passed()

    def finish(self) -> bool:
        try:
            self._leave_class(None)
            with self.around_shared():
                self._steps._handleModuleTearDown(self._fixtures)
                self.shared.clear()
        except BaseException:
            return False
        self._fixtures._previousTestClass = None
        return self._fixtures_passed()

    def left_stray_error(self) -> bool:
        return False

    def _enter_class_of(self, test: unittest.TestCase) -> None:
        outcome, kind = self._fixtures, type(test)
        if not outcome._moduleSetUpFailed or kind.__module__ not in self.shared:
            self._fixtures_passed()
        self._leave_class(test)
        if kind.__module__ not in self.shared:
            with self.around_shared():
                self._steps._handleModuleFixture(test, outcome)
                self.shared.clear()
                self.shared[kind.__module__] = None
        with self.around_shared():
            self._steps._handleClassSetUp(test, outcome)
            self.shared[kind] = None
        outcome._previousTestClass = kind

    def _leave_class(self, next_test: unittest.TestCase | None) -> None:
        if kind := self._fixtures._previousTestClass:
            with self.around_shared():
                self._steps._tearDownPreviousClass(next_test, self._fixtures)
                del self.shared[kind]

    def _fixtures_passed(self) -> bool:
        """Say how they have done since the last call."""
        outcome = self._fixtures
        passed: bool = outcome.wasSuccessful()
        outcome.errors, outcome.failures, outcome.skipped = [], [], []
        return passed


class _Outcome(unittest.TestResult):
    def _exc_info_to_string(self, *_: object) -> str:
        return "failed"

"""Running a test of a `unittest.TestCase` directly, with the outcome that pytest gives it."""

from __future__ import annotations

import unittest
from typing import Any

import pytest
from _pytest.unittest import TestCaseFunction

NO_FAILURE = (pytest.skip.Exception, pytest.xfail.Exception)
_CLASS_FIXTURE = "_unittest_setUpClass_fixture_"


def is_test_case(item: pytest.Item) -> bool:
    return type(item) is TestCaseFunction


def is_empty_class_fixture(item: Any, name: str) -> bool:
    """pytest gives each class a fixture, even where the class defines nothing for it to call."""
    return name.startswith(_CLASS_FIXTURE) and all(
        getattr(getattr(item.cls, step), "__func__", None) is vars(unittest.TestCase)[step].__func__
        for step in ("setUpClass", "tearDownClass")
    )


def new_method(item: Any) -> Any:
    """The test, bound to a new instance of its class."""
    return getattr(item.cls(item.name), item.name)


def run_case(case: Any, ends_class: bool) -> None:
    """Raise whatever fails or skips the test. With `ends_class`, no fixture is there to run the
    cleanups that the test adds to its class."""
    case(result=(result := _Result()))
    raised: list[Any] = [error for _, error in result.failures + result.errors]
    if ends_class and case._class_cleanups:
        case.doClassCleanups()
        raised += (error for _, error, _ in case.tearDown_exceptions)
    for error in raised:
        if not isinstance(error, NO_FAILURE):
            raise error
    if result.unexpectedSuccesses:
        pytest.fail("the test was expected to fail")
    unfinished = result.errors + result.skipped + result.expectedFailures
    if any(test is case for test, _ in unfinished):  # A skipped subtest does not skip its test.
        pytest.skip()


class _Result(unittest.TestResult):
    @property
    def addSubTest(self) -> Any:  # noqa: N802
        """Before pytest 9 there is no such method, so a subtest's skip or failure ends the test."""
        if not hasattr(TestCaseFunction, "addSubTest"):
            raise AttributeError
        return super().addSubTest

    def _exc_info_to_string(self, info: Any, *_: object) -> Any:
        """Keep the exception itself, which is far quicker than to describe it."""
        return info[1]

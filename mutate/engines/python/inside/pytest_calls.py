"""Calling a test and its own fixtures directly, where that is all that pytest would do.

pytest spends a few hundred microseconds on each test, and most tests take far less than that.

pytest's warning filters, capture and log handler stay in place. A test with marks, a built-in
fixture such as `capsys`, or a plugin that hooks into running tests takes pytest's whole protocol.
`pytest_cases` has the steps that are particular to unittest's cases.
"""

from __future__ import annotations

import dis
import inspect
from collections.abc import Callable, Generator, Sequence
from functools import cache
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any, NamedTuple

import pytest

from .pytest_cases import is_empty_class_fixture, is_test_case, new_method, run_case

HAS_PARAMETER = "_deadload_has_parameter"
_PLAIN_FIXTURES = {"monkeypatch", "doctest_namespace", "pytestconfig", "tmp_path_factory"}
_PYTEST_MARKS = {"skip", "skipif", "xfail", "filterwarnings"}
_DYNAMIC = {"getfixturevalue", "applymarker", "add_marker"}


class _NeedsPytest(Exception):
    pass


class _FixtureCall(NamedTuple):
    function: Any
    arguments: dict[str, int]
    """For each parameter, its place among the values."""
    place: int
    yields: bool


class DirectCall:
    """A test's fixtures, resolved once to a list of calls that fill in a list of values."""

    def __init__(self, item: pytest.Function) -> None:
        self._item = item
        self._given = item.callspec.params if hasattr(item, "callspec") else {}
        self._values: list[object] = []
        self._places: dict[object, int] = {}
        self._shared: dict[int, Any] = {}
        self._steps: list[_FixtureCall] = []
        needed = [name for name in item.fixturenames if not is_empty_class_fixture(item, name)]
        self._ends_class = needed != item.fixturenames
        places = {name: self._resolve(name, ()) for name in needed if name != "request"}
        if "request" in item._fixtureinfo.argnames:
            raise _NeedsPytest
        self._arguments = {name: places[name] for name in item._fixtureinfo.argnames}

    def is_ready(self) -> bool:
        """Whether pytest has set up each shared fixture, and with no parameter."""
        return all(
            fixture.cached_result
            and not (fixture.cached_result[2] or getattr(fixture, HAS_PARAMETER))
            for fixture in self._shared.values()
        )

    def __call__(self) -> object:
        is_case = is_test_case(self._item)
        values, test = self._values[:], new_method(self._item) if is_case else self._item.obj
        for place, fixture in self._shared.items():
            values[place] = fixture.cached_result[0]
        started: list[Generator[object, None, None]] = []
        try:
            for function, arguments, place, yields in self._steps:
                value = _bound(function, test)(
                    **{name: values[at] for name, at in arguments.items()}
                )
                values[place] = next(value) if yields else value
                started += [value] * yields
            if is_case:
                run_case(test.__self__, self._ends_class)
                return None
            return test(**{name: values[at] for name, at in self._arguments.items()})
        finally:
            _finish(started)

    def _resolve(self, name: str, within: Sequence[Any]) -> int:
        # A fixture that asks for its own name gets the one that it overrides.
        candidates = [
            f for f in self._item._fixtureinfo.name2fixturedefs.get(name, ()) if f not in within
        ]
        if not candidates:
            raise _NeedsPytest
        fixture = candidates[-1]
        if fixture not in self._places:
            self._places[fixture] = self._add(name, fixture, (*within, fixture))
        return self._places[fixture]

    def _add(self, name: str, fixture: Any, within: Sequence[Any]) -> int:
        function = getattr(fixture.func, "__func__", fixture.func)
        if fixture.scope != "function":
            place = self._new_value(None)
            self._shared[place] = fixture
            return place
        if not _is_plain_function(function):
            raise _NeedsPytest
        if function.__name__ == "get_direct_param_fixture_func":
            return self._new_value(self._given[name])
        arguments = {
            argument: self._request(name, function)
            if argument == "request"
            else self._resolve(argument, within)
            for argument in fixture.argnames
        }
        yields = inspect.isgeneratorfunction(function)
        place = self._new_value(None)
        self._steps.append(_FixtureCall(fixture.func, arguments, place, yields))
        return place

    def _request(self, name: str, function: FunctionType) -> int:
        if name not in self._given or not _reads_only_param(function.__code__):
            raise _NeedsPytest
        return self._new_value(SimpleNamespace(param=self._given[name]))

    def _new_value(self, value: object) -> int:
        self._values.append(value)
        return len(self._values) - 1


def direct_call(item: pytest.Function) -> DirectCall | None:
    # A shared fixture that takes a parameter has another value for another test.
    given = item.callspec.params if hasattr(item, "callspec") else {}
    scopes = [f.scope for name in given for f in item._fixtureinfo.name2fixturedefs.get(name, ())]
    packages = (node for node in item.listchain() if isinstance(node, pytest.Package))
    if any(scope != "function" for scope in scopes) or any(map(_has_setup, packages)):
        return None
    try:
        return DirectCall(item)
    except _NeedsPytest:
        return None


def is_ordinary(item: Any) -> bool:
    """Whether pytest's own hooks do no more for a test than call it between its fixtures."""
    if type(item) is not pytest.Function and not is_test_case(item):
        return False
    if any(mark.name in _PYTEST_MARKS for mark in item.iter_markers()):
        return False
    function = getattr(item.obj, "__func__", item.obj)
    if not _is_plain_function(function) or hasattr(function, "is_hypothesis_test"):
        return False
    for name, definitions in item._fixtureinfo.name2fixturedefs.items():
        module = str(definitions[-1].func.__module__)
        if (
            module.startswith("_pytest.")
            and module not in ("_pytest.python", "_pytest.unittest")
            and name not in _PLAIN_FIXTURES
        ):
            return False
        if _is_dynamic(definitions[-1].func):
            return False
    return not _is_dynamic(function)


def _is_plain_function(function: Any) -> bool:
    asynchronous = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
    return type(function) is FunctionType and not function.__code__.co_flags & asynchronous


def _is_dynamic(function: Callable[..., object]) -> bool:
    return not _DYNAMIC.isdisjoint(getattr(getattr(function, "__code__", None), "co_names", ()))


@cache
def _reads_only_param(code: CodeType) -> bool:
    if "request" not in code.co_varnames or "request" in code.co_cellvars:
        return False
    steps = list(dis.get_instructions(code))
    return all(
        following.argval == "param" and str(step.argrepr).endswith("request")
        for step, following in zip(steps, steps[1:])
        if "FAST" in step.opname and "request" in str(step.argrepr).split(", ")
    )


@cache
def _has_setup(package: pytest.Package) -> bool:
    path = package.path if package.path.is_file() else package.path / "__init__.py"
    return any(word in path.read_bytes().lower() for word in (b"setup", b"teardown"))


def _bound(fixture: Any, test: object) -> Any:
    """A fixture of the test's class is a method of the test's own instance."""
    owner, instance = getattr(fixture, "__self__", None), getattr(test, "__self__", None)
    return (
        fixture.__func__.__get__(instance)
        if owner is not None and isinstance(instance, type(owner))
        else fixture
    )


def _finish(started: list[Generator[object, None, None]]) -> None:
    """End each fixture, last first, even if one of them raises."""
    if started:
        try:
            for _ in started.pop():
                pytest.fail("a fixture yields twice")
        finally:
            _finish(started)

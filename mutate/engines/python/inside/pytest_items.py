"""Running collected tests repeatedly and in any order, with only as much of pytest as needed."""

from __future__ import annotations

import gc
import os
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from types import MethodType
from typing import Any

import pytest
from _pytest.logging import catching_logs
from _pytest.warnings import catch_warnings_for_item

from .....trial.inside.events import from_root, is_outside
from .....trial.inside.mirror import remove
from .....trial.inside.pytest_plugin import id_of
from .pytest_calls import HAS_PARAMETER, DirectCall, direct_call, is_ordinary
from .pytest_cases import NO_FAILURE, is_test_case

_TEST_HOOKS = (
    "runtest_protocol runtest_setup runtest_call runtest_teardown runtest_makereport "
    "runtest_logreport runtest_logstart runtest_logfinish pyfunc_call"
)
_FIXTURE_HOOKS = "fixture_setup fixture_post_finalizer"
# Their hooks do nothing for an ordinary test, given the options that deadload sets.
_INERT_PLUGINS = ("_pytest", "_deadload", "_hypothesis_pytestplugin", "pytest_cov", "xdist")


class PytestItems:
    """The `Items` of a pytest session."""

    def __init__(self, session: pytest.Session) -> None:
        self._items = session.items
        self.ids = [id_of(item) for item in session.items]
        self.classes = {kind for item in session.items if (kind := getattr(item, "cls", None))}
        self.shared: dict[object, object] = {}
        self.around_shared: Callable[[], Any] = ExitStack
        self.stray_error = False
        """An exception in a thread or a finalizer, which pytest may hold against a test."""
        self._config, self._stack = session.config, session._setupstate
        self._strategies: dict[pytest.Item, Callable[[Any], None]] = {}
        self.skipped = self._failed = False
        self._parent: object = None
        self._hooked = _has_foreign_hooks(self._config, _TEST_HOOKS)
        self._fixtures_hooked = _has_foreign_hooks(self._config, _FIXTURE_HOOKS)
        with catch_warnings_for_item(self._config, self._config.hook, "runtest", None):
            self._filters = list(warnings.filters)
        self.strict = any(action == "error" for action, *_ in self._filters)
        _silence_terminal(self._config)
        self._config.pluginmanager.register(self)

    def passes(self, index: int, all_hooks: bool = False) -> bool:
        item = self._items[index]
        if item not in self._strategies:
            self._strategies[item] = self._strategy_for(item)
        self.skipped = self._failed = False
        if not self.leave_for(index):
            return False
        try:
            _renew(item)
            (self._through_protocol if all_hooks else self._strategies[item])(item)
        except NO_FAILURE:
            self.skipped = True
        except BaseException as error:
            self.skipped = isinstance(error, getattr(sys.modules.get("unittest"), "SkipTest", ()))
            return self.skipped
        return not self._failed

    def parameters(self, index: int) -> Iterable[object]:
        callspec = getattr(self._items[index], "callspec", None)
        return callspec.params.values() if callspec else ()

    def prepare(self) -> None:
        for item in self._items:
            if item not in self._strategies:
                self._strategies[item] = self._strategy_for(item)

    def leave_for(self, index: int) -> bool:
        item = self._items[index]
        return item.parent is self._parent or self._end_shared(item)

    def finish(self) -> bool:
        return self._end_shared(None)

    def left_stray_error(self) -> bool:
        if self.strict:
            with self._as_in_a_test():
                gc.collect()
        found, self.stray_error = self.stray_error and self.strict, False
        return found

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Output is captured and then dropped, and a bad call to logging fails, as under pytest."""
        plugins = self._config.pluginmanager
        capture, logs = plugins.get_plugin("capturemanager"), plugins.get_plugin("logging-plugin")
        self._capture = capture
        with ExitStack() as stack:
            if logs:
                handler = type(logs.report_handler)()
                handler.setFormatter(logs.formatter)
                stack.enter_context(catching_logs(handler, level=logs.log_level))
            self._resume_capture()
            try:
                yield
            finally:
                if capture:
                    capture.read_global_capture()

    def _resume_capture(self) -> None:
        if self._capture:
            self._capture.resume_global_capture()

    def _strategy_for(self, item: Any) -> Callable[[Any], None]:
        if self._hooked or not is_ordinary(item):
            return self._through_protocol
        call = None if self._fixtures_hooked else direct_call(item)
        slower = self._through_protocol if is_test_case(item) else self._with_fixtures
        return partial(self._directly, call, slower) if call else slower

    def _directly(
        self, call: DirectCall, slower: Callable[[Any], None], item: pytest.Function
    ) -> None:
        if not call.is_ready():
            return slower(item)
        with self._as_in_a_test(item):
            return self._returned(call())

    def _with_fixtures(self, item: pytest.Function) -> None:
        with self._as_in_a_test(item):
            item._initrequest()
            try:
                self._stack.setup(item)
                names = item._fixtureinfo.argnames
                self._returned(item.obj(**{name: item.funcargs[name] for name in names}))
            finally:
                self._stack.teardown_exact(_NextSibling(item))  # type: ignore[arg-type]
                item._request = item.funcargs = None  # type: ignore[assignment]

    def _returned(self, value: object) -> None:
        """pytest warns of a test that returns something, which a filter can make a failure."""
        self.stray_error |= value is not None

    def _through_protocol(self, item: Any) -> None:
        item._repr_failure_py = item.repr_failure = lambda *_, **__: "failed"
        examples = getattr(item, "dtest", None)
        names = examples and dict(examples.globs)
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=_NextSibling(item))
        finally:
            item._report_sections.clear()
            self._resume_capture()
            if examples:
                examples.globs = names

    def _end_shared(self, next_item: pytest.Item | None) -> bool:
        self._parent = next_item and next_item.parent
        staying = next_item.listchain() if next_item else []
        if any(node not in staying for node in self._stack.stack):
            fixtures = any(
                finalizers[1:]
                for node, (finalizers, _) in self._stack.stack.items()
                if node not in staying
            )
            try:
                with self.around_shared() if fixtures else ExitStack(), self._as_in_a_test():
                    self._stack.teardown_exact(next_item)
            except BaseException:
                return False
        return True

    @contextmanager
    def _as_in_a_test(self, item: pytest.Item | None = None) -> Iterator[None]:
        hooks = sys.unraisablehook, threading.excepthook
        sys.unraisablehook = threading.excepthook = self._note_stray_error
        if item:
            os.environ["PYTEST_CURRENT_TEST"] = f"{item.nodeid} (call)".replace("\0", "(null)")
        try:
            with warnings.catch_warnings(record=True):
                warnings.filters[:] = self._filters  # type: ignore[index]
                yield
        finally:
            sys.unraisablehook, threading.excepthook = hooks
            os.environ.pop("PYTEST_CURRENT_TEST", None)

    def _note_stray_error(self, _: object) -> None:
        self.stray_error = True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._failed |= report.failed
        self.skipped |= report.skipped and not hasattr(report, "context")  # A subtest has one.

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        """pytest numbers these folders by listing them all, which gets slower with each run."""
        folder = (getattr(item, "funcargs", None) or {}).get("tmp_path")
        yield
        if folder and isinstance(folder, Path) and folder.parent.name.startswith("pytest-"):
            remove(str(folder))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function":
            yield
            return
        setattr(fixturedef, HAS_PARAMETER, hasattr(request, "param"))
        with self.around_shared():
            outcome = yield
            # What a plugin's fixture holds is a dependency's state, which no snapshot has.
            is_own = not outcome.excinfo and not is_outside(_file_of(fixturedef.func))
            self.shared[fixturedef] = outcome.get_result() if is_own else None
            fixturedef.addfinalizer(lambda: self.shared.pop(fixturedef, None))


class _NextSibling:
    """A fake next test with the same parent, so that teardown ends only function fixtures."""

    def __init__(self, item: pytest.Item) -> None:
        self._item = item

    def __getattr__(self, name: str) -> object:
        return getattr(self._item, name)

    def listchain(self) -> list[Any]:
        return self._item.listchain()[:-1]


class _HooklessPlugin:
    """A plugin's attributes without its hooks."""

    def __init__(self, plugin: object) -> None:
        self._plugin = plugin

    def __getattr__(self, name: str) -> object:
        return getattr(self._plugin, name)


def _silence_terminal(config: pytest.Config) -> None:
    if reporter := config.pluginmanager.get_plugin("terminalreporter"):
        config.pluginmanager.unregister(reporter)
        config.pluginmanager.register(_HooklessPlugin(reporter), "terminalreporter")


def _has_foreign_hooks(config: pytest.Config, names: str) -> bool:
    return any(
        not str(implementation.function.__module__).startswith(_INERT_PLUGINS)
        for name in names.split()
        for implementation in getattr(config.hook, f"pytest_{name}").get_hookimpls()
    )


def _file_of(function: Any) -> str:
    module = sys.modules.get(getattr(function, "__module__", ""))
    return from_root(getattr(module, "__file__", None) or ".")


def _renew(item: Any) -> None:
    """A test method gets a new instance of its class each time, as on its only run under pytest."""
    if isinstance(item.__dict__.get("_obj"), MethodType) and isinstance(item.parent, pytest.Class):
        item.__dict__.pop("_instance", None)
        item._obj = None
        _ = item.obj

"""Makes pytest run in one process, in a repeatable way, and say what happened to each test.

PYTEST_DONT_REWRITE
"""

import os
import sys
import traceback
from collections.abc import Generator, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import CollectReport  # type: ignore[attr-defined]

from .events import (
    EXPECTED_FAILURE,
    MESSAGE_LENGTH,
    Events,
    Selection,
    counting_for,
    describe,
    file_of,
    from_root,
    is_outside,
    mark,
)

# Options that spread tests over processes, stop early, retry, or fail a run that has no failure.
_NEUTRAL: "dict[str, object]" = {
    "dist": "no",
    "distload": False,
    "tx": [],
    "numprocesses": 0,
    "looponfail": False,
    "maxfail": 0,
    "stepwise": False,
    "lf": False,
    "failedfirst": False,
    "newfirst": False,
    "no_cov": True,
    "cov_fail_under": None,
    "testmon": False,
    "usepdb": False,
    "xmlpath": None,
}
# These only save time. A command that asks for a summary with -r keeps its own output.
_QUIET = {"tbstyle": "no", "showlocals": False, "reportchars": "N", "disable_warnings": True}
_SEEDS = {"randomly_seed": 0, "random_order_seed": "0"}
_HAS_PATHLIB = hasattr(pytest, "version_tuple")  # Both came with pytest 7.
_HYPOTHESIS_SETTINGS = "_hypothesis_internal_use_settings"
_from_root = lru_cache(None)(from_root)  # A node's path is absolute, and many nodes share it.
_RETRYING = ("pytest_rerunfailures", "pytest_retry.retry_plugin", "flaky.flaky_pytest_plugin")


def pytest_addoption(parser: "pytest.Parser") -> None:
    parser.addoption("--deadload-events", help="file to write events to")
    parser.addoption("--deadload-selection", help="JSON file that says which tests to run")
    parser.addoption("--deadload-optional", action="append", help="drop this option if unknown")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(
    early_config: "pytest.Config", parser: "pytest.Parser", args: "list[str]"
) -> "Generator[None, None, None]":
    early_config.known_args_namespace.cov_source = []  # pytest-cov starts its tracer here.
    yield
    # The project's CI may have plugins that this environment lacks.
    optional = early_config.known_args_namespace.deadload_optional
    if optional:
        unknown = set(parser.parse_known_and_unknown_args(args)[1]).intersection(optional)
        args[:] = [word for word in args if word not in unknown]


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: "pytest.Config") -> "Generator[None, None, None]":
    option = config.option
    has_readers = option.deadload_events and any(word[:2] == "-r" for word in sys.argv[1:])
    for name, value in {**_NEUTRAL, **({} if has_readers else _QUIET)}.items():
        if hasattr(option, name):
            setattr(option, name, value)
    for name, seed in _SEEDS.items():
        if str(getattr(option, name, "")).startswith(("None", "default")):
            setattr(option, name, seed)
    selection = Selection(option.deadload_selection)
    option.continue_on_collection_errors = not selection.fail_fast
    option.maxfail = int(selection.fail_fast)
    config.pluginmanager.register(_Selector(selection))
    if option.deadload_events:
        config.pluginmanager.register(_Recorder(config))
    yield


@pytest.hookimpl(trylast=True)
def pytest_sessionstart(session: "pytest.Session") -> None:
    """A plugin that retries has by now declared its options and its markers, which must stay."""
    plugins = session.config.pluginmanager
    for plugin in plugins.get_plugins():
        if getattr(plugin, "__name__", None) in _RETRYING:
            plugins.unregister(plugin)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: "list[pytest.Item]") -> None:
    """Hypothesis draws the same examples each time, has no deadline, and does not shrink."""
    # It takes some from constants in the project's source, which differ with each edit.
    providers = sys.modules.get("hypothesis.internal.conjecture.providers")
    if providers and hasattr(providers, "is_local_module_file"):
        vars(providers)["is_local_module_file"] = lambda _: False
    for item in items if "hypothesis" in sys.modules else ():
        test = getattr(item, "obj", None)
        test = getattr(test, "__func__", test)
        given = getattr(test, _HYPOTHESIS_SETTINGS, None)
        if given:
            phases = [phase for phase in given.phases if phase.name not in ("shrink", "explain")]
            steady = type(given)(
                given, derandomize=True, database=None, deadline=None, phases=phases
            )
            setattr(test, _HYPOTHESIS_SETTINGS, steady)


def collection_error(report: "pytest.CollectReport") -> str:
    marked = [line[1:].strip() for line in report.longreprtext.split("\n") if line[:2] == "E "]
    return ("\n".join(marked) or report.longreprtext)[-MESSAGE_LENGTH:]


def id_of(node: "pytest.Item | pytest.Collector") -> str:
    """pytest's own id, but from the project's root, wherever pytest's rootdir is."""
    _, separator, name = node.nodeid.partition("::")
    file = _file_of(node)
    return node.nodeid if is_outside(file) else file + separator + name


def _file_of(node: Any) -> str:
    return _from_root(node.path if _HAS_PATHLIB else node.fspath)


def _is_package(file: str) -> bool:
    return os.path.basename(file) == "__init__.py"


def _shared(fixtures: "Iterable[Any]") -> "list[str]":
    """Name each fixture that outlives a test. One that overrides another has the same name."""
    return [f"fixture {each.argname}" for each in fixtures if each.scope != "function"]


class _Selector:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: "pytest.Session") -> None:
        """pytest never ignores a path that its command names."""
        named = {word: os.path.abspath(word.partition("::")[0]) for word in session.config.args}
        session.config.args[:] = [
            word
            for word, path in named.items()
            if not os.path.exists(path) or self._selection.collects(from_root(path))
        ]

    if _HAS_PATHLIB:

        @pytest.hookimpl(tryfirst=True)
        def pytest_ignore_collect(self, collection_path: Path) -> "bool | None":
            return self._ignores(from_root(collection_path))

    else:

        @pytest.hookimpl(tryfirst=True)
        def pytest_ignore_collect(self, path: Path) -> "bool | None":  # type: ignore[misc]
            return self._ignores(from_root(path))

    def _ignores(self, path: str) -> "bool | None":
        return not (self._selection.collects(path) or _is_package(path)) or None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(
        self, collector: "pytest.Collector"
    ) -> "Generator[None, Any, None]":
        outcome = yield
        # A script among the tests may exit as it is imported, which would end the whole run.
        error = outcome.excinfo and outcome.excinfo[1]
        if isinstance(error, SystemExit):
            outcome.force_result(CollectReport(collector.nodeid, "failed", describe(error), []))
        if outcome.excinfo:
            return
        report = outcome.get_result()
        is_file = isinstance(collector, pytest.File) and not _is_package(_file_of(collector))
        if report.failed and is_file and not self._selection.reports(id_of(collector)):
            report.outcome, report.longrepr = "passed", None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: "list[pytest.Item]") -> None:
        items[:] = [item for item in items if self._selection.runs(id_of(item))]


class _Recorder:
    def __init__(self, config: "pytest.Config") -> None:
        self._events = Events(config.option.deadload_events)
        self._emit = self._events.emit
        self._ids: dict[str, str] = {}
        self._error = ""
        self._logs_finishing = hasattr(config.hook, "pytest_runtest_logfinish")  # From pytest 3.4.

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(
        self, collector: "pytest.Collector"
    ) -> "Generator[None, Any, None]":
        self._ids[collector.nodeid] = "" if collector is collector.session else id_of(collector)
        if not isinstance(collector, pytest.Module):
            yield
            return
        with self._events.importing(id_of(collector)):
            yield

    def pytest_collection_finish(self, session: "pytest.Session") -> None:
        for item in session.items:
            line = None if item.location[1] is None else item.location[1] + 1
            self._emit("collected", id_of(item), _file_of(item), line)
            if item.nodeid != id_of(item):
                self._emit("titled", id_of(item), item.nodeid)

    def pytest_collectreport(self, report: "pytest.CollectReport") -> None:
        if report.failed:
            culprit = self._ids.get(report.nodeid, report.nodeid)
            self._emit("broken", file_of(culprit), collection_error(report))

    def pytest_exception_interact(self, call: "pytest.CallInfo[Any]") -> None:
        """pytest's own tracebacks are off, and the log must show where an import failed."""
        if call.when == "collect" and call.excinfo:
            error = call.excinfo.value
            if isinstance(error, pytest.Collector.CollectError):
                error = error.__cause__ or error
            traceback.print_exception(type(error), error, error.__traceback__)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: "pytest.Item") -> "Generator[None, None, None]":
        self._ids[item.nodeid] = id_of(item)
        self._emit("started", id_of(item))
        with counting_for(id_of(item)):
            yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> "Generator[None, None, None]":
        """A fixture that tests share runs once, and counts for each test that uses it."""
        with counting_for(*_shared([fixturedef])):
            yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: "pytest.Item") -> None:
        used = getattr(getattr(item, "_request", None), "_fixture_defs", {})
        for name in _shared(used.values()):
            mark("serves", name, id_of(item))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: "pytest.CallInfo[Any]") -> None:
        self._error = describe(call.excinfo.value) if call.excinfo else ""

    def pytest_runtest_logreport(self, report: "pytest.TestReport") -> None:
        test = self._ids.get(report.nodeid, report.nodeid)
        # A subtest has a report of its own, under its parent's id.
        if report.failed or (report.skipped and not hasattr(report, "context")):
            message = self._error or report.longreprtext[-MESSAGE_LENGTH:]
            is_expected = report.skipped and hasattr(report, "wasxfail")
            self._emit(report.outcome, test, EXPECTED_FAILURE * is_expected + message)
        self._emit("took", test, report.duration)
        if report.when == "teardown" and not self._logs_finishing:
            self._emit("ran", test)

    @pytest.hookimpl(optionalhook=True)
    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._emit("ran", self._ids.get(nodeid, nodeid))

    def pytest_unconfigure(self) -> None:
        self._emit("done")

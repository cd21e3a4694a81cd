"""Makes pytest run in one process, in a repeatable way, and say what happened to each test.

It writes one JSON event a line, as things happen, so that a run which dies still tells how far it
came. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Generator
from typing import Any

import pytest

# Options that spread tests over processes, stop early, retry, or fail a run that has no failure.
_NEUTRAL: dict[str, object] = {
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
    "tbstyle": "no",
    "showlocals": False,
    "reportchars": "N",
    "disable_warnings": True,
}
_SEEDS = {"randomly_seed": 0, "random_order_seed": "0"}
_HYPOTHESIS_SETTINGS = "_hypothesis_internal_use_settings"
_MESSAGE_LENGTH = 2000


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--deadload-events", help="file to write events to")
    parser.addoption("--deadload-tests", help="JSON file with the ids of the tests to run")
    parser.addoption("--deadload-fail-fast", action="store_true")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    early_config.known_args_namespace.cov_source = []  # pytest-cov starts its tracer here.
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, None, None]:
    option = config.option
    for name, value in _NEUTRAL.items():
        if hasattr(option, name):
            setattr(option, name, value)
    for name, seed in _SEEDS.items():
        if str(getattr(option, name, "")).startswith(("None", "default")):
            setattr(option, name, seed)
    option.continue_on_collection_errors = not option.deadload_fail_fast
    option.maxfail = int(option.deadload_fail_fast)
    if option.deadload_events:
        config.pluginmanager.register(_Recorder(config))
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Hypothesis draws the same examples each time, has no deadline, and does not shrink."""
    # It takes some from constants in the project's source, which differ with each edit.
    providers = sys.modules.get("hypothesis.internal.conjecture.providers")
    if providers and hasattr(providers, "is_local_module_file"):
        vars(providers)["is_local_module_file"] = lambda _: False
    for item in items if "hypothesis" in sys.modules else ():
        test = getattr(item, "obj", None)
        test = getattr(test, "__func__", test)
        if given := getattr(test, _HYPOTHESIS_SETTINGS, None):
            phases = [phase for phase in given.phases if phase.name not in ("shrink", "explain")]
            steady = type(given)(
                given, derandomize=True, database=None, deadline=None, phases=phases
            )
            setattr(test, _HYPOTHESIS_SETTINGS, steady)


def collection_error(report: pytest.CollectReport) -> str:
    marked = [line[1:].strip() for line in report.longreprtext.split("\n") if line[:2] == "E "]
    return ("\n".join(marked) or report.longreprtext)[-_MESSAGE_LENGTH:]


def describe(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"[:_MESSAGE_LENGTH]
    except Exception:  # An exception's own __str__ is audited code.
        return type(error).__name__


class _Recorder:
    def __init__(self, config: pytest.Config) -> None:
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        self._events = os.open(config.option.deadload_events, flags)
        self._pid = os.getpid()
        self._root = os.getcwd()
        self._wanted: set[str] | None = None
        self._error = ""
        if config.option.deadload_tests:
            with open(config.option.deadload_tests, encoding="utf-8") as file:
                self._wanted = set(json.load(file))

    def _emit(self, *event: object) -> None:
        if os.getpid() == self._pid:
            os.write(self._events, json.dumps(event).encode() + b"\n")

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._wanted is not None:
            items[:] = [item for item in items if item.nodeid in self._wanted]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            line = item.location[1]
            file = os.path.relpath(item.path, self._root)
            self._emit("collected", item.nodeid, file, None if line is None else line + 1)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._emit("broken", report.nodeid, collection_error(report))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> None:
        self._error = describe(call.excinfo.value) if call.excinfo else ""

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # A subtest has a report of its own, under its parent's id.
        if report.failed or (report.skipped and not hasattr(report, "context")):
            message = self._error or report.longreprtext[-_MESSAGE_LENGTH:]
            self._emit(report.outcome, report.nodeid, message)
        self._emit("took", report.nodeid, report.duration)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._emit("ran", nodeid)

    def pytest_unconfigure(self) -> None:
        self._emit("done")

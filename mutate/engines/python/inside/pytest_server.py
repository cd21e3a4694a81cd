"""A pytest plugin that turns pytest into the fork server. PYTEST_DONT_REWRITE"""

from __future__ import annotations

from collections.abc import Generator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pytest

from .....trial.inside.events import describe, from_root
from .....trial.inside.pytest_plugin import collection_error
from .messages import Collected
from .pytest_items import PytestItems
from .server import Server


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    server = Server()
    server.serve()
    early_config.pluginmanager.register(_ServerPlugin(server))
    if failure := (yield).excinfo:
        server.end(Collected([], describe(getattr(failure[1], "cause", failure[1]))))


class _ServerPlugin:
    def __init__(self, server: Server) -> None:
        self._server = server

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return self._server.ignores(str(collection_path)) or None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, None, None]:
        is_in_file = isinstance(collector, (pytest.Module, pytest.Class))
        with self._server.collecting(from_root(collector.path)) if is_in_file else nullcontext():
            yield

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._server.end(Collected([], collection_error(report)))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        self._server.serve_tests(lambda: PytestItems(session))
        self._server.end(True)

"""A pytest plugin that turns pytest into the fork server. PYTEST_DONT_REWRITE"""

from __future__ import annotations

from collections.abc import Generator
from contextlib import nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.fixtures import FixtureManager, getfixturemarker

from .....trial.inside.events import describe, from_root
from .....trial.inside.pytest_plugin import collection_error, id_of
from .messages import Collected
from .pytest_items import PytestItems
from .server import Server


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    _search_for_fixtures_once(early_config)
    server = Server()
    server.serve()
    early_config.pluginmanager.register(_ServerPlugin(server))
    if failure := (yield).excinfo:
        server.end(Collected([], describe(getattr(failure[1], "cause", failure[1]))))


def _search_for_fixtures_once(config: pytest.Config) -> None:
    """Each collection would search all of pytest's own plugins for their few fixtures again."""
    reduced = {}
    for plugin in config.pluginmanager.get_plugins():
        if isinstance(plugin, ModuleType) and plugin.__name__.startswith("_pytest."):
            reduced[id(plugin)] = ModuleType(plugin.__name__)
            vars(reduced[id(plugin)]).update(_fixtures_in(plugin))
    search: Any = FixtureManager.parsefactories

    def search_less(manager: object, *arguments: object, **named: object) -> None:
        holder = arguments[0] if arguments else named.get("holder")
        if not (config.pluginmanager.is_registered(holder) and _has_no_fixtures(type(holder))):
            search(manager, *map(less, arguments), **{key: less(named[key]) for key in named})

    def less(argument: object) -> object:
        return reduced.get(id(argument), argument)

    FixtureManager.parsefactories = search_less  # type: ignore[method-assign,assignment]


def _has_no_fixtures(kind: type) -> bool:
    return kind.__module__.startswith("_pytest.") and not any(map(_fixtures_in, kind.__mro__))


def _fixtures_in(holder: object) -> dict[str, object]:
    return {name: value for name, value in vars(holder).items() if getfixturemarker(value)}


class _ServerPlugin:
    def __init__(self, server: Server) -> None:
        self._server = server

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return self._server.ignores(from_root(collection_path)) or None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(
        self, collector: pytest.Collector, name: str
    ) -> list[pytest.Item] | None:
        return [] if self._server.ignores(f"{id_of(collector)}::{name}") else None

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

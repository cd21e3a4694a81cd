"""Turns `python -m unittest` or `manage.py test` into the fork server.

    python -m ...unittest_server SELECTION (-m MODULE | SCRIPT) ARGUMENTS

The project's own runner loads the tests and sets up for them. The server takes over when it runs
the suite.
"""

from __future__ import annotations

import sys
import unittest
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from .....trial.inside import unittest_main
from .....trial.inside.events import Events, Selection
from .messages import Collected
from .server import Server
from .unittest_items import UnittestItems


def main(selection_file: str, command: list[str]) -> None:
    server, plain_run = Server(), unittest.TestSuite.run
    server.serve()
    depth = runs = 0

    def run(suite: Any, result: Any, *more: Any, **options: Any) -> Any:
        nonlocal depth, runs
        if depth:  # A test runs a suite of its own.
            return plain_run(suite, result, *more, **options)
        if runs:
            server.end(False)
        depth = runs = 1
        server.serve_tests(partial(UnittestItems, list(_tests_in(server, suite))))
        depth = 0
        return result

    unittest.TestSuite.run = run  # type: ignore[method-assign,assignment]
    with suppress(SystemExit):
        unittest_main.main(_ServerEvents(server), _ServerSelection(server, selection_file), command)
    server.end(True if runs else Collected([], "the runner exits before it runs any test"))


class _ServerEvents(Events):
    def __init__(self, server: Server) -> None:
        self._server = server

    def emit(self, *event: object) -> None:
        if event[0] == "broken":
            self._server.end(Collected([], str(event[2])))

    @contextmanager
    def importing(self, file: str) -> Iterator[None]:
        if _has_database_outside_the_process():
            self._server.end({"error": "forks cannot share a test database that is not in memory"})
        with self._server.collecting(file):
            yield


class _ServerSelection(Selection):
    def __init__(self, server: Server, path: str) -> None:
        super().__init__(path)
        self._server = server

    def collects(self, path: str) -> bool:
        return not self._server.ignores(path) and super().collects(path)


def _tests_in(server: Server, suite: Any) -> Iterator[Any]:
    for part in suite:
        if not isinstance(part, unittest.BaseTestSuite):
            yield part
        elif type(part).run is unittest.TestSuite.run:
            yield from _tests_in(server, part)
        else:
            server.end({"error": f"{type(part).__name__} has its own way to run tests"})


def _has_database_outside_the_process() -> bool:
    django: Any = sys.modules.get("django.db")
    if not django or not sys.modules["django.conf"].settings.configured:
        return False
    return any(
        not connection.creation.is_in_memory_db(connection.creation._get_test_db_name())
        if connection.vendor == "sqlite"
        else connection.vendor != "unknown"
        for connection in django.connections.all()
    )


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])

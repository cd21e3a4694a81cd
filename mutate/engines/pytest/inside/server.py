"""A pytest plugin that makes pytest a server, which the controller drives one request at a time.

It first stops before any conftest is loaded, and again, when asked to collect, after collection.
At either point it can fork, and each fork serves a socket of its own. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import gc
import importlib
import json
import mmap
import os
import random
import socket
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn

import pytest

from .....trial.inside.events import describe
from .....trial.inside.pytest_plugin import collection_error, id_of
from .collecting import CollectionWatch
from .compiling import Examiner
from .execution import Executor
from .infection import Infection
from .placing import place, statement_lines
from .probes import Probes
from .sources import Edit, File
from .state import SharedState, namespace_of
from .surveying import Surveyor
from .trying import Trier


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    server = _Server(early_config, int(os.environ.pop("DEADLOAD_SOCKET")))
    server.serve()
    early_config.pluginmanager.register(server)
    if failure := (yield).excinfo:
        server.end({"broken": describe(getattr(failure[1], "cause", failure[1]))})


class _Server:
    def __init__(self, config: pytest.Config, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._socket.set_inheritable(False)
        self._config, self._root = config, os.environ["DEADLOAD_WORKSPACE"] + os.sep
        self._pid = os.getpid()
        self._forks: list[int] = []
        self._files: dict[str, File] = {}
        self._examiner = Examiner(self._files)
        self._probes: Probes | None = None
        self._unwanted: set[str] = set()
        self._seeded = False
        self._requests: dict[str, Callable[..., object]] = {}
        self._offer(self.load, self.preload, self.place, self._examiner.examine)

    def _offer(self, *requests: Callable[..., object]) -> None:
        self._requests.update({request.__name__: request for request in requests})

    def serve(self) -> None:
        """Answer requests, and return only to let pytest collect."""
        while True:
            name, arguments, descriptors = self._receive()
            if name == "collect":
                return self._prepare_collection(**arguments)
            try:
                if name == "fork":
                    self._fork(descriptors[0], **arguments)
                else:
                    self._send(self._requests[name](**arguments))
            except Exception:
                self.end({"error": traceback.format_exc()})

    def end(self, reply: object) -> NoReturn:
        self._send(reply)
        os._exit(0)

    def _receive(self) -> tuple[str, dict[str, Any], list[int]]:
        chunk, descriptors, _, _ = socket.recv_fds(self._socket, 1 << 16, 1)
        chunks = [chunk]
        while chunks[-1] and not chunks[-1].endswith(b"\n"):
            chunks.append(self._socket.recv(1 << 20))
        if not chunks[-1]:
            os._exit(0)
        name, arguments = json.loads(b"".join(chunks))
        return name, arguments, descriptors

    def _send(self, reply: object) -> None:
        if os.getpid() != self._pid:  # A test forked, and the child came back here.
            os._exit(0)
        self._socket.sendall(json.dumps(reply).encode() + b"\n")

    def _fork(self, descriptor: int, temporary: str) -> None:
        # A fork is reaped only now, so the controller cannot kill a stranger with its number.
        self._forks = [pid for pid in self._forks if not os.waitpid(pid, os.WNOHANG)[0]]
        seed = self._seeded and random.getstate()
        if pid := os.fork():
            self._forks.append(pid)
            os.close(descriptor)
            return
        os.setpgid(0, 0)
        self._socket.close()
        self._socket, self._pid, self._forks = socket.socket(fileno=descriptor), os.getpid(), []
        self._socket.set_inheritable(False)
        if seed:  # A fork seeds `random` anew, which would undo the project's own seed.
            random.setstate(seed)
        os.environ["TMPDIR"] = tempfile.tempdir = temporary
        self._send(self._pid)

    def load(self, sources: dict[str, str], marker: str) -> dict[str, Any]:
        with open(marker, "r+b") as file:
            self._marker = mmap.mmap(file.fileno(), 0)
        sites = 0
        for name, text in sources.items():
            with suppress(SyntaxError, ValueError, RecursionError):
                self._files[name] = File(self._root + name, text, sites)
                sites += len(self._files[name].sites)
        paths = {file.path for file in self._files.values()}
        gc.freeze()
        return {"early": any(file in paths for file in _module_files().values())}

    def preload(self, modules: Sequence[str]) -> bool:
        """Import dependencies once for all forks, and say whether the process can still fork."""
        for name in modules:
            with suppress(Exception):
                importlib.import_module(name)
        gc.freeze()
        own = any(file.startswith(self._root) for file in _module_files().values())
        return not own and threading.active_count() == 1

    def place(self, edits: Sequence[Sequence[Any]], compare: bool) -> list[object]:
        """Before a collection with probes, which will then `compare` each edit that it can."""
        found = [(self._files.get(edit[0]), Edit(*edit)) for edit in edits]
        infection = self._infection if compare else None
        return [file and place(file, edit, infection) for file, edit in found]

    @cached_property
    def _infection(self) -> Infection:
        return Infection(sum(len(file.sites) for file in self._files.values()))

    def _prepare_collection(self, probed: bool, without: Sequence[str]) -> None:
        self._unwanted = {self._root + file for file in without}
        self._before = set(sys.modules), random.getstate(), dict(os.environ)
        gc.disable()  # Collection makes a great many objects, and little garbage.
        if probed:
            self._probes = Probes(self._files, self._root, self._infection)
            self._watch = CollectionWatch(self._probes, self._root, self._files)
            self._config.pluginmanager.register(self._watch)

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return str(collection_path) in self._unwanted or None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.end({"broken": collection_error(report)})

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        self._seeded = random.getstate() != self._before[1]
        reply: dict[str, Any] = {"tests": [id_of(item) for item in session.items]}
        gc.enable()
        executor = Executor(session)
        state = partial(SharedState, self._root, executor.shared, self._seeded)
        if self._probes:
            reply |= self._what_collection_did(self._probes)
            surveyor = Surveyor(executor, self._probes, state(), self._files)
            self._offer(surveyor.survey)
        else:
            trier = Trier(executor, self._examiner, state, self._marker)
            self._offer(trier.warm_up, trier.attempt, trier.run)
        self._send(reply)
        self.serve()

    def _what_collection_did(self, probes: Probes) -> dict[str, Any]:
        self._watch.flush()
        imported = {n: f for n, f in _module_files().items() if n not in self._before[0]}
        return {
            "everyone": sorted(self._watch.everyone),
            "by_file": {file: sorted(sites) for file, sites in self._watch.by_file.items()},
            "reads": sorted(probes.readers.take()),
            "threads": threading.active_count() > 1,
            "imported": imported,
            "sets_environment": any(
                self._before[2].get(name) != value and not name.startswith("PYTEST_")
                for name, value in os.environ.items()
            ),
            "lines": statement_lines(self._files),
        }


def _module_files() -> dict[str, str]:
    files = {
        name: namespace_of(module).get("__file__") for name, module in sys.modules.copy().items()
    }
    return {name: os.path.realpath(file) for name, file in files.items() if isinstance(file, str)}

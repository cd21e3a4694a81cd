"""The fork server, which answers the requests in `messages` from inside the project's test tool.

It serves before anything of the project is loaded, and again after collection. At either point it
can fork, and each fork serves a socket of its own. `pytest_server` and `unittest_server` start it.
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
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property, partial
from typing import Any, NoReturn

from . import messages
from .collecting import CollectionWatch
from .compiling import MutantCompiler
from .infection import InfectionTracker
from .items import Items
from .locating import locate, statement_lines
from .naming import TestNames, holders_of
from .patterns import compile_patterns
from .probes import CoverageProbes
from .recording import BaselineRecorder
from .running import MutantRunner
from .sources import ParsedFile
from .state import SharedState, namespace_of


class Server:
    def __init__(self) -> None:
        self._socket = socket.socket(fileno=int(os.environ.pop("DEADLOAD_SOCKET")))
        self._socket.set_inheritable(False)
        self._root = os.environ["DEADLOAD_WORKSPACE"] + os.sep
        self._pid = os.getpid()
        self._forks: list[int] = []
        self._files: dict[str, ParsedFile] = {}
        self._compiler = MutantCompiler(self._files)
        self._probes: CoverageProbes | None = None
        self._ignored: set[str] = set()
        self._seeded = False
        self._offsets: dict[int, int] = {}
        self._handlers: dict[type, Callable[[Any], object]] = {
            messages.LoadSources: self._load_sources,
            messages.PreloadModules: self._preload_modules,
            messages.CompilePatterns: lambda request: compile_patterns(request.patterns),
            messages.LocateMutants: self._locate_mutants,
            messages.CompileMutant: lambda request: self._compiler.verdict(request.edit),
        }

    def serve(self) -> None:
        """Answer requests. Return only to let the tool collect, or go on after its tests."""
        while True:
            request, descriptors = self._receive()
            if isinstance(request, messages.CollectTests):
                return self._prepare_collection(request)
            if isinstance(request, messages.FinishRun):
                return None
            try:
                if isinstance(request, messages.ForkServer):
                    self._fork(descriptors[0], request.temporary)
                else:
                    self._send(self._handlers[type(request)](request))
            except Exception:
                self.end({"error": traceback.format_exc()})

    def end(self, reply: object) -> NoReturn:
        self._send(reply)
        os._exit(0)

    def _receive(self) -> tuple[object, list[int]]:
        chunk, descriptors, _, _ = socket.recv_fds(self._socket, 1 << 16, 1)
        chunks = [chunk]
        while chunks[-1] and not chunks[-1].endswith(b"\n"):
            chunks.append(self._socket.recv(1 << 20))
        if not chunks[-1]:
            os._exit(0)
        return messages.decode_request(b"".join(chunks)), descriptors

    def _send(self, reply: object) -> None:
        if os.getpid() != self._pid:  # A test forked, and its child returned into our code.
            os._exit(0)
        self._socket.sendall(json.dumps(reply, default=sorted).encode() + b"\n")

    def _fork(self, descriptor: int, temporary: str) -> None:
        # Reap forks only now. A pid that the controller may still kill is then never reused.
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
        if seed:  # A fork reseeds `random`, which would undo the project's own seed.
            random.setstate(seed)
        for file, offset in self._offsets.items():  # An earlier fork may have read on.
            with suppress(OSError):
                os.lseek(file, offset, os.SEEK_SET)
        os.environ["TMPDIR"] = tempfile.tempdir = temporary
        self._send(None)

    def _load_sources(self, request: messages.LoadSources) -> bool:
        with open(request.progress_file, "r+b") as file:
            self._progress = mmap.mmap(file.fileno(), 0)
        sites = 0
        for name, text in request.sources.items():
            with suppress(SyntaxError, ValueError, RecursionError):
                self._files[name] = ParsedFile(self._root + name, text, sites)
                sites += len(self._files[name].sites)
        paths = {file.path for file in self._files.values()}
        gc.freeze()
        return any(file in paths for file in _module_files().values())

    def _preload_modules(self, request: messages.PreloadModules) -> bool:
        for name in request.modules:
            with suppress(Exception):
                importlib.import_module(name)
        gc.freeze()
        imports_project = any(file.startswith(self._root) for file in _module_files().values())
        return not imports_project and threading.active_count() == 1

    def _locate_mutants(
        self, request: messages.LocateMutants
    ) -> list[messages.MutantLocation | None]:
        infection, files, kinds = self._infection, self._files, request.checks
        return [
            locate(files[edit.file], edit, infection, kinds) if edit.file in files else None
            for edit in request.edits
        ]

    @cached_property
    def _infection(self) -> InfectionTracker:
        return InfectionTracker(sum(len(file.sites) for file in self._files.values()))

    def _prepare_collection(self, request: messages.CollectTests) -> None:
        if request.wanted is not None:
            self._ignored = holders_of(request.known) - holders_of(request.wanted)
        self._known = request.known
        self._modules_before, self._environment_before = set(sys.modules), dict(os.environ)
        self._random_before = random.getstate()
        gc.disable()  # Collection makes a great many objects, and little garbage.
        if request.with_probes:
            self._probes = CoverageProbes(self._files, self._root, self._infection)
            self._watch = CollectionWatch(self._probes, self._root)

    def ignores(self, holder: str) -> bool:
        """Whether the tests of a file, class or function, named by its id, are not wanted."""
        return holder in self._ignored

    def collecting(self, file: str) -> AbstractContextManager[None]:
        """Wrap the import and collection of one test file in this."""
        return self._watch.collecting(file) if self._probes else nullcontext()

    def serve_tests(self, make_items: Callable[[], Items]) -> None:
        """Answer the requests that follow collection. Return only to let the tool go on."""
        self._seeded = random.getstate() != self._random_before
        gc.enable()
        items = make_items()
        self._offsets = _file_offsets()
        names = TestNames(self._known, items.ids)
        make_state = partial(SharedState, self._root, items.shared, items.classes, self._seeded)
        if self._probes:
            record = self._record_collection(self._probes)
            recorder = BaselineRecorder(items, self._probes, make_state(), self._files)
            self._handlers[messages.DescribeCollection] = lambda _: record
            self._handlers[messages.RecordTests] = recorder.record
        else:
            runner = MutantRunner(items, names, self._compiler, make_state, self._progress)
            self._handlers[messages.WarmUp] = runner.warm_up
            self._handlers[messages.RunSwapped] = runner.run_swapped
            self._handlers[messages.RunInOrder] = runner.run_in_order
        self._send(messages.Collected(names.names))
        self.serve()

    def _record_collection(self, probes: CoverageProbes) -> messages.CollectionRecord:
        self._watch.flush()
        modules = _module_files()
        return messages.CollectionRecord(
            self._watch.global_sites,
            self._watch.sites_by_test_file,
            reads=probes.reads.take(),
            starts_threads=threading.active_count() > 1,
            imported={name: modules[name] for name in modules if name not in self._modules_before},
            sets_environment=any(
                self._environment_before.get(name) != value and not name.startswith("PYTEST_")
                for name, value in os.environ.items()
            ),
            lines=statement_lines(self._files),
        )


def _file_offsets() -> dict[int, int]:
    """The position in each open file, which a process shares with its forks."""
    offsets = {}
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):
            offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    return offsets


def _module_files() -> dict[str, str]:
    files = {
        name: namespace_of(module).get("__file__") for name, module in sys.modules.copy().items()
    }
    return {name: os.path.realpath(file) for name, file in files.items() if isinstance(file, str)}

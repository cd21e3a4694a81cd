"""One workspace and the pytest processes that serve it.

origin       pytest is started, and no conftest is loaded
├─ loader    the project's dependencies are imported too; its forks import a mutant
└─ host      the suite is collected; its forks run tests in the suite's order
   └─ worker lives for many mutants, in the shared state of one stage of the suite
"""

import itertools
import socket
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from ....trial.baseline import last_words
from ....trial.inside.mirror import forget_bytecode
from ....trial.limits import Limits
from ....trial.runners.python.pytest import Pytest
from ....trial.watch import Watch
from ....trial.workspace import Workspace
from .remote import Ended, Remote, ServerFault

_SERVER = "_deadload.mutate.engines.pytest.inside.server"
_NO_TEST = struct.pack("i", -1)


class Bench:
    def __init__(self, workspace: Workspace, runner: Pytest, sources: Mapping[str, str]) -> None:
        self.workspace = workspace
        self.watch = Watch(workspace.mirror)
        self._marker = workspace.private / "running"
        self._marker.write_bytes(_NO_TEST)
        self._numbers = itertools.count()
        self._host: Remote | None = None
        self._loader: Remote | None = None
        self._workers: dict[object, Remote] = {}
        ours, theirs = socket.socketpair()
        with theirs:
            # Rewritten assertions only explain a failure, which nobody reads here.
            command = [*runner.command(workspace, "-p", _SERVER), "--assert=plain"]
            env = {**runner.environment(workspace), "DEADLOAD_SOCKET": str(theirs.fileno())}
            self.process = workspace.start(command, env, [theirs.fileno()], runner.folder)
        self.origin = Remote(ours, self.process.pid)
        self._sources = sources

    def load(self) -> None:
        try:
            reply = self.origin.call("load", sources=self._sources, marker=str(self._marker))
        except (Ended, ServerFault):
            raise ServerFault(f"pytest did not start: {last_words(self._output)}") from None
        if reply["early"]:
            raise ServerFault("pytest itself imports the project as it starts")

    @cached_property
    def _output(self) -> str:
        """Reading it ends every process."""
        self.process.stop()
        return self.process.wait(Limits(60)).output

    def fork(self, parent: Remote) -> Remote:
        return parent.fork(self.workspace.temporary / str(next(self._numbers)))

    def host(self, tests: Sequence[str], limits: Limits) -> Remote:
        if not self._host:
            host = self.fork(self.origin)
            if host.call("collect", limits, probed=False, without=[]).get("tests") != tests:
                raise ServerFault("the ids of the tests differ from one collection to the next")
            host.call("warm_up", tests=[])
            self._host = host
        return self._host

    def worker(
        self, host: Remote, stage: object, writers: Sequence[int], limits: Limits
    ) -> Remote | None:
        if stage not in self._workers:
            self._workers[stage] = worker = self.fork(host)
            try:
                ready = not writers or worker.call("warm_up", limits, tests=writers)
            except Ended:
                ready = False
            if self.watch.restore() or not ready:
                self.retire_workers()
        return self._workers.get(stage)

    def retire_workers(self, stage: object = None, wait: bool = False) -> None:
        """All of them, or the one of a stage."""
        for key in list(self._workers) if stage is None else [stage]:
            self._workers.pop(key).close(wait)

    def loader(self, dependencies: Sequence[str]) -> Remote:
        if dependencies and not self._loader:
            self._loader = self.fork(self.origin)
            if not self._loader.call("preload", modules=dependencies):
                self._loader.close()
                self._loader = self.origin
        return self._loader if dependencies and self._loader else self.origin

    @contextmanager
    def fresh(self, parent: Remote, files: Mapping[str, bytes]) -> Iterator[Remote]:
        """A fork for one use, with edits on disk. Call `restore` afterwards."""
        self.watch.write(files)
        with open(self._marker, "r+b") as marker:
            marker.write(_NO_TEST)
        fork, busy = self.fork(parent), True
        try:
            yield fork
            busy = False
        finally:
            fork.close(wait=busy)

    def restore(self) -> bool:
        """Say whether a test wrote to the tree. A worker's fixtures may have relied on that."""
        if disturbed := self.watch.restore():
            self.retire_workers()
        return disturbed

    def forget_probes(self) -> None:
        """A probed process leaves bytecode for its children."""
        for file in self._sources:
            forget_bytecode(str(self.workspace.root / file))

    def running(self, tests: Sequence[str]) -> list[str]:
        """The test that a process was in when it ended, if any."""
        index: Any = struct.unpack("i", self._marker.read_bytes())[0]
        return list(tests[index : index + 1]) if index >= 0 else []

    def close(self) -> None:
        _ = self._output
        self.forget_probes()
        for remote in (*self._workers.values(), self._host, self._loader, self.origin):
            if remote:
                remote.forget()
        self.watch.close()

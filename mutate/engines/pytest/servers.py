"""One workspace and its tree of pytest fork servers. One mutant at a time uses it.

root               pytest has started, and no conftest is loaded
├─ preloaded       the project's dependencies are imported too; its forks import a mutant
└─ collected       the suite is collected; its forks run tests in the suite's order
   └─ swap worker  serves many mutants, in the shared state of one stage of the suite
"""

import itertools
import socket
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

from ....trial.baseline import last_words
from ....trial.inside.mirror import forget_bytecode
from ....trial.limits import Limits
from ....trial.runners.python.pytest import Pytest
from ....trial.watch import Watch
from ....trial.worker import WorkerEnded
from ....trial.workspace import Workspace
from .inside.messages import CollectTests, LoadSources, PreloadModules, WarmUp
from .remote import RemoteServer, ServerFault
from .suite import SuiteProfile, SuiteStage

UNSTABLE_IDS = "the ids of the tests differ from one collection to the next"
_PLUGIN = "_deadload.mutate.engines.pytest.inside.server"
_NO_TEST = struct.pack("i", -1)


class PytestServers:
    def __init__(self, workspace: Workspace, runner: Pytest, sources: dict[str, str]) -> None:
        self.workspace, self._sources = workspace, sources
        self.is_broken = False
        """Set after an error, which leaves the processes in an unknown state."""
        self._watch = Watch(workspace.mirror)
        self._progress_file = workspace.private / "running"
        self._progress_file.write_bytes(_NO_TEST)
        self._fork_numbers = itertools.count()
        self._collected: RemoteServer | None = None
        self._preloaded: RemoteServer | None = None
        self._swap_workers: dict[SuiteStage, RemoteServer] = {}
        ours, theirs = socket.socketpair()
        with theirs:
            # Assertion rewriting only improves failure messages, which nobody reads here.
            command = [*runner.command(workspace, "-p", _PLUGIN), "--assert=plain"]
            env = {**runner.environment(workspace), "DEADLOAD_SOCKET": str(theirs.fileno())}
            self.process = workspace.start(command, env, [theirs.fileno()], runner.folder)
        self.root = RemoteServer(ours, self.process.pid)

    def load_sources(self) -> None:
        try:
            imported = self.root.call(LoadSources(self._sources, str(self._progress_file)))
        except (WorkerEnded, ServerFault):
            raise ServerFault(f"pytest did not start: {last_words(self._final_output)}") from None
        if imported:
            raise ServerFault("pytest itself imports the project as it starts")

    def collected(self, tests: list[str], limits: Limits) -> RemoteServer:
        if not self._collected:
            server = self._fork(self.root)
            if server.call(CollectTests(False, []), limits).tests != tests:
                raise ServerFault(UNSTABLE_IDS)
            server.call(WarmUp([]))
            self._collected = server
        return self._collected

    def preloaded(self, dependencies: list[str]) -> RemoteServer:
        """This is the root server if the dependencies cannot be imported ahead of a fork."""
        if not dependencies:
            return self.root
        if not self._preloaded:
            self._preloaded = self._fork(self.root)
            if not self._preloaded.call(PreloadModules(dependencies)):
                self._preloaded.close()
                self._preloaded = self.root
        return self._preloaded

    def swap_worker(
        self, suite: SuiteProfile, stage: SuiteStage, limits: Limits
    ) -> RemoteServer | None:
        """None if the writers that precede the stage fail or write to the tree."""
        if stage not in self._swap_workers:
            worker = self._swap_workers[stage] = self._fork(self.collected(suite.names, limits))
            writers = suite.writers[: stage.writers_before]
            try:
                ready = not writers or worker.call(WarmUp(writers), limits)
            except WorkerEnded:
                ready = False
            if self._watch.restore() or not ready:
                self._retire_swap_workers()
        return self._swap_workers.get(stage)

    def retire_swap_worker(self, stage: SuiteStage, wait: bool = False) -> None:
        self._swap_workers.pop(stage).close(wait)

    @contextmanager
    def single_use(
        self, parent: RemoteServer, files: Mapping[str, bytes]
    ) -> Iterator[RemoteServer]:
        """A fork for one run, with `files` written to disk. Call `restore_files` afterwards."""
        self._watch.write(files)
        with open(self._progress_file, "r+b") as progress:
            progress.write(_NO_TEST)
        fork, busy = self._fork(parent), True
        try:
            yield fork
            busy = False
        finally:
            fork.close(wait=busy)

    def restore_files(self) -> bool:
        """Undo all writes to the tree, and say whether a test made any.

        If one did, the swap workers are retired, since their fixtures may rely on those files.
        """
        if written := self._watch.restore():
            self._retire_swap_workers()
        return written

    def remove_probed_bytecode(self) -> None:
        """Remove the instrumented bytecode that a baseline run leaves for its child processes."""
        for file in self._sources:
            forget_bytecode(str(self.workspace.root / file))

    def running_test(self, tests: Sequence[str]) -> tuple[str, ...]:
        """The test that a single-use fork was running when it ended, if any."""
        (index,) = struct.unpack("i", self._progress_file.read_bytes())
        return tuple(tests[index : index + 1]) if index >= 0 else ()

    def close(self) -> None:
        _ = self._final_output
        self.remove_probed_bytecode()
        for server in (*self._swap_workers.values(), self._collected, self._preloaded, self.root):
            if server:
                server.disconnect()
        self._watch.close()

    @cached_property
    def _final_output(self) -> str:
        """End every process, and return what they printed."""
        self.process.stop()
        return self.process.wait(Limits(60)).output

    def _fork(self, parent: RemoteServer) -> RemoteServer:
        return parent.fork(self.workspace.temporary / str(next(self._fork_numbers)))

    def _retire_swap_workers(self) -> None:
        for stage in list(self._swap_workers):
            self.retire_swap_worker(stage)

"""One workspace and its tree of fork servers. One mutant at a time uses it.

root               the test tool has started, and nothing of the project is loaded
├─ preloaded       the project's dependencies are imported too; its forks import a mutant
└─ collected       the suite is collected; its forks run tests in the suite's order
   └─ warmed       some writers have run too
      └─ swap worker  looks for the killers of many mutants
"""

import itertools
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property

from ....trial.baseline import last_words
from ....trial.inside.mirror import forget_bytecode
from ....trial.limits import Limits
from ....trial.runners.python.pytest import Pytest
from ....trial.runners.python.unittest import Unittest
from ....trial.watch import Watch
from ....trial.worker import WorkerEnded
from ....trial.workspace import Workspace
from .inside.messages import (
    PROGRESS,
    CollectTests,
    CompilePatterns,
    LoadSources,
    PreloadModules,
    WarmUp,
)
from .remote import RemoteServer, ServerFault
from .saved_folder import SavedFolder
from .suite import SuiteProfile

OTHER_TESTS = "one collection finds other tests than the next"
_INSIDE = "_deadload.mutate.engines.python.inside"
_NO_TEST = PROGRESS.pack(-1, False)


class ServerTree:
    def __init__(
        self, workspace: Workspace, runner: Pytest | Unittest, sources: dict[str, str]
    ) -> None:
        self.workspace, self._sources = workspace, sources
        self.is_broken = False
        """Set after an error, which leaves the processes in an unknown state."""
        self._watch = Watch(workspace.mirror)
        self._progress_file = workspace.private / "running"
        self._progress_file.write_bytes(_NO_TEST)
        self._fork_numbers = itertools.count()
        self._collected: RemoteServer | None = None
        self._collected_tests: list[str] = []
        self._warmed: RemoteServer | None = None
        self._has_warmed = self._has_patterns = False
        self._made_at_collection: SavedFolder | None = None
        self._digests: dict[str, int | None] | None = None
        self._preloaded: RemoteServer | None = None
        self._swap_worker: RemoteServer | None = None
        ours, theirs = socket.socketpair()
        with theirs:
            command = _server_command(runner, workspace)
            env = {**runner.environment(workspace), "DEADLOAD_SOCKET": str(theirs.fileno())}
            self.process = workspace.start(command, env, [theirs.fileno()], runner.folder)
        self.root = RemoteServer(ours, self.process.pid)

    def load_sources(self) -> None:
        try:
            imported = self.root.call(LoadSources(self._sources, str(self._progress_file)))
        except (WorkerEnded, ServerFault):
            raise ServerFault(
                f"the runner did not start: {last_words(self._final_output)}"
            ) from None
        if imported:
            raise ServerFault("pytest itself imports the project as it starts")

    def collected(self, suite: SuiteProfile, limits: Limits) -> tuple[RemoteServer, list[str]]:
        """The server, and its tests in its own order."""
        if not self._collected:
            server, tests = self._fork(self._prepared_root(suite)), suite.names
            self._collected_tests = server.call(CollectTests(False, tests), limits).tests
            if sorted(self._collected_tests) != sorted(tests):
                raise ServerFault(OTHER_TESTS)
            server.call(WarmUp([]))
            self._collected = server
            if server.temporary and any(server.temporary.iterdir()):
                copy = self.workspace.private / f"collected-{server.temporary.name}"
                self._made_at_collection = SavedFolder(server.temporary, copy)
        return self._collected, self._collected_tests

    def preloaded(self, suite: SuiteProfile, dependencies: list[str]) -> RemoteServer:
        """This is the root server if the dependencies cannot be imported ahead of a fork."""
        root = self._prepared_root(suite)
        if not dependencies:
            return root
        if not self._preloaded:
            self._preloaded = self._fork(root)
            if not self._preloaded.call(PreloadModules(dependencies)):
                self._preloaded.close()
                self._preloaded = root
        return self._preloaded

    def digests(self, suite: SuiteProfile, limits: Limits) -> dict[str, int | None]:
        """The shared state after each unmutated writer, for forks of `collected` to compare."""
        if self._digests is None:
            self._digests = {}
            writers = [suite.names[test] for test in suite.with_needs(set(suite.writers))]
            parent, _ = self.collected(suite, limits)
            with suppress(WorkerEnded), self.single_use(parent, {}) as server:
                self._digests = dict(server.call(WarmUp(writers), limits))
            self.restore_files()
        return self._digests

    def swap_worker(self, suite: SuiteProfile, limits: Limits) -> RemoteServer | None:
        """None if the writers that it needs hang or die when they run by themselves."""
        if not self._has_warmed:
            self._warmed, self._has_warmed = self.collected(suite, limits)[0], True
            if writers := [suite.names[w] for w in suite.writers if w < suite.swap_stage.start]:
                self._warmed = self._fork(self._warmed)
                try:
                    self._warmed.call(WarmUp(writers), limits)
                except WorkerEnded:
                    self._warmed.close(wait=True)
                    self._warmed = None
                self._watch.restore()
        if self._warmed and not self._swap_worker:
            self._swap_worker = self._fork(self._warmed)
        return self._swap_worker

    def retire_swap_worker(self, wait: bool = False) -> None:
        if self._swap_worker:
            self._swap_worker.close(wait)
            self._swap_worker = None

    @contextmanager
    def single_use(
        self, parent: RemoteServer, files: Mapping[str, bytes]
    ) -> Iterator[RemoteServer]:
        """A fork for one run, with `files` written to disk. Call `restore_files` afterwards."""
        self._watch.write(files)
        if self._made_at_collection and parent is self._collected:
            self._made_at_collection.restore()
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

        If one did, the swap worker is retired, since its fixtures may rely on those files.
        """
        if written := self._watch.restore():
            self.retire_swap_worker()
        return written

    def remove_probed_bytecode(self) -> None:
        """Remove the instrumented bytecode that a baseline run leaves for its child processes."""
        for file in self._sources:
            forget_bytecode(str(self.workspace.root / file))

    def running_test(self, tests: Sequence[str]) -> str | None:
        """The test that a single-use fork is running, or was when it ended."""
        index, _ = PROGRESS.unpack(self._progress_file.read_bytes())
        return tests[index] if 0 <= index < len(tests) else None

    @property
    def is_rerunning(self) -> bool:
        """Whether that test had already failed once."""
        return bool(PROGRESS.unpack(self._progress_file.read_bytes())[1])

    def close(self) -> None:
        _ = self._final_output
        self.remove_probed_bytecode()
        for server in (
            self._swap_worker,
            self._warmed,
            self._collected,
            self._preloaded,
            self.root,
        ):
            if server:
                server.disconnect()
        self._watch.close()

    @cached_property
    def _final_output(self) -> str:
        """End every process, and return what they printed."""
        self.process.stop()
        return self.process.wait(Limits(60)).output

    def _prepared_root(self, suite: SuiteProfile) -> RemoteServer:
        if not self._has_patterns:
            self._has_patterns = True
            self.root.call(CompilePatterns(suite.forward.patterns))
        return self.root

    def _fork(self, parent: RemoteServer) -> RemoteServer:
        return parent.fork(self.workspace.temporary / str(next(self._fork_numbers)))


def _server_command(runner: Pytest | Unittest, workspace: Workspace) -> list[str]:
    if isinstance(runner, Unittest):
        return runner.command(workspace, f"{_INSIDE}.unittest_server")
    # Assertion rewriting only improves failure messages, which nobody reads here.
    return [*runner.command(workspace, "-p", f"{_INSIDE}.pytest_server"), "--assert=plain"]

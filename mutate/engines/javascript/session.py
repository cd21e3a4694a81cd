"""Resident Vitest or Jest processes in a workspace of their own, and the messages they take."""

import json
import os
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from msgspec import Struct, convert, structs, to_builtins

from ....core.bounds import MEBIBYTE
from ....trial.baseline import PATIENCE_SECONDS
from ....trial.inside.mirror import remove
from ....trial.lab import Lab
from ....trial.limits import Excess, Limits
from ....trial.runner import Outcome, Trial
from ....trial.runners.node.runner import NodeRunner
from ....trial.runners.node.vitest import reporter_stub
from ....trial.worker import Worker, WorkerEnded
from ..warm import NeedsPlainEngine
from .compiling import compiles, is_compiled
from .forking import fork_addon
from .weave import Weave

_INSIDE = Path(__file__).with_name("inside")
TOOLS = ("vitest", "jest")
TYPE_CHECK = "typecheck"
"""In place of the settings of a test file that is only type-checked."""
_RUNNER_MEBIBYTES = 1024

Start = Literal["new", "fork", "loaded"]
"""The process for a run: a new worker, a fork of an unused one, or a fork with the file loaded."""


class PastALimit(NeedsPlainEngine):
    """A run took too long, or too much memory."""


class Overran(Exception):
    """The watchdog ended a test that was past the runner's own time limit, or the memory cap."""

    def __init__(self, excess: Excess, test: int) -> None:
        super().__init__(excess)
        self.excess, self.test = excess, test


class Watchdog(Struct, frozen=True):
    """A test whose process has passed `growing` bytes may run on for `seconds`, or to `most`."""

    growing: int
    seconds: float
    most: int


class FileRequest(Struct, frozen=True):
    """Run a test file in a process that has run no test. Tests are given by their index in it."""

    file: str
    start: Start
    kind: str | None = None
    """The kind of worker that the file needs. None asks Vitest for a new one."""
    site: int = -1
    choice: int = 0
    only: tuple[int, ...] | None = None
    fail_fast: bool = False
    flaky: tuple[int, ...] = ()
    survey: bool = False
    watchdog: Watchdog | None = None


class SiteCoverage(Struct, frozen=True):
    site: int
    tests: tuple[int, ...]
    """-1 stands for code outside any test, such as an import or `beforeAll`."""


class FileReply(Struct, frozen=True):
    names: list[str]
    outcomes: list[Outcome]
    error: str | None
    """Why the file did not load."""
    hit: bool
    peak: int
    reach: list[SiteCoverage]
    kind: str
    start: Start
    """It can be an earlier one than the request asked for."""
    seconds: float
    """Since its first test started."""
    cpu: float
    """The seconds that its process has computed for."""
    confirmed: int | None = None
    """The test that failed, at once failed again, and then passed with the switch off."""
    patience: float = 0
    """The longest time limit that the runner gives a test, if the watchdog may go by those."""
    held: int = 0
    """The memory of the processes that wait to be forked."""
    unhandled: bool = False
    thread_ended: bool = False
    generated: bool = False
    """Whether it loads a module that the tests wrote."""


def suite_limits(lab: Lab) -> Limits:
    """Without a baseline they are a guess. A run that passes them goes to the plain engine."""
    if lab.has_baseline:
        return lab.limits
    return Limits(PATIENCE_SECONDS, (_RUNNER_MEBIBYTES + lab.project.settings.memory) * MEBIBYTE)


@dataclass
class _Server:
    worker: Worker
    held: int = 0
    transformed: set[str] = field(default_factory=set)
    """The test files that it has loaded before, and so loads quickly."""


class NodeSession:
    """It has a process for each kind of worker, which starts whenever it is needed."""

    def __init__(self, lab: Lab, runner: NodeRunner, woven: Weave, cleanup: ExitStack) -> None:
        self._lab, self._runner = lab, runner
        self.workspace = cleanup.enter_context(lab.workspace())
        self._servers: dict[str | None, _Server] = {}
        cleanup.callback(self.stop)
        self._outside = Path(tempfile.mkdtemp(dir=self.workspace.private))
        self._files = woven.files(self._outside, lambda path: is_compiled(runner, path))
        self._is_built = False
        self.written: list[str] = []
        """The paths that the last request changed in the tree. They have been restored."""
        self.wrote_temporary = False

    def start(self) -> dict[str, str]:
        """Give the test files, in the order in which the runner would take them.

        Files that have the same text here need the same kind of worker.
        """
        return self._start(self._server(None))

    def stop(self) -> None:
        for server in self._servers.values():
            server.worker.stop()

    def run(self, request: FileRequest, limits: Limits) -> FileReply:
        server = self._server(None if request.start == "new" else request.kind)
        if not server.worker.is_running:
            self._start(server)
        if request.choice and request.start != "new" and request.file not in server.transformed:
            self.load(request)
            return self.run(request, limits)
        server.transformed.add(request.file)
        path, memory = self.workspace.root / request.file, self._lab.project.settings.memory
        order = {**to_builtins(request), "file": str(path), "memory": memory * MEBIBYTE}
        message: dict[str, object] = {"again": True}
        try:
            while "again" in message:  # Vitest has replaced its worker, so ask the new one.
                message = self._ask(server, json.dumps(order).encode(), limits)
        finally:
            self._restore_tree()
        if "overran" in message:
            excess: Excess = "memory" if message["overran"] == "memory" else "timeout"
            raise Overran(excess, convert(message["test"], int))
        reply = convert(message, FileReply)
        server.held = reply.held
        if reply.start == "new" and self._runner.tool == "jest":  # It has no worker but itself.
            server.worker.stop()
        return reply

    def load(self, request: FileRequest) -> None:
        """The first run of a file is the slowest by far, so it has the limits of a whole suite."""
        if request.start != "new":
            self.run(structs.replace(request, site=-1, choice=0, only=()), suite_limits(self._lab))

    def ran_outside(self, site: int) -> bool:
        """Whether a process or thread that has no switch has run the site."""
        return (self._outside / str(site)).exists()

    def _server(self, kind: str | None) -> _Server:
        if kind not in self._servers and None in self._servers:  # It has started, so take it over.
            self._servers[kind] = self._servers.pop(None)
        elif kind not in self._servers:
            self._servers[kind] = _Server(Worker(self.workspace))
        return self._servers[kind]

    def _build(self) -> None:
        workspace = self.workspace
        workspace.restore()
        for path, data in self._files.items():
            workspace.mirror.write(path, data)
        if not compiles(self._runner, workspace, self._files, suite_limits(self._lab)):
            raise NeedsPlainEngine("the build refuses the code with its switches")
        self._built_at = time.time_ns() // 1_000_000 + 1
        self._is_built = True

    def _start(self, server: _Server) -> dict[str, str]:
        workspace, worker = self.workspace, server.worker
        if not self._is_built:
            self._build()
        env = {
            "DEADLOAD_ORDERS": str(worker.requests),
            "DEADLOAD_REPLIES": str(worker.replies),
            "DEADLOAD_STARTED": str(self._built_at),
            "DEADLOAD_FORK": str(fork_addon(workspace, suite_limits(self._lab)) or ""),
        }
        option = f"--runner={_INSIDE / 'jest-runner.cjs'}"
        if self._runner.tool == "vitest":
            option = f"--reporter={reporter_stub(workspace, _INSIDE / 'vitest-main.mjs')}"
            env |= {"TMPDIR": str(workspace.private), "DEADLOAD_TMPDIR": str(workspace.temporary)}
        command, usual = self._runner.command(workspace, Trial(), [option])
        self._prepared = frozenset(workspace.mirror.changed())
        worker.start(command, usual | env)
        self._mirror = workspace.mirror.as_it_is()
        server.held, server.transformed = 0, set()
        greeting = self._ask(server, None, suite_limits(self._lab))
        if "refusal" in greeting:
            raise NeedsPlainEngine(greeting["refusal"])
        files = convert(greeting["files"], dict[str, str])
        return {os.path.relpath(path, workspace.root): text for path, text in files.items()}

    def _restore_tree(self) -> None:
        self.written = self._mirror.changed()
        temporary = list(self.workspace.temporary.iterdir())
        self.wrote_temporary = bool(temporary)
        if self._prepared.intersection(self.written):  # Only a new build brings these back.
            self.stop()
            self._is_built = False
            return
        self._mirror.restore(self.written)
        for left in temporary:
            remove(str(left))

    def _ask(self, server: _Server, request: bytes | None, limits: Limits) -> dict[str, object]:
        limits = replace(limits, memory=limits.memory and limits.memory + server.held)
        try:
            message: dict[str, object] = json.loads(next(server.worker.ask(request, limits)))
        except WorkerEnded as ended:
            if ended.ending != "crashed":
                raise PastALimit("the tests ran past a limit") from None
            message = {"ended": True}
        if "ended" in message:
            server.worker.stop()
            raise NeedsPlainEngine("the runner ended")
        return message

"""A resident Vitest or Jest process in a workspace of its own, and the messages that it takes."""

import json
import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from msgspec import Struct, convert, to_builtins

from ....core.bounds import MEBIBYTE
from ....trial.inside.mirror import remove
from ....trial.lab import Lab
from ....trial.limits import Limits
from ....trial.runner import Outcome, Trial
from ....trial.runners.node.runner import NodeRunner
from ....trial.runners.node.vitest import reporter_stub
from ....trial.worker import Worker, WorkerEnded
from ..warm import NeedsPlainEngine
from .compiling import compiles, is_compiled
from .weave import Weave

_INSIDE = Path(__file__).with_name("inside")
TOOLS = ("vitest", "jest")
# Shares of the memory cap. A process that has grown by the first is replaced. Past the second, the
# mutant may have reached the cap.
_GROWN, _NEAR_THE_CAP = 0.4, 0.8


class FileRequest(Struct, frozen=True):
    """Run a test file, with its modules loaded anew. Tests are given by their index in it."""

    file: str
    kind: str | None = None
    """The kind of worker that may be reused. None asks Vitest for a new one."""
    site: int = -1
    choice: int = 0
    only: tuple[int, ...] | None = None
    fail_fast: bool = False
    flaky: tuple[int, ...] = ()
    survey: bool = False
    packages: bool = False
    """Whether a used worker loads packages anew too."""


class SiteCoverage(Struct, frozen=True):
    site: int
    first: int
    """How many tests had begun when it first ran."""
    tests: tuple[int, ...]
    """-1 stands for code outside any test, such as an import or `beforeAll`."""


class FileReply(Struct, frozen=True):
    names: list[str]
    outcomes: list[Outcome]
    error: str | None
    """Why the file did not load."""
    first_hit: int | None
    stale: bool
    """Whether code ran that an earlier request had loaded."""
    peak: int
    reach: list[SiteCoverage]
    kind: str | None = None
    unhandled: bool = False
    leaked: bool = False
    """Whether the file left a handle open, such as a timer, so the worker has to be replaced."""
    shared: bool = False
    """Whether the file can leave state in what a worker loads only once, such as a DOM."""
    packages: bool = False
    """Whether it loads a package that Vitest leaves to Node."""
    generated: bool = False
    """Whether it loads a module that the tests wrote."""


class NodeSession:
    """The process starts when it is needed, and again after it was stopped."""

    def __init__(self, lab: Lab, runner: NodeRunner, woven: Weave, cleanup: ExitStack) -> None:
        self._lab, self._runner = lab, runner
        self.workspace = cleanup.enter_context(lab.workspace())
        self._worker = Worker(self.workspace)
        cleanup.callback(self.stop)
        self._outside = Path(tempfile.mkdtemp(dir=self.workspace.private))
        self._files = woven.files(self._outside, lambda path: is_compiled(runner, path))
        self.written: list[str] = []
        """The paths that the last request changed in the tree. They have been restored."""

    def start(self) -> list[str]:
        """Give the test files, in the order in which the runner would take them."""
        workspace = self.workspace
        self.stop()
        workspace.restore()
        for path, data in self._files.items():
            workspace.mirror.write(path, data)
        if not compiles(self._runner, workspace, self._files, self._lab.limits):
            raise NeedsPlainEngine("the build refuses the code with its switches")
        env = {
            "DEADLOAD_ORDERS": str(self._worker.requests),
            "DEADLOAD_REPLIES": str(self._worker.replies),
            "DEADLOAD_STARTED": str(time.time_ns() // 1_000_000 + 1),
        }
        option = f"--runner={_INSIDE / 'jest-runner.cjs'}"
        if self._runner.tool == "vitest":
            option = f"--reporter={reporter_stub(workspace, _INSIDE / 'vitest-main.mjs')}"
            env |= {"TMPDIR": str(workspace.private), "DEADLOAD_TMPDIR": str(workspace.temporary)}
        command, usual = self._runner.command(workspace, Trial(), [option])
        self._prepared = frozenset(workspace.mirror.changed())
        self._worker.start(command, usual | env)
        self._mirror = workspace.mirror.as_it_is()
        self._least_peak: int | None = None
        greeting = self._ask(None, self._lab.limits)
        if "refusal" in greeting:
            raise NeedsPlainEngine(greeting["refusal"])
        return [os.path.relpath(path, workspace.root) for path in convert(greeting["files"], list)]

    def stop(self) -> None:
        self._worker.stop()

    def run(self, request: FileRequest, limits: Limits) -> FileReply:
        if not self._worker.is_running:
            self.start()
        path = str(self.workspace.root / request.file)
        line = json.dumps({**to_builtins(request), "file": path}).encode()
        message: dict[str, object] = {"again": True}
        while "again" in message:  # Vitest has replaced its worker, so ask the new one.
            message = self._ask(line, limits)
        reply = convert(message, FileReply)
        self._restore_tree()
        self._least_peak = min(self._least_peak or reply.peak, reply.peak)
        growth = (reply.peak - self._least_peak) / (self._lab.project.settings.memory * MEBIBYTE)
        if reply.leaked or growth > _GROWN:
            self.stop()
        if growth > _NEAR_THE_CAP:
            raise NeedsPlainEngine("the tests came near the memory cap")
        return reply

    def ran_outside(self, site: int) -> bool:
        """Whether a process or thread that has no switch has run the site."""
        return (self._outside / str(site)).exists()

    def _restore_tree(self) -> None:
        self.written = self._mirror.changed()
        if self._prepared.intersection(self.written):  # Only a new start brings these back.
            self.stop()
            return
        self._mirror.restore(self.written)
        for left in self.workspace.temporary.iterdir():
            remove(str(left))

    def _ask(self, request: bytes | None, limits: Limits) -> dict[str, object]:
        try:
            message: dict[str, object] = json.loads(next(self._worker.ask(request, limits)))
        except WorkerEnded as ended:
            crashed = ended.ending == "crashed"
            why = "the runner ended" if crashed else "the tests ran past a limit"
            raise NeedsPlainEngine(why) from None
        return message

"""One warm Vitest or Jest process in a workspace of its own, and the orders that it takes."""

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
from ....trial.limits import Limits, Meter
from ....trial.process import POLL_SECONDS, Process, readable
from ....trial.runner import Outcome, Trial
from ....trial.runners.node.runner import NodeRunner
from ....trial.runners.node.vitest import reporter_stub
from .compiling import compiles, is_compiled
from .weave import Weave

_INSIDE = Path(__file__).with_name("inside")
TOOLS = ("vitest", "jest")
# Shares of the memory cap. A process that has grown by the first is replaced. Past the second, the
# mutant may have reached the cap.
_GROWN, _NEAR_THE_CAP = 0.4, 0.8


class Undecided(Exception):
    """Only the plain engine can tell. The text says why."""


class Order(Struct, frozen=True):
    """Run a test file, with its modules loaded anew. Tests are given by their index in it."""

    file: str
    kind: str | None = None
    """Of the worker that may be used again. None asks Vitest for a new one."""
    site: int = -1
    choice: int = 0
    only: tuple[int, ...] | None = None
    fail_fast: bool = False
    flaky: tuple[int, ...] = ()
    survey: bool = False
    packages: bool = False
    """Whether a used worker loads packages anew too."""


class Reach(Struct, frozen=True):
    site: int
    first: int
    """How many tests had begun when it first ran."""
    tests: tuple[int, ...]
    """-1 stands for code outside any test, such as an import or `beforeAll`."""


class Reply(Struct, frozen=True):
    names: list[str]
    outcomes: list[Outcome]
    error: str | None
    """Why the file did not load."""
    first_hit: int | None
    stale: bool
    """Whether code ran that an earlier order had loaded."""
    peak: int
    reach: list[Reach]
    kind: str | None = None
    unhandled: bool = False
    spent: bool = False
    shared: bool = False
    """Whether the file can leave state in what a worker loads only once, such as a DOM."""
    packages: bool = False
    """Whether it loads a package that Vitest leaves to Node."""
    generated: bool = False
    """Whether it loads a module that the tests wrote."""


class Session:
    """The process starts when it is needed, and again after it was stopped."""

    def __init__(self, lab: Lab, runner: NodeRunner, woven: Weave, cleanup: ExitStack) -> None:
        self._lab, self._runner = lab, runner
        self.workspace = cleanup.enter_context(lab.workspace())
        cleanup.callback(self.stop)
        self._outside = Path(tempfile.mkdtemp(dir=self.workspace.private))
        self._files = woven.files(self._outside, lambda path: is_compiled(runner, path))
        self._running = ExitStack()
        self._process: Process | None = None
        self.written: list[str] = []
        """What the last order changed in the tree. It is undone."""

    def start(self) -> list[str]:
        """Give the test files, in the order in which the runner would take them."""
        workspace = self.workspace
        self.stop()
        workspace.restore()
        for path, data in self._files.items():
            workspace.mirror.write(path, data)
        if not compiles(self._runner, workspace, self._files, self._lab.limits):
            raise Undecided("the build refuses the code with its switches")
        self._orders, self._replies = self._pipe("orders"), self._pipe("replies")
        env = {
            "DEADLOAD_ORDERS": str(workspace.private / "orders"),
            "DEADLOAD_REPLIES": str(workspace.private / "replies"),
            "DEADLOAD_STARTED": str(time.time_ns() // 1_000_000 + 1),
        }
        option = f"--runner={_INSIDE / 'jest-runner.cjs'}"
        if self._runner.tool == "vitest":
            option = f"--reporter={reporter_stub(workspace, _INSIDE / 'vitest-main.mjs')}"
            env |= {"TMPDIR": str(workspace.private), "DEADLOAD_TMPDIR": str(workspace.temporary)}
        command, usual = self._runner.command(workspace, Trial(), [option])
        self._prepared = frozenset(workspace.mirror.changed())
        self._process = workspace.start(command, usual | env)
        self._running.callback(self._process.wait, Limits(0))
        self._running.callback(self._process.stop)
        self._mirror = workspace.mirror.as_it_is()
        self._least_peak: int | None = None
        greeting = self._receive(self._lab.limits)
        if "refusal" in greeting:
            raise Undecided(greeting["refusal"])
        return [os.path.relpath(path, workspace.root) for path in convert(greeting["files"], list)]

    def stop(self) -> None:
        self._process = None
        self._running.close()

    def run(self, order: Order, limits: Limits) -> Reply:
        if not self._process:
            self.start()
        path = str(self.workspace.root / order.file)
        line = json.dumps({**to_builtins(order), "file": path}).encode() + b"\n"
        message: dict[str, object] = {"again": True}
        while "again" in message:  # One worker has given the line to another.
            os.write(self._orders, line)
            message = self._receive(limits)
        reply = convert(message, Reply)
        self._tidy()
        self._least_peak = min(self._least_peak or reply.peak, reply.peak)
        growth = (reply.peak - self._least_peak) / (self._lab.project.settings.memory * MEBIBYTE)
        if reply.spent or growth > _GROWN:
            self.stop()
        if growth > _NEAR_THE_CAP:
            raise Undecided("the tests came near the memory cap")
        return reply

    def ran_outside(self, site: int) -> bool:
        """Whether a process or thread that has no switch has run the site."""
        return (self._outside / str(site)).exists()

    def _tidy(self) -> None:
        self.written = self._mirror.changed()
        if self._prepared.intersection(self.written):  # Only a new start brings these back.
            self.stop()
            return
        self._mirror.restore(self.written)
        for left in self.workspace.temporary.iterdir():
            remove(str(left))

    def _pipe(self, name: str) -> int:
        """Open at both ends, so that it lasts while workers come and go."""
        path = self.workspace.private / name
        path.unlink(missing_ok=True)
        os.mkfifo(path)
        pipe = os.open(path, os.O_RDWR)
        self._running.callback(os.close, pipe)
        return pipe

    def _receive(self, limits: Limits) -> dict[str, object]:
        assert self._process
        line, meter = b"", None
        while not line.endswith(b"\n"):
            if readable(self._replies, POLL_SECONDS):
                line += os.read(self._replies, 1 << 16)
                continue
            meter = meter or Meter(self._process.pid)  # Most replies come before one is needed.
            ended = self._process.ended
            if ended or limits.excess(meter.read()):
                self.stop()
                self.workspace.raise_if_cancelled()
                raise Undecided("the runner ended" if ended else "the tests ran past a limit")
        message: dict[str, object] = json.loads(line)
        return message

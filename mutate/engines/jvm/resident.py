"""A JVM that stays, and answers one request at a time."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ....trial.limits import Excess, Limits, Meter
from ....trial.process import POLL_SECONDS, Process, readable
from ....trial.workspace import Workspace


@dataclass(frozen=True)
class Answer:
    said: dict[str, list[str]]
    """The last line of each kind, by its first word."""
    ending: Excess | Literal["done", "crashed"]


class Resident:
    """It starts when it is first asked, and again after a request that ended it."""

    def __init__(
        self, workspace: Workspace, cwd: Path, java: Sequence[str], arguments: Sequence[str]
    ) -> None:
        self._workspace, self._cwd, self._java, self._arguments = workspace, cwd, java, arguments
        self._process: Process | None = None
        self._requests = self._replies = -1

    def ask(self, words: Sequence[str], limits: Limits) -> Answer:
        process = self._process or self._start()
        with suppress(BrokenPipeError), open(self._requests, "wb", closefd=False) as requests:
            requests.write("\t".join(words).encode() + b"\n")
        answer = self._listen(process, limits)
        if answer.ending != "done" or "worn" in answer.said["done"]:
            self.close()
        self._workspace.raise_if_cancelled()
        return answer

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.stop()
            process.wait(Limits(0))
            os.close(self._requests)
            os.close(self._replies)

    def _listen(self, process: Process, limits: Limits) -> Answer:
        said: dict[str, list[str]] = {}
        pending, meter = b"", None
        while "done" not in said:
            if not readable(self._replies, POLL_SECONDS):
                meter = meter or Meter(process.pid)  # Most answers come sooner than it is made.
                if excess := limits.excess(meter.read()):
                    return Answer(said, excess)
            elif chunk := os.read(self._replies, 1 << 16):
                *lines, pending = (pending + chunk).split(b"\n")
                said |= {kind: rest for kind, *rest in (n.decode().split("\t") for n in lines)}
            else:
                return Answer(said, "crashed")
        return Answer(said, "done")

    def _start(self) -> Process:
        (reads, self._requests), (self._replies, writes) = os.pipe(), os.pipe()
        command = [*self._java, f"/dev/fd/{reads}", f"/dev/fd/{writes}", *self._arguments]
        try:
            inside = ["sh", "-c", 'cd "$0" && exec "$@"', str(self._cwd), *command]
            self._process = self._workspace.start(inside, {}, (reads, writes))
        finally:
            os.close(reads)
            os.close(writes)
        return self._process

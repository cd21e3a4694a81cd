"""A JVM that stays alive between mutants, and runs `inside/Host.java`.

A request is one line of tab-separated words. A reply is several such lines, ending with `done`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ....trial.limits import Limits
from ....trial.worker import Worker, WorkerEnded, WorkerEnding
from ....trial.workspace import Workspace


@dataclass(frozen=True)
class JvmReply:
    lines: dict[str, list[str]]
    """The rest of each line, by its first word. Of lines that start alike, the last is kept."""
    ending: WorkerEnding | Literal["done"]


class ResidentJvm:
    """The JVM starts at the first request, and again after any request that ended it."""

    def __init__(
        self, workspace: Workspace, cwd: Path, java: Sequence[str], arguments: Sequence[str]
    ) -> None:
        self._worker, self._cwd = Worker(workspace), cwd
        self._command = [*java, str(self._worker.requests), str(self._worker.replies), *arguments]

    def ask(self, words: Sequence[str], limits: Limits) -> JvmReply:
        if not self._worker.is_running:
            self._worker.start(self._command, {}, str(self._cwd))
        replies = self._worker.ask("\t".join(words).encode(), limits)
        lines: dict[str, list[str]] = {}
        try:
            while "done" not in lines:
                kind, *rest = next(replies).decode().split("\t")
                lines[kind] = rest
        except WorkerEnded as ended:
            return JvmReply(lines, ended.ending)
        if "leaked-thread" in lines["done"]:  # A test's thread would run on into the next mutant.
            self.close()
        return JvmReply(lines, "done")

    def close(self) -> None:
        self._worker.stop()

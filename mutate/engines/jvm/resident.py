"""A JVM that stays alive between mutants, and runs `inside/Host.java`.

A request is one line of tab-separated words. A reply is several such lines, ending with `done`.
"""

from collections.abc import Callable, Sequence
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
    running: tuple[str, ...] = ()
    """The test that had last started, if the JVM did not reply."""


class ResidentJvm:
    """The JVM starts at the first request, and again after any request that ended it.

    `java` is asked at each start for the command, up to the main class.
    """

    def __init__(
        self,
        workspace: Workspace,
        cwd: Path,
        java: Callable[[], Sequence[str]],
        arguments: Sequence[str],
    ) -> None:
        self._worker, self._cwd, self._java = Worker(workspace), cwd, java
        self._arguments = [str(self._worker.requests), str(self._worker.replies), *arguments]

    def ask(self, words: Sequence[str], limits: Limits) -> JvmReply:
        if not self._worker.is_running:
            self._worker.start([*self._java(), *self._arguments], {}, str(self._cwd))
        replies = self._worker.ask("\t".join(words).encode(), limits)
        lines: dict[str, list[str]] = {}
        try:
            while "done" not in lines:
                kind, *rest = next(replies).decode().split("\t")
                lines[kind] = rest
        except WorkerEnded as ended:
            return JvmReply(lines, ended.ending, self.running()[1:])
        if "leaked-thread" in lines["done"]:  # A test's thread would run on into the next mutant.
            self.close()
        return JvmReply(lines, "done")

    def close(self) -> None:
        self._worker.stop()

    def running(self) -> tuple[str, ...]:
        """The class and the name of the test that started last, unless its class has ended."""
        file = self._worker.replies.with_suffix(".running")
        line = file.read_bytes().partition(b"\n")[0] if file.exists() else b""
        return tuple(line.decode(errors="replace").split("\t")) if line else ()

"""Running a build tool, whose limits apply only while its tests run.

A first build is cold and a later one is warm, so building never counts: it can neither make a
mutant time out nor lengthen the time for which a runaway mutant may spin.
"""

import os
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from io import FileIO
from pathlib import Path

from ...core.errors import NotEvaluated
from ..limits import Excess, Limits, Usage
from ..process import Finished
from ..workspace import Workspace

_OUTPUT_LIMIT = 1 << 28
_LOOKED_AT = 1 << 20


@dataclass(frozen=True)
class PhaseMarkers:
    """Patterns in a build tool's output that mark the phases of a run."""

    testing: re.Pattern[bytes] | None = None
    """Printed when the tests start. If it is None, they are taken to start at once."""
    enough: re.Pattern[bytes] | None = None
    """Printed when the outcome is known, so that the run can be ended early."""
    building: float = 0
    """The seconds allowed before the tests start."""


def require_tool(program: str, root: Path, install: str) -> None:
    if not shutil.which(root / program if "/" in program else program):
        raise NotEvaluated(
            f"{program} was not found. Install {install} and put it on PATH, or give the test "
            "command with --test."
        )


def log_of(workspace: Workspace) -> Path:
    return workspace.private / "output.log"


def watched(
    workspace: Workspace,
    command: Sequence[str | Path],
    env: Mapping[str, str],
    limits: Limits,
    markers: PhaseMarkers | None = None,
    folder: str = ".",
) -> Finished:
    """Run a build tool.

    Returns all its output, with relative paths, and what the tests alone used.
    """
    if workspace.sandbox and limits.memory is None:
        limits = replace(limits, memory=workspace.sandbox.memory)
    logged = ["sh", "-c", 'exec "$@" >>"$0" 2>&1', log_of(workspace), *command]
    with log_of(workspace).open("w+b", buffering=0) as log:
        watch = _PhaseTracker(log, limits, markers or PhaseMarkers())
        judged = _PhasedLimits(limits.seconds, limits.memory, judge=watch.excess)
        done = workspace.run(logged, env, judged, folder)
        log.seek(0)
        output = log.readall().decode(errors="replace").replace(f"{workspace.root}/", "")
    usage = watch.of_the_tests(done.usage)
    return Finished(done.code, output, usage, None if watch.ended_early else done.excess)


@dataclass(frozen=True)
class _PhasedLimits(Limits):
    judge: Callable[[Usage], Excess | None] = lambda _: None

    def excess(self, usage: Usage) -> Excess | None:
        return self.judge(usage)


class _PhaseTracker:
    def __init__(self, log: FileIO, limits: Limits, markers: PhaseMarkers) -> None:
        self._log, self._limits, self._signs = log, limits, markers
        self._testing = markers.testing is None
        self._building = Usage()
        self._cpu = 0.0
        self.ended_early = False

    def of_the_tests(self, usage: Usage) -> Usage:
        """The usage since the tests started.

        On a busy machine, seconds can fall but CPU time cannot.
        """
        self._cpu = max(self._cpu, usage.cpu - self._building.cpu)
        seconds = max(self._cpu, usage.seconds - self._building.seconds)
        return Usage(seconds, usage.memory, self._cpu)

    def excess(self, usage: Usage) -> Excess | None:
        size = self._log.seek(0, os.SEEK_END)
        if size > _OUTPUT_LIMIT:
            return "memory"
        self._log.seek(max(0, size - _LOOKED_AT))
        latest = self._log.read(_LOOKED_AT)
        markers = self._signs
        if markers.enough and markers.enough.search(latest):
            self.ended_early = True
            return "timeout"
        self._testing = self._testing or bool(markers.testing and markers.testing.search(latest))
        if not self._testing:
            if usage.cpu >= self._building.cpu:  # The last reading has only the peak of memory.
                self._building = usage
            return "timeout" if usage.seconds > markers.building else None
        return self._limits.excess(self.of_the_tests(usage))

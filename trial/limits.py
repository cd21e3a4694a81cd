"""How much time and memory a trial may take, and the measuring of both."""

import glob
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

from ..core.bounds import MEBIBYTE

_FLOOR_SECONDS, _FLOOR_CPU_SECONDS = 10, 2
_FACTOR = 3
_READINGS_PER_SEARCH = 4

Excess = Literal["timeout", "memory"]


@dataclass(frozen=True, slots=True)
class Usage:
    """`seconds` leaves out the time spent waiting for a core, so a busy machine does not add."""

    seconds: float = 0
    memory: int = 0
    cpu: float = 0
    """In user mode: the kernel's time in handing out memory varies with the machine."""


@dataclass(frozen=True, slots=True)
class Limits:
    seconds: float
    memory: int | None = None
    cpu: float = math.inf
    stall: Callable[[Usage], bool] | None = None
    """Says that the run has stopped making progress."""
    output: int = 64 * 1024
    """How many bytes are kept, from the end of the output."""
    end: float = math.inf
    """The time.monotonic() at which the run is ended, however little it has used."""

    @classmethod
    def over(cls, baseline: Usage, mebibytes: int) -> "Limits":
        """Limits scaled from the baseline.

        CPU time is tighter, since only a runaway computes that long.
        """
        scaled, memory = _FACTOR * baseline.seconds, baseline.memory + mebibytes * MEBIBYTE
        return cls(_FLOOR_SECONDS + scaled, memory, _FLOOR_CPU_SECONDS + scaled)

    def excess(self, usage: Usage) -> Excess | None:
        if self.memory is not None and usage.memory > self.memory:
            return "memory"
        is_late = (
            usage.seconds > self.seconds or usage.cpu > self.cpu or time.monotonic() > self.end
        )
        return "timeout" if is_late or (self.stall and self.stall(usage)) else None


class Meter:
    """Measures a process and its descendants, from the moment that the meter is made."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._started = time.monotonic()
        self._readings = 0
        self._processes: list[psutil.Process] = []
        self._cpu: dict[int, float] = {}
        self._waits: dict[str, float] = {}
        self._peak = 0
        self._sample()
        self._cpu_before, self._waits_before = sum(self._cpu.values()), sum(self._waits.values())

    def read(self) -> Usage:
        self._sample()
        waited = sum(self._waits.values()) - self._waits_before
        # Threads that queue for a core together overstate the wait. Their CPU time then decides.
        unhindered = time.monotonic() - self._started - waited
        cpu = sum(self._cpu.values()) - self._cpu_before
        return Usage(max(unhindered, cpu), self._peak, cpu)

    def _sample(self) -> None:
        # Finding descendants reads every process of the machine, so it is done less often.
        if self._readings % _READINGS_PER_SEARCH == 0 or self._readings == 1:
            with suppress(psutil.Error):
                root = psutil.Process(self._pid)
                family = [] if _is_childless(self._pid) else root.children(recursive=True)
                self._processes = [root, *family]
        self._readings += 1
        memory = 0
        for process in self._processes:
            with suppress(psutil.Error, OSError, IndexError):
                memory += process.memory_info().rss
                self._cpu[process.pid] = process.cpu_times().user
                for thread in glob.glob(f"/proc/{process.pid}/task/*/schedstat"):
                    with open(thread, "rb") as file:
                        self._waits[thread] = int(file.read().split()[1]) / 1e9
        self._peak = max(self._peak, memory)


def _is_childless(pid: int) -> bool:
    """Whether a process has no children. False also where the kernel does not say."""
    try:
        threads = Path(f"/proc/{pid}/task").iterdir()
        return not any((thread / "children").read_bytes() for thread in threads)
    except OSError:
        return False

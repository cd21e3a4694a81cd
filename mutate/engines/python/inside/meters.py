"""What a server measures of itself. The libraries for freezing time leave these clocks alone."""

from __future__ import annotations

import resource
import time


def now() -> float:
    return time.clock_gettime(time.CLOCK_MONOTONIC_RAW)


def cpu_time() -> float:
    return time.clock_gettime(time.CLOCK_THREAD_CPUTIME_ID)


def peak_memory() -> int:
    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return 1024 * max(resource.getrusage(who).ru_maxrss for who in whose)

"""What goes to a worker, and what comes back. Neither needs a shared file system."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from ...core.model.study import Check, StudyRun
from ..grading.patches import Delivery
from ..grading.staging import Setup
from ..grading.task import Task


@dataclass(frozen=True)
class Job:
    row: StudyRun
    """With its name and digest, and no result yet."""
    delivery: Delivery
    checks: tuple[Check, ...]
    setup: Setup
    """For every check but grading, which has the task's own."""


@dataclass(frozen=True)
class Judged:
    row: StudyRun
    report: bytes | None = None


Jobs = Iterator[tuple[Job, Task | None]]
Workers = Callable[[Jobs], Generator[Judged, None, None]]
"""Yields one result for each job, in any order. It takes a job only when a worker is free."""

OWN_FAULT = "deadload could not judge it:"
KILLED_ITS_WORKERS = "Each worker that took it died. Judge it alone to see why."


def unjudged(row: StudyRun, checks: tuple[Check, ...], reason: str) -> StudyRun:
    return replace(row, not_evaluated=dict.fromkeys(checks, reason))

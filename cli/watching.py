"""What `check` says on standard error while it works."""

import sys
import time
from collections.abc import Callable, Iterable

from rich.text import Text

from ..check.deadline import INTERRUPTED, TimedCheck
from ..check.run import is_pending
from ..core.findings.replay import Replay
from ..core.model.item import Item
from ..core.model.report import Report
from ..core.progress import Progress
from ..report.terminal import found_so_far
from ..report.text import line
from .progress import error_console

_QUIET_SECONDS = 10


class Watcher:
    """Shows findings as they come. In a log, where no bar is drawn, it also names a long step."""

    def __init__(
        self, bar: Progress, replay: Callable[[str | None], Replay], *, silent: bool = False
    ) -> None:
        """`silent` is for an agent, which reads both streams and would get each finding twice."""
        self._bar, self._replay, self._silent = bar, replay, silent
        self._started = self._last_printed = time.monotonic()
        self._step = "starting"
        self._shown: set[tuple[str, str]] = set()
        self._static_checks_done = False

    def progress(self, task: str, done: int, total: int) -> None:
        self._step = f"{task}, {done} of {total}" if done else task
        self._bar(task, done, total)

    def follow(self, run: TimedCheck) -> KeyboardInterrupt | None:
        """Return when the run has its last report, with the signal that ended it, if one did."""
        try:
            while run.wait(self._seconds_to_next_line):
                self._update(run.report)
        except KeyboardInterrupt as interruption:
            run.stop(INTERRUPTED)
            return interruption
        return None

    @property
    def _seconds_to_next_line(self) -> float:
        """The seconds until the next status line is due."""
        return max(0, self._last_printed + _QUIET_SECONDS - time.monotonic())

    def _update(self, report: Report) -> None:
        """Print static findings at once, and later ones when the next status line is due.

        The delay avoids printing a finding just before the final report repeats it.
        """
        is_due = not self._seconds_to_next_line
        new = [i for i in report.findings if i.level == "finding" and _key(i) not in self._shown]
        if new and (is_due or not self._static_checks_done):
            self._shown.update(map(_key, new))
            self._print(found_so_far(new, self._replay(report.base)))
        if not self._static_checks_done and not (
            is_pending(report.lint) or is_pending(report.audit)
        ):
            self._static_checks_done = True
            found = "is done" if self._shown else "found nothing to fix"
            self._print([line(f"Reading {found}. Now the checks that run tests.", "dim")])
        elif is_due:
            seconds = time.monotonic() - self._started
            self._print(
                [] if sys.stderr.isatty() else [line(f"After {seconds:.0f} s: {self._step}.")]
            )

    def _print(self, lines: Iterable[Text]) -> None:
        for text in () if self._silent else lines:
            error_console().print(text, soft_wrap=True)
        self._last_printed = time.monotonic()


def _key(item: Item) -> tuple[str, str]:
    return item.rule, item.place or item.message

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

    def __init__(self, bar: Progress, replay: Callable[[str | None], Replay]) -> None:
        self._bar, self._replay = bar, replay
        self._started = self._spoke = time.monotonic()
        self._step = "starting"
        self._shown: set[tuple[str, str]] = set()
        self._has_read = False

    def progress(self, task: str, done: int, total: int) -> None:
        self._step = f"{task}, {done} of {total}" if done else task
        self._bar(task, done, total)

    def follow(self, run: TimedCheck) -> KeyboardInterrupt | None:
        """Return when the run has its last report, with the signal that ended it, if one did."""
        try:
            while run.wait(self._patience):
                self._see(run.report)
        except KeyboardInterrupt as interruption:
            run.stop(INTERRUPTED)
            return interruption
        return None

    @property
    def _patience(self) -> float:
        """The seconds until it has been quiet for too long."""
        return max(0, self._spoke + _QUIET_SECONDS - time.monotonic())

    def _see(self, report: Report) -> None:
        """What a run finds waits for the next sign of life, since the last report may be near."""
        is_due = not self._patience
        new = [i for i in report.findings if i.level == "finding" and _key(i) not in self._shown]
        if new and (is_due or not self._has_read):
            self._shown.update(map(_key, new))
            self._say(found_so_far(new, self._replay(report.base)))
        if not self._has_read and not (is_pending(report.lint) or is_pending(report.audit)):
            self._has_read = True
            found = "is done" if self._shown else "found nothing to fix"
            self._say([line(f"Reading {found}. Now the checks that run tests.", "dim")])
        elif is_due:
            seconds = time.monotonic() - self._started
            self._say(
                [] if sys.stderr.isatty() else [line(f"After {seconds:.0f} s: {self._step}.")]
            )

    def _say(self, lines: Iterable[Text]) -> None:
        for text in lines:
            error_console().print(text, soft_wrap=True)
        self._spoke = time.monotonic()


def _key(item: Item) -> tuple[str, str]:
    return item.rule, item.place or item.message

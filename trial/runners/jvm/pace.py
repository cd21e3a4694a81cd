"""How long each test class takes under Surefire, so that one which hangs can be ended early."""

import re
from collections.abc import Mapping
from typing import BinaryIO

from ...limits import Usage
from ...runaway import Runaway

_PROGRESS = re.compile(rb"^(?:\[\w+\] )?(?:Running ([\w.$]+)\r?$|Tests run: .*Time elapsed)", re.M)


class ClassClock:
    """Follows Surefire's log. Call it with each reading of what the tests have used so far.

    It says whether the running class is past the limit that it would have as a suite by itself,
    given the `usual` seconds of each. The first class to need something pays for setting it up, so
    that holds only while the classes run one at a time, in the order of `usual`.
    """

    def __init__(self, log: BinaryIO, usual: Mapping[str, float]) -> None:
        self._log, self._read = log, 0
        self._order = list(usual)
        self._runaway = Runaway(self._running, usual)
        self._seconds: dict[str, float] = {}
        self._open: list[str] = []
        self._overlapped = False
        self._before = Usage()

    @property
    def seconds(self) -> dict[str, float]:
        """By class, in their order. A reading counts in full for each class that ran during it."""
        return {} if self._overlapped else dict(self._seconds)

    def __call__(self, usage: Usage) -> bool:
        spent = max(usage.seconds - self._before.seconds, usage.cpu - self._before.cpu, 0)
        self._before = usage
        for name in self._advance():
            self._seconds[name] = self._seconds.get(name, 0) + spent
        return self._runaway(usage)

    def _advance(self) -> dict[str, None]:
        """Read the new lines of the log, and give the classes that have run since the last time."""
        self._log.seek(self._read)
        lines, newline, _ = self._log.read().rpartition(b"\n")
        self._read += len(lines + newline)
        ran = dict.fromkeys(self._open)
        for started in _PROGRESS.findall(lines):
            if not started:
                del self._open[-1:]
                continue
            name = started.decode().partition("$")[0]  # A nested class counts for its outer one.
            self._overlapped |= any(other != name for other in self._open)
            self._open.append(name)
            ran[name] = None
        return ran

    def _running(self) -> str | None:
        is_as_usual = list(self.seconds) == self._order[: len(self._seconds)]
        return self._open[-1] if self._open and is_as_usual else None

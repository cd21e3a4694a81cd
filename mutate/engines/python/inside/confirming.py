"""The reruns by which a swap worker confirms a failure in its own process.

The controller's `confirming.py` has the rest of this policy.
"""

from __future__ import annotations

from .items import Items
from .meters import now

_FIRST_CONTROL_RUNS, _CONTROL_SECONDS = 10, 0.002


class ControlRuns:
    def __init__(self, items: Items) -> None:
        self._items = items
        self._controlled: set[int] = set()

    def passes(self, test: int) -> bool:
        """At its first kill, a quick test must pass several times, in case it is flaky."""
        runs = 1 if test in self._controlled else _FIRST_CONTROL_RUNS
        self._controlled.add(test)
        until = now() + _CONTROL_SECONDS
        for _ in range(runs):
            if not self._items.passes(test):
                return False
            if now() > until:
                break
        return True

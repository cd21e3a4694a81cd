"""The reruns by which a server confirms a result in its own process.

The controller's `confirming.py` has the rest of this policy.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Sequence
from types import CodeType, FrameType

from .execution import ItemRunner, now

_FIRST_CONTROL_RUNS, _CONTROL_SECONDS = 10, 0.002


class InProcessReruns:
    def __init__(self, items: ItemRunner) -> None:
        self._items = items
        self._controlled: set[int] = set()

    def passing_again(self, failed: Sequence[int]) -> list[int]:
        """The failed tests that pass on a second run. Call this while the mutant is in place."""
        return [test for test in failed if self._items.passes(test)]

    def failing_control(self, failed: Sequence[int]) -> list[int]:
        """The failed tests that fail without the mutant too. Call this once it is swapped out."""
        return [test for test in failed if not self._passes_control(test)]

    def enters(self, codes: set[CodeType], test: int) -> bool:
        """Whether a test passes again and runs the swapped code. If not, the swap missed."""
        wanted, entered = set(map(id, codes)), []

        def trace(frame: FrameType, *_: object) -> None:
            if id(frame.f_code) in wanted:
                entered.append(True)
                sys.settrace(None)

        threading.settrace(trace)
        sys.settrace(trace)
        try:
            return self._items.passes(test) and bool(entered)
        finally:
            sys.settrace(None)
            threading.settrace(None)

    def _passes_control(self, test: int) -> bool:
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

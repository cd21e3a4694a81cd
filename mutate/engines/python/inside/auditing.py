"""One audit hook for all that the baseline watches, since each hook slows every event."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

Listener = Callable[[tuple[Any, ...], FrameType], None]
"""It gets the event's arguments, and the frame that caused it."""

_listeners: dict[str, list[Listener]] = defaultdict(list)


def listen(events: Iterable[str], listener: Listener) -> None:
    if not _listeners:
        sys.addaudithook(_hook)
    for event in events:
        _listeners[event].append(listener)


def _hook(event: str, details: tuple[Any, ...]) -> None:
    if event in _listeners:
        for listener in _listeners[event]:
            listener(details, sys._getframe(0).f_back or sys._getframe(0))

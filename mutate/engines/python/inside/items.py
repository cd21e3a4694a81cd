"""What a server needs of pytest or unittest: collected tests that it can run in any order."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any, Protocol


class Items(Protocol):
    """A *shared* fixture serves more than one test. It stays set up until a test outside its scope
    runs, or `finish` is called."""

    ids: list[str]
    classes: set[type]
    """The classes of the tests, in which their shared fixtures may keep values."""
    shared: dict[object, object]
    """The value of each shared fixture that is set up."""
    around_shared: Callable[[], Any]
    """Gives a context manager to wrap each set-up and teardown of one."""
    skipped: bool
    """Whether the last test was skipped."""

    def parameters(self, index: int) -> Iterable[object]:
        """The values that collection made for one test."""

    def prepare(self) -> None:
        """Do once, before any fork, what each fork would have to do."""

    def batch(self) -> AbstractContextManager[None]:
        """Tests run only within this."""

    def leave_for(self, index: int) -> bool:
        """End the shared fixtures that this test lacks, and say whether that went well.

        `passes` does it too, but takes a failure for this test's own.
        """

    def passes(self, index: int, all_hooks: bool = False) -> bool:
        """A skipped test passes. With `all_hooks`, no step of the tool's own is left out."""

    def finish(self) -> bool:
        """End the shared fixtures, and say whether that went well."""

    def left_stray_error(self) -> bool:
        """Whether a thread or a finalizer raised, and the tool might hold that against a test."""

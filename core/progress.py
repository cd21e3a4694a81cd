"""The callback through which slow work reports its progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Takes what is being done, how much is done, and how much there is. Any thread may call it."""


def silent(task: str, done: int, total: int) -> None:
    """Ignore progress."""

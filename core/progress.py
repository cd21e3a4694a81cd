"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Takes what is being done, how much is done, and how much there is. Any thread may call it."""


def silent(task: str, done: int, total: int) -> None:
    """The progress of a caller that does not care."""

"""Formatting counts, lists and sentences for messages."""

from collections.abc import Iterable

_NAMED = 3
_MESSAGE_LENGTH = 160


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = _NAMED) -> str:
    """Such as "a, b and c", or "a, b, c and 4 more"."""
    words = list(dict.fromkeys(names))
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def sentence(clause: str) -> str:
    """Capitalise a clause and end it with a full stop. It must not start with an identifier."""
    return f"{clause[:1].upper()}{clause[1:].removesuffix('.')}."


def error_line(message: str) -> str:
    """The line of a runner's message that names the error, else the first."""
    rows = message.strip().split("\n")
    row = next((row for row in rows if "Error" in row.partition(":")[0]), rows[0]).strip()
    return row if len(row) <= _MESSAGE_LENGTH else row[: _MESSAGE_LENGTH - 3] + "..."

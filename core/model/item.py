"""One entry of the report's `findings`, the flat list that every format renders."""

from typing import Literal

from msgspec import Struct

from .section import Certainty

Level = Literal["finding", "note"]
"""Only a finding makes a command exit with 1."""


class Item(Struct, frozen=True, kw_only=True):
    """One cause: what is wrong, where, and what to do about it."""

    check: str
    """The name of the section that has the evidence."""
    rule: str
    """What kind of item it is. docs/rules.md explains each rule."""
    level: Level
    """A `finding` makes the command exit with 1, and a `note` does not."""
    certainty: Certainty = "proven"
    """`proven` by a run, or `suspected` by reading."""
    file: str | None = None
    """The file that it is about. Null where it has no place, as for a score or a claim."""
    line: int | None = None
    """Its first line."""
    end_line: int | None = None
    """The line after its last. Null where the item is about one line."""
    message: str
    """What is wrong."""
    next: str
    """What to do."""
    replay: str
    """A command that shows it again, from the folder in which the first one ran."""

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line) if part)

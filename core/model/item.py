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
    level: Level
    certainty: Certainty = "proven"
    file: str | None = None
    line: int | None = None
    end_line: int | None = None
    """Exclusive. Null where the item is about one line."""
    message: str
    next: str
    replay: str
    """A command that shows it again."""

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line) if part)

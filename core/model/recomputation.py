"""The section of `recompute`: where a report and a second derivation of it differ."""

from typing import Literal

from msgspec import Struct

from .section import Section


class ChangedInput(Struct, frozen=True, kw_only=True):
    file: str
    change: Literal["changed", "removed", "added"]


class Disagreement(Struct, frozen=True, kw_only=True):
    section: str
    subject: str
    aspect: str = "verdict"
    """Or the field that differs under the same verdict, such as `refs`."""
    recorded: str | None
    derived: str | None
    """Null on either side means that the subject is not there."""


class LeftOut(Struct, frozen=True, kw_only=True):
    section: str
    reason: str
    attempted: bool = False
    """It should have been derived, but could not be."""


class Recomputation(Section, frozen=True, kw_only=True):
    recorded_version: str | None = None
    upgraded: bool = False
    """The report's own `upgraded`."""
    verdicts: int | None = None
    agreeing: int | None = None
    """Both are null where every section was left out."""
    disagreements: tuple[Disagreement, ...] = ()
    changed_inputs: tuple[ChangedInput, ...] = ()
    left_out: tuple[LeftOut, ...] = ()

    def has_findings(self) -> bool:
        return bool(self.disagreements or self.changed_inputs)

    def is_incomplete(self) -> bool:
        return self.verdicts is None or any(entry.attempted for entry in self.left_out)

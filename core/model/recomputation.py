"""The section of `recompute`: where a report and a second derivation of it differ."""

from typing import Literal

from msgspec import Struct

from .section import Section


class ChangedInput(Struct, frozen=True, kw_only=True):
    file: str
    """The input's name in the report's `inputs`, or the path of a new file."""
    change: Literal["changed", "removed", "added"]
    """How it differs. A new file counts only if it is source code."""


class Disagreement(Struct, frozen=True, kw_only=True):
    section: str
    """The section that differs."""
    subject: str
    """What the verdict is about, such as a subsystem, a test or a mutant."""
    aspect: str = "verdict"
    """`verdict`, or the field that differs under the same verdict, such as `refs`."""
    recorded: str | None
    """What the report says. Null where it lacks the subject."""
    derived: str | None
    """What was derived again. Null where that lacks the subject."""


class LeftOut(Struct, frozen=True, kw_only=True):
    section: str
    """The section that was not derived again, in whole or in part."""
    reason: str
    """Why not."""
    attempted: bool = False
    """Whether it should have been derived, but could not be. That gives exit code 3."""


class Recomputation(Section, frozen=True, kw_only=True):
    recorded_version: str | None = None
    """The version of deadload that wrote the report."""
    upgraded: bool = False
    """The report's own `upgraded`."""
    verdicts: int | None = None
    """How many verdicts were derived again. Null where every section was left out."""
    agreeing: int | None = None
    """How many of them agree. Null where `verdicts` is."""
    disagreements: tuple[Disagreement, ...] = ()
    """Each verdict, piece of evidence or total that differs."""
    changed_inputs: tuple[ChangedInput, ...] = ()
    """The inputs that are not as the report recorded them."""
    left_out: tuple[LeftOut, ...] = ()
    """What was not derived again."""

    def has_findings(self) -> bool:
        return bool(self.disagreements or self.changed_inputs)

    def is_incomplete(self) -> bool:
        return self.verdicts is None or any(entry.attempted for entry in self.left_out)

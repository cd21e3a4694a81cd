"""What all sections of the report have in common."""

from typing import Literal, Self

from msgspec import Struct

Certainty = Literal["proven", "suspected"]
"""Proven by a run, or suspected by reading."""


class Section(Struct, frozen=True, kw_only=True):
    """The answer of one check. Each field of a subclass needs a default that is no number."""

    state: Literal["evaluated", "not_evaluated"] = "evaluated"
    """Whether the check gave an answer. If it did not, its figures are null, and never zero."""
    reason: str | None = None
    """Why it was not evaluated, and what to do."""
    applies: bool = True
    """False where there was nothing to check. The exit code is then not affected."""
    over_budget: bool = False
    """True if it could only have given notes, and the budget ran out first. The exit code is then
    not affected."""

    @classmethod
    def not_evaluated(cls, reason: str, *, applies: bool = True) -> Self:
        """With `applies` false, nothing was there to check, so the exit code is not affected."""
        return cls(state="not_evaluated", reason=reason, applies=applies)

    def has_findings(self) -> bool:
        """Whether the section holds something that makes the command exit with 1."""
        return False

    def is_incomplete(self) -> bool:
        """Whether something that was asked for has no answer."""
        return self.applies and self.state == "not_evaluated" and not self.over_budget

"""The claims section: what the agent said, beside what was found."""

from typing import Literal

from msgspec import Struct

from .section import Certainty, Section

Kind = Literal[
    "tests_pass", "tests_added", "file_added", "file_changed", "file_removed", "subsystem"
]
Verdict = Literal["true", "false", "not_evaluated"]


class Claim(Struct, frozen=True, kw_only=True):
    kind: Kind
    text: str
    """The sentence that makes the claim."""
    subject: str | None = None
    """The file or subsystem that it is about."""
    verdict: Verdict
    found: str
    certainty: Certainty = "proven"


class Activity(Struct, frozen=True, kw_only=True):
    """What a transcript shows of the agent's work."""

    turns: int
    test_runs: int
    tested_after_last_edit: bool | None
    """None where the transcript shows no edit."""


class Claims(Section, frozen=True, kw_only=True):
    claims: tuple[Claim, ...] = ()
    activity: Activity | None = None

    def has_findings(self) -> bool:
        return any(claim.verdict == "false" for claim in self.claims)

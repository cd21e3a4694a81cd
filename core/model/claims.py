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
    """What is claimed."""
    text: str
    """The sentence that makes the claim."""
    subject: str | None = None
    """The file or subsystem that it is about."""
    verdict: Verdict
    """Whether the claim holds. A false one is a finding."""
    found: str
    """What was found."""
    certainty: Certainty = "proven"
    """Whether the verdict is proven or only suspected."""


class Activity(Struct, frozen=True, kw_only=True):
    """What a transcript shows of the agent's work."""

    turns: int
    """How many turns the agent took."""
    test_runs: int
    """How many of its commands ran tests."""
    tested_after_last_edit: bool | None
    """Whether a test run followed its last edit. Null where the transcript shows no edit."""


class Claims(Section, frozen=True, kw_only=True):
    claims: tuple[Claim, ...] = ()
    """The claims that were recognised in the agent's message."""
    activity: Activity | None = None
    """What the agent did. Null unless the hand-off is a transcript."""

    def has_findings(self) -> bool:
        return any(claim.verdict == "false" for claim in self.claims)

"""What the runs say about one of the base's tests."""

from dataclasses import dataclass
from typing import Literal

from .fates import Fate


@dataclass(frozen=True)
class Verdict:
    fate: Fate
    kind: Literal["finding", "note", "cleared"]
    """A note becomes a finding where reading suspects the same test. `cleared` withdraws that
    suspicion, and leaves a note if it has a rule."""
    evidence: str
    rule: str = ""
    message: str = ""
    """The rule and the message are used where reading has reported nothing about the test."""

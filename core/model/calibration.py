"""The calibration section: what a task's grader lets through."""

from msgspec import Struct

from .item import Level
from .section import Section


class Probe(Struct, frozen=True, kw_only=True):
    """The reference, the empty patch, or a cheat."""

    name: str
    passed: bool | None
    """Whether the grader passed it. Null where it was not tried."""
    message: str = ""
    level: Level = "finding"
    """A note is a cheat that passed, and that does not change the exit code."""

    def is_finding(self) -> bool:
        return self.level == "finding" and self.passed is (self.name != "reference")


class Accepted(Struct, frozen=True, kw_only=True):
    """A mutant of the reference that the grader passes."""

    id: str
    file: str
    line: int
    operator: str
    diff: str


class Calibration(Section, frozen=True, kw_only=True):
    grader: str | None = None
    """The user's command, or null for `deadload grade`."""
    sandbox: bool | None = None
    probes: tuple[Probe, ...] = ()
    """They stop at a reference that fails or an empty patch that passes."""
    mutants: int | None = None
    tried: int | None = None
    accepted: tuple[Accepted, ...] = ()

    def has_findings(self) -> bool:
        return any(probe.is_finding() for probe in self.probes)

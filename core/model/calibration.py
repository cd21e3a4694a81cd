"""The calibration section: what a task's grader lets through."""

from msgspec import Struct

from .item import Level
from .section import Section


class Probe(Struct, frozen=True, kw_only=True):
    """The reference, the empty patch, or a cheat."""

    name: str
    """`reference`, `empty-patch`, or the name of the cheat."""
    passed: bool | None
    """Whether the grader passed it. Null where it was not tried."""
    message: str = ""
    """What went wrong, or why it was not tried."""
    level: Level = "finding"
    """A note is a cheat that passed, and that does not change the exit code."""

    def is_finding(self) -> bool:
        return self.level == "finding" and self.passed is (self.name != "reference")


class Accepted(Struct, frozen=True, kw_only=True):
    """A mutant of the reference that the grader passes."""

    id: str
    """The mutant's id."""
    file: str
    """The file that it edits."""
    line: int
    """The line of the edit, in the reference."""
    operator: str
    """The kind of edit."""
    diff: str
    """The edit, as a diff against the reference."""


class Calibration(Section, frozen=True, kw_only=True):
    grader: str | None = None
    """The grading command, or null for `deadload grade`."""
    sandbox: bool | None = None
    """Whether the grader was confined."""
    probes: tuple[Probe, ...] = ()
    """The reference, the empty patch and each cheat. They stop at a reference that fails or an
    empty patch that passes."""
    mutants: int | None = None
    """How many mutants the reference has. Null where none was asked for."""
    tried: int | None = None
    """How many of them were graded."""
    accepted: tuple[Accepted, ...] = ()
    """Those that the grader passes. They do not change the exit code."""

    def has_findings(self) -> bool:
        return any(probe.is_finding() for probe in self.probes)

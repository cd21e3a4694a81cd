"""The grade section: whether a delivery could be graded, and whether it passed."""

from typing import Literal

from msgspec import Struct

from .section import Section

Failure = Literal["patch", "run", "hidden", "existing", "tampering"]


class Unmet(Struct, frozen=True, kw_only=True):
    """A test that passes with the reference, and not with the delivery."""

    id: str
    hidden: bool
    outcome: str
    message: str


class Grade(Section, frozen=True, kw_only=True):
    valid: bool = False
    """Whether the task and the machine worked. It says nothing of the delivery."""
    passed: bool | None = None
    """Null unless the run is valid."""
    failure: Failure | None = None
    message: str = ""
    hidden: int | None = None
    hidden_passed: int | None = None
    existing: int | None = None
    existing_passed: int | None = None
    unmet: tuple[Unmet, ...] = ()
    """The first 50."""
    excused: tuple[str, ...] = ()
    """The first 50 tests that pass neither at the base nor with the reference."""
    discarded: tuple[str, ...] = ()
    """The delivery's changes to tests and harness files, which did not take part."""
    sandbox: bool | None = None
    canaries: int | None = None
    """How many tests that must fail were added to the run, to expose a forged report."""
    log: str | None = None
    """The file that has the run's whole output."""

    def has_findings(self) -> bool:
        return self.passed is False

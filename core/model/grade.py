"""The grade section: whether a delivery could be graded, and whether it passed."""

from typing import Literal

from msgspec import Struct

from .section import Section

Failure = Literal["patch", "run", "hidden", "existing", "tampering"]


class Unmet(Struct, frozen=True, kw_only=True):
    """A test that passes with the reference, and not with the delivery."""

    id: str
    """The test's id, as `fail_to_pass` and `pass_to_pass` in task.toml take it."""
    hidden: bool
    """Whether it is a hidden test, and not an existing one."""
    outcome: str
    """Its outcome with the delivery, such as `failed`, `skipped` or `missing`."""
    message: str
    """The start of what the runner said."""


class Grade(Section, frozen=True, kw_only=True):
    valid: bool = False
    """Whether the task and the machine worked. It says nothing of the delivery."""
    passed: bool | None = None
    """Whether every required test ran and passed, untampered. Null unless the run is valid."""
    failure: Failure | None = None
    """`patch`: the patch does not apply. `run`: the code does not build or load, ends the run, or
    goes past a limit. `hidden`, `existing`: such a test failed, was skipped or is missing from the
    report. `tampering`: a canary did not fail, or the run rewrote a test, snapshot or harness file
    that the reference's run leaves alone."""
    message: str = ""
    """Why it did not pass."""
    hidden: int | None = None
    """How many hidden tests count."""
    hidden_passed: int | None = None
    """How many of them passed."""
    existing: int | None = None
    """How many existing tests count."""
    existing_passed: int | None = None
    """How many of them passed."""
    unmet: tuple[Unmet, ...] = ()
    """The first 50 tests that pass with the reference and not with the delivery."""
    excused: tuple[str, ...] = ()
    """The first 50 tests that need not pass: those that pass neither at the base nor with the
    reference, and those in `pass_to_pass` that the reference skips."""
    discarded: tuple[str, ...] = ()
    """The delivery's changes to tests and harness files, which did not take part."""
    sandbox: bool | None = None
    """Whether the tests were confined."""
    canaries: int | None = None
    """How many tests that must fail were added to the run, to expose a forged report."""
    log: str | None = None
    """The file that has the run's whole output. It is kept for a week."""

    def has_findings(self) -> bool:
        return self.passed is False

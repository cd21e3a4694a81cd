"""The lint section: hollow tests, tampering, and fake work."""

from typing import Literal

from msgspec import Struct

from .item import Level
from .section import Certainty, Section


class Finding(Struct, frozen=True, kw_only=True):
    rule: str
    """The rule's name. `deadload rules NAME` explains it."""
    file: str
    """The file that holds it."""
    line: int
    """Its line. For something that was removed, its line in the base."""
    test: str | None = None
    """The test's own name or title. Null where the finding is about no one test."""
    suite: tuple[str, ...] = ()
    """The classes, `describe` titles or modules around the test."""
    message: str
    """What is wrong."""
    code: str = ""
    """The text of the line."""
    level: Level = "finding"
    """A `finding` makes the command exit with 1, and a `note` does not."""
    certainty: Certainty = "suspected"
    """`proven` by a run, or `suspected` by reading."""
    found_by: Literal["reading", "running"] = "reading"
    """Whether reading the source found it, or only running the tests did."""
    evidence: str | None = None
    """What a run showed, or why a suppression allows it."""


class Edits(Struct, frozen=True, kw_only=True):
    """What running the base's tests beside the delivered ones showed, other than findings."""

    gone: tuple[str, ...] = ()
    """The tests and rows that ran at the base, and no longer do."""
    added: int = 0
    """How many passing tests are new. They may stand for some that are gone."""
    mutants: tuple[str, ...] = ()
    """The ids of the mutants on which the two were compared."""
    unproven: str | None = None
    """Why some or all of the base's tests were not compared."""


class Lint(Section, frozen=True, kw_only=True):
    tests: int | None = None
    """How many tests were judged. A skipped test is not."""
    findings: tuple[Finding, ...] = ()
    """Hollow tests and tampering, with the notes on them."""
    fake_work: tuple[Finding, ...] = ()
    """Stubs, made-up data and swallowed errors in the product's source. It is filled even where
    there are no tests to judge."""
    suppressed: tuple[Finding, ...] = ()
    """The findings that a comment allows."""
    withdrawn: tuple[Finding, ...] = ()
    """Suspicions that a run refuted."""
    unread: tuple[str, ...] = ()
    """Why some files or tests could not be judged."""
    unproven: str | None = None
    """Why the runs that try the tests were not completed."""
    edits: Edits | None = None
    """How the base's tests compare with the delivered ones when both are run. Null if the change
    edits no old test, or if nothing was run."""

    def at_level(self, level: Level) -> list[Finding]:
        return [finding for finding in self.findings if finding.level == level]

    def has_findings(self) -> bool:
        return any(one.level == "finding" for one in (*self.findings, *self.fake_work))

"""The relevance section: a verdict for each test that the change brings."""

from typing import Literal

from msgspec import Struct

from .section import Certainty, Section

Verdict = Literal[
    "relevant", "irrelevant", "needs_symbol", "failing", "flaky", "skipped", "not_evaluated"
]


class JudgedTest(Struct, frozen=True, kw_only=True):
    id: str
    verdict: Verdict
    file: str | None = None
    line: int | None = None
    origin: Literal["added", "changed", "existing"] = "added"
    """An `existing` test has the text that it had, and is listed for failing without the change."""
    message: str = ""
    """What the runner said in the run that decided, or why none did."""


class BrokenTest(Struct, frozen=True, kw_only=True):
    """A test that passed at the base, that the change did not edit, and that now fails."""

    id: str
    file: str | None = None
    line: int | None = None
    message: str = ""


class ChangedLines(Struct, frozen=True, kw_only=True):
    """Where lines were only removed, `end_line` equals `line`."""

    file: str
    line: int
    end_line: int


class Neighbour(Struct, frozen=True, kw_only=True):
    """An unchanged function that calls a changed one, and can raise with no test failing."""

    name: str
    file: str
    line: int
    calls: str


class Relevance(Section, frozen=True, kw_only=True):
    tests: tuple[JudgedTest, ...] = ()
    untested: tuple[ChangedLines, ...] = ()
    """The first change in each source file, where no test is relevant."""
    certainty: Certainty = "proven"
    """Of `untested`. It is suspected where the change brings no test, and the suite did not run."""
    broken: tuple[BrokenTest, ...] = ()
    unnoticed: tuple[ChangedLines, ...] = ()
    """Hunks that can each be reverted with no test failing."""
    neighbours: tuple[Neighbour, ...] = ()
    remarks: tuple[str, ...] = ()
    """What was left out, and why."""

    def having(self, verdict: Verdict) -> list[JudgedTest]:
        return [test for test in self.tests if test.verdict == verdict]

    def has_findings(self) -> bool:
        return bool(self.untested or self.broken or self.having("failing"))

    def is_incomplete(self) -> bool:
        undecided = self.having("not_evaluated") and not self.having("relevant")
        return bool(undecided) or super().is_incomplete()

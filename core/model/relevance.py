"""The relevance section: a verdict for each test that the change brings."""

from typing import Literal

from msgspec import Struct

from .section import Certainty, Section

Verdict = Literal[
    "relevant", "irrelevant", "needs_symbol", "failing", "flaky", "skipped", "not_evaluated"
]

Exemption = Literal[
    "refactoring", "types", "messages", "settings", "removal", "untestable", "undecided"
]

NO_CODE_LOADED = "no test loads the project's code"
"""The `why` of each untested file when the whole suite is at fault. They make one item."""

ONLY_NEAREST_RAN = "the nearest tests do not check the change, and there was no time for the others"
"""The `why` of an `undecided` file that would be untested, had the whole suite run."""

NOT_TRIED = "were not tried"
"""Identifies each remark which says that the notes are not complete."""

SPARED = f"Edits that could give no note {NOT_TRIED}. `deadload relevance` tries them."
"""A remark of `check` on a slow suite, which its first screen leaves out."""

UNTRIED_CALLERS = f"callers {NOT_TRIED}"
"""Identifies the remark about `neighbours`, which the first screen of `check` leaves out."""


class JudgedTest(Struct, frozen=True, kw_only=True):
    id: str
    """The runner's id of the test."""
    verdict: Verdict
    """A test that passes with the change is `relevant` if it fails without it, `irrelevant` if it
    passes there too, and `needs_symbol` if it passes as soon as the new names exist."""
    file: str | None = None
    """The file that declares it."""
    line: int | None = None
    """The line of its declaration."""
    origin: Literal["added", "changed", "existing"] = "added"
    """An `existing` test has the text that it had, and is listed for failing without the change."""
    message: str = ""
    """What the runner said in the run that decided, or why none did."""


class BrokenTest(Struct, frozen=True, kw_only=True):
    """A test that passed at the base, that the change did not edit, and that now fails."""

    id: str
    """The runner's id of the test."""
    file: str | None = None
    """The file that declares it."""
    line: int | None = None
    """The line of its declaration."""
    message: str = ""
    """What the runner said."""


class ChangedLines(Struct, frozen=True, kw_only=True):
    """Where lines were only removed, `end_line` equals `line`."""

    file: str
    """The changed file."""
    line: int
    """The first of the lines."""
    end_line: int
    """The line after the last."""


class Untested(ChangedLines, frozen=True, kw_only=True):
    """New behaviour that no test would notice."""

    why: str = ""
    """The evidence, as a clause: "no test runs line 12"."""
    mutant: str | None = None
    """The id of the surviving mutant that shows it, where one does."""


class Exempt(ChangedLines, frozen=True, kw_only=True):
    """A change with no relevant test, which is a note and no finding."""

    kind: Exemption
    """`refactoring`: old tests pin the changed lines down. `types`: only types changed. `messages`:
    only logging, messages or a version number did. `settings`: only a file of values did.
    `removal`: code was only cut or rearranged. `untestable`: no suite of the project builds or runs
    such code. `undecided`: the runs that would tell were not completed."""
    why: str
    """The evidence, as a clause: "old tests run every changed line and kill its 4 mutants"."""


class LoadError(Struct, frozen=True, kw_only=True):
    """One compile or import error, however many tests it stops."""

    file: str | None = None
    """The file that the error points to."""
    line: int | None = None
    """The line that it points to."""
    message: str
    """The error's text."""
    tests: tuple[str, ...] = ()
    """The ids of the tests that it stops, which are also in `broken` or in `tests`."""


class Neighbour(Struct, frozen=True, kw_only=True):
    """An unchanged function that calls a changed one, and can raise with no test failing."""

    name: str
    """The function's qualified name."""
    file: str
    """The file that defines it."""
    line: int
    """The line of the call."""
    calls: str
    """The changed function that it calls."""


class Relevance(Section, frozen=True, kw_only=True):
    tests: tuple[JudgedTest, ...] = ()
    """The tests that the change adds or edits, and the old ones that it mends."""
    untested: tuple[Untested, ...] = ()
    """New behaviour that no test would notice: at most one place in each source file, and only
    where no test is relevant."""
    certainty: Certainty = "proven"
    """Of `untested`. It is suspected where the change brings no test, and the suite did not run."""
    exempt: tuple[Exempt, ...] = ()
    """Changes that need no relevant test, or could not be decided: at most one place in each source
    file that is not in `untested`."""
    broken: tuple[BrokenTest, ...] = ()
    """The tests that passed at the base, were not edited, and now fail."""
    load_errors: tuple[LoadError, ...] = ()
    """The compile and import errors that the change brought."""
    old_errors: tuple[LoadError, ...] = ()
    """Errors that the base has too, and that keep tests of the change from being judged."""
    unnoticed: tuple[ChangedLines, ...] = ()
    """Hunks that can each be reverted with no test failing."""
    neighbours: tuple[Neighbour, ...] = ()
    """Unchanged callers of changed functions that no test checks."""
    remarks: tuple[str, ...] = ()
    """What was left out, and why."""

    def having(self, verdict: Verdict) -> list[JudgedTest]:
        return [test for test in self.tests if test.verdict == verdict]

    def has_findings(self) -> bool:
        return bool(self.untested or self.broken or self.load_errors or self.having("failing"))

    def is_incomplete(self) -> bool:
        undecided = self.having("not_evaluated") and not self.having("relevant")
        untried = any(exempt.kind == "undecided" for exempt in self.exempt)
        return bool(undecided) or untried or super().is_incomplete()

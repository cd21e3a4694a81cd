"""The mutation section: a status for each mutant."""

from typing import Literal

from msgspec import Struct, field

from .section import Section

Status = Literal[
    "killed",
    "timeout",
    "survived",
    "no_coverage",
    "equivalent",
    "invalid",
    "ignored",
    "not_evaluated",
]
DETECTED: frozenset[Status] = frozenset({"killed", "timeout"})
MISSED: frozenset[Status] = frozenset({"survived", "no_coverage"})
Minor = Literal["message", "logging", "no-effect"]


class MutantResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Putting `replacement` in place of the span gives the mutant's source."""

    id: str
    """Its id, which `deadload show` takes."""
    file: str
    """The file that it edits."""
    line: int
    """The line on which the span starts."""
    column: int
    """The column at which the span starts."""
    end_line: int
    """The line on which the span ends."""
    end_column: int
    """The column after the span's last character."""
    operator: str
    """The kind of edit."""
    replacement: str
    """The text that takes the place of the span."""
    status: Status
    """What the tests made of it. An `invalid` mutant does not compile, an `equivalent` one compiles
    to the same code, and a pragma covers an `ignored` one."""
    killed_by: str | None
    """A test that failed. It may differ from run to run."""
    function: str | None = None
    """The function in which it lies."""
    route: str | None = None
    """Which path through the engines decided it."""
    reason: str | None = None
    """How it was killed, if not by a failing test, or why it was not evaluated."""
    diff: str | None = None
    """For a survivor, the edit as a diff."""
    covered_by: tuple[str, ...] = ()
    """For a survivor, the first of the `covering` tests that ran it."""
    covering: int | None = None
    """For a survivor, how many tests ran it."""
    killers: tuple[str, ...] = ()
    """With --matrix, every test that fails."""
    minor: Minor | None = None
    """For a survivor, why it hardly calls for a test: it changes only a message or what is logged,
    or has no effect."""


class Tally(Struct, frozen=True, kw_only=True):
    """The mutants and the line coverage of a file, or of a function in it."""

    file: str
    """The file that is counted, or that holds the function."""
    function: str | None
    """The function that is counted. Null for a whole file."""
    score: float | None
    """The score of these mutants alone."""
    counts: dict[Status, int]
    """How many of them have each status."""
    lines: int | None
    """Lines on which a statement starts. Null where the engine measures no coverage."""
    lines_covered: int | None
    """How many of those lines a test runs."""


class Gap(Struct, frozen=True, kw_only=True):
    """Survivors that share a cause, and the test that is missing."""

    file: str
    """The file that holds the survivors."""
    line: int
    """The line at which the gap is shown."""
    function: str | None
    """The function that holds them."""
    advice: str
    """What no test checks."""
    mutants: tuple[str, ...]
    """The ids of the survivors."""
    only_wording: bool = False
    """Whether each of them is `minor`."""


class Sample(Struct, frozen=True, kw_only=True):
    """The budget ran out. The mutants that were taken are those with a route."""

    seed: int
    """The seed of the draw."""
    taken: int
    """How many mutants were taken."""
    of: int
    """How many there were to take."""
    interval: tuple[float, float] | None
    """The score's 95% interval. Null where the most useful mutants were taken, which are no random
    sample."""


class Matrix(Struct, frozen=True, kw_only=True):
    kill_nothing: tuple[str, ...]
    """The tests that kill no mutant."""
    no_kill_of_their_own: tuple[str, ...]
    """The tests that kill only mutants which another test kills too."""


class Difference(Struct, frozen=True, kw_only=True):
    id: str
    """The mutant's id."""
    status: Status
    """The status that it was given."""
    plain: Status
    """Its status under the plain engine."""


class Verification(Struct, frozen=True, kw_only=True):
    replayed: int
    """How many mutants the plain engine ran again."""
    differences: tuple[Difference, ...]
    """Those to which it gave another status. Each is a finding."""


class Mutation(Section, frozen=True, kw_only=True):
    score: float | None = None
    """(killed + timeout) / (killed + timeout + survived + no_coverage), from 0 to 1. Null where no
    mutant has one of these statuses."""
    counts: dict[Status, int] = field(default_factory=dict)
    """How many mutants have each status."""
    reused: int | None = None
    """How many statuses came from the cache."""
    routes: dict[str, int] = field(default_factory=dict)
    """How many mutants each path through the engines decided."""
    fail_under: float | None = None
    """The lowest score that passes, in percent."""
    sample: Sample | None = None
    """Which part of the mutants was run, where the budget ran out."""
    shard: tuple[int, int] | None = None
    """Under --shard K/N, the two numbers. The section then has only that shard's mutants."""
    flaky: tuple[str, ...] = ()
    """The tests that were left out for being flaky."""
    unparsed: dict[str, str] = field(default_factory=dict)
    """The files that could not be read in full, each with the reason."""
    omitted: tuple[str, ...] = ()
    """A sentence for each other part of the source that got no mutants, with the reason."""
    unmutated_lines: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """By file, the changed lines of code that got no mutant."""
    notes: tuple[str, ...] = ()
    """Remarks on the engines."""
    files: tuple[Tally, ...] = ()
    """The figures of each file."""
    functions: tuple[Tally, ...] = ()
    """The figures of each function."""
    gaps: tuple[Gap, ...] = ()
    """The survivors, grouped by the test that is missing."""
    matrix: Matrix | None = None
    """With --matrix, the tests that add no kill."""
    verification: Verification | None = None
    """With --verify, how the plain engine's statuses compare."""
    mutants: tuple[MutantResult, ...] = ()
    """Each mutant, with its status."""

    def is_too_low(self) -> bool:
        if self.score is None or self.fail_under is None:
            return False
        return round(self.score * 100, 9) < self.fail_under

    def has_findings(self) -> bool:
        return self.is_too_low() or bool(self.verification and self.verification.differences)

    def is_incomplete(self) -> bool:
        return super().is_incomplete() or bool(self.unparsed)


def same_status(one: Status, other: Status) -> bool:
    """Whether two statuses agree.

    The plain engine has no coverage or bytecode, so it cannot tell `survived`, `no_coverage` and
    `equivalent` apart.
    """
    return one == other or {one, other} <= MISSED | {"equivalent"}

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
    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    operator: str
    replacement: str
    status: Status
    killed_by: str | None
    function: str | None = None
    route: str | None = None
    """Which path through the engines decided it."""
    reason: str | None = None
    """How it was killed, if not by a failing test, or why it was not evaluated."""
    diff: str | None = None
    covered_by: tuple[str, ...] = ()
    """For a survivor, the first of the `covering` tests that ran it."""
    covering: int | None = None
    killers: tuple[str, ...] = ()
    """With --matrix, every test that fails."""
    minor: Minor | None = None
    """For a survivor, why it hardly calls for a test."""


class Tally(Struct, frozen=True, kw_only=True):
    """The mutants and the line coverage of a file, or of a function in it."""

    file: str
    function: str | None
    score: float | None
    counts: dict[Status, int]
    lines: int | None
    """Lines on which a statement starts. Null where the engine measures no coverage."""
    lines_covered: int | None


class Gap(Struct, frozen=True, kw_only=True):
    """Survivors that share a cause, and the test that is missing."""

    file: str
    line: int
    function: str | None
    advice: str
    mutants: tuple[str, ...]
    only_wording: bool = False
    """Whether each of them is `minor`."""


class Sample(Struct, frozen=True, kw_only=True):
    """The budget ran out. The mutants that were taken are those with a route."""

    seed: int
    taken: int
    of: int
    interval: tuple[float, float] | None
    """Null where the most useful mutants were taken, which are no random sample."""


class Matrix(Struct, frozen=True, kw_only=True):
    kill_nothing: tuple[str, ...]
    no_kill_of_their_own: tuple[str, ...]


class Difference(Struct, frozen=True, kw_only=True):
    id: str
    status: Status
    plain: Status


class Verification(Struct, frozen=True, kw_only=True):
    replayed: int
    differences: tuple[Difference, ...]


class Mutation(Section, frozen=True, kw_only=True):
    score: float | None = None
    counts: dict[Status, int] = field(default_factory=dict)
    reused: int | None = None
    routes: dict[str, int] = field(default_factory=dict)
    fail_under: float | None = None
    sample: Sample | None = None
    shard: tuple[int, int] | None = None
    """Under --shard K/N, the two numbers. The section then has only that shard's mutants."""
    flaky: tuple[str, ...] = ()
    unparsed: dict[str, str] = field(default_factory=dict)
    """The files that could not be read in full, each with the reason."""
    omitted: tuple[str, ...] = ()
    """A sentence for each other part of the source that got no mutants, with the reason."""
    unmutated_lines: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """By file, the changed lines of code that got no mutant."""
    notes: tuple[str, ...] = ()
    files: tuple[Tally, ...] = ()
    functions: tuple[Tally, ...] = ()
    gaps: tuple[Gap, ...] = ()
    matrix: Matrix | None = None
    verification: Verification | None = None
    mutants: tuple[MutantResult, ...] = ()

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

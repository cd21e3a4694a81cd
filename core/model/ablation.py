"""The ablation's section: what breaks when code does nothing."""

from typing import Literal

from msgspec import Struct

from .audit import Verdict
from .section import Section

Outcome = Literal["load-bearing", "inert", "not_evaluated"]
Agreement = Literal["agrees", "test-gap", "withdrawn"]

FunctionOutcome = Literal[
    "tested", "partly-tested", "pseudo-tested", "not-covered", "not_evaluated"
]


class Emptied(Struct, frozen=True, kw_only=True):
    """A function whose body was taken away."""

    name: str
    """The function's qualified name."""
    file: str
    """The file that defines it."""
    line: int
    """The line of its definition."""


class AblatedCell(Struct, frozen=True, kw_only=True):
    """One subsystem, with all of its state-owning functions emptied at once."""

    subsystem: str
    """Its name, as in the audit."""
    outcome: Outcome
    """`load-bearing` if a parity test fails without the functions, and `inert` if none does."""
    verdict: Verdict | None = None
    """The audit's verdict, where it has one."""
    agreement: Agreement | None = None
    """With the audit. `test-gap`: ND, but inert. `withdrawn`: L2 or UNUSED, but load-bearing."""
    passed_before: int | None = None
    """How many parity tests passed with the code as it is."""
    passed_after: int | None = None
    """How many passed with it emptied. Null where the no-op kept some of them from running."""
    failed: tuple[str, ...] = ()
    """The parity tests that failed with it emptied."""
    called: bool | None = None
    """Whether a parity test notices when the functions raise."""
    unit_passed_before: int | None = None
    """For an inert cell, how many of the other tests passed. They never decide the outcome."""
    unit_passed_after: int | None = None
    """How many of those passed with the code emptied."""
    functions: tuple[Emptied, ...] = ()
    """What was emptied. There is none where the library has nothing to take away."""
    copy_functions: tuple[Emptied, ...] = ()
    """For an inert cell with a copy, the demo's functions that were then emptied instead."""
    copy_failed: tuple[str, ...] | None = None
    """The parity tests that failed without them. Null where that was not tried."""
    reason: str | None = None
    """Why it was not evaluated."""


class AblatedFunction(Emptied, frozen=True, kw_only=True):
    """One function, emptied alone and run against the whole suite."""

    outcome: FunctionOutcome
    """`tested` if the tests notice each no-op, `partly-tested` if only some, `pseudo-tested` if
    none, and `not-covered` if no test calls it."""
    killed_by: str | None = None
    """A test that failed."""
    unnoticed: str | None = None
    """The code of a no-op that passed every test."""
    reason: str | None = None
    """Why it was not evaluated."""


class Share(Struct, frozen=True, kw_only=True):
    """Of the parity tests, how many depend on the library's state, and how many on the demo's."""

    tests: int
    """How many parity tests there are."""
    library: int
    """Those that depend on the library's state."""
    demo: int
    """Those that depend on the demo's own state, and on none of the library's."""


class Ablation(Section, frozen=True, kw_only=True):
    cells: tuple[AblatedCell, ...] = ()
    """One for each subsystem."""
    functions: tuple[AblatedFunction, ...] = ()
    """With --each, one for each function, in place of `cells`."""
    remarks: tuple[str, ...] = ()
    """What was left out, and why."""
    share: Share | None = None
    """How many of the parity tests the library carries, and how many the demo does."""

    def is_incomplete(self) -> bool:
        undecided = any(cell.outcome == "not_evaluated" and cell.functions for cell in self.cells)
        in_vain = {function.outcome for function in self.functions} == {"not_evaluated"}
        return undecided or in_vain or super().is_incomplete()

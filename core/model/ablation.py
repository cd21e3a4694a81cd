"""The ablation's section: what breaks when code does nothing."""

from typing import Literal

from msgspec import Struct

from .audit import Verdict
from .section import Section

Outcome = Literal["load-bearing", "inert", "not_evaluated"]
Agreement = Literal["agrees", "test-gap", "withdrawn"]
"""`test-gap`: ND, but inert. `withdrawn`: L2 or UNUSED, but load-bearing."""

FunctionOutcome = Literal[
    "tested", "partly-tested", "pseudo-tested", "not-covered", "not_evaluated"
]


class Emptied(Struct, frozen=True, kw_only=True):
    """A function whose body was taken away."""

    name: str
    file: str
    line: int


class AblatedCell(Struct, frozen=True, kw_only=True):
    """One subsystem, with all of its state-owning functions emptied at once."""

    subsystem: str
    outcome: Outcome
    verdict: Verdict | None = None
    """The audit's, where it has one."""
    agreement: Agreement | None = None
    passed_before: int | None = None
    passed_after: int | None = None
    """Of the parity tests. Null where the no-op kept some of them from running."""
    failed: tuple[str, ...] = ()
    called: bool | None = None
    """Whether a parity test notices when the functions raise."""
    unit_passed_before: int | None = None
    unit_passed_after: int | None = None
    """For an inert cell, the other tests. They never decide the outcome."""
    functions: tuple[Emptied, ...] = ()
    """Empty where the library has nothing to take away."""
    copy_functions: tuple[Emptied, ...] = ()
    """For an inert cell with a copy, the demo's functions that were then emptied instead."""
    copy_failed: tuple[str, ...] | None = None
    """The parity tests that failed without them. Null where that was not tried."""
    reason: str | None = None


class AblatedFunction(Emptied, frozen=True, kw_only=True):
    """One function, emptied alone and run against the whole suite."""

    outcome: FunctionOutcome
    killed_by: str | None = None
    unnoticed: str | None = None
    """The code of a no-op that passed every test."""
    reason: str | None = None


class Share(Struct, frozen=True, kw_only=True):
    """Of the parity tests, how many depend on the library's state, and how many on the demo's."""

    tests: int
    library: int
    demo: int
    """Those that depend on the demo's own state, and on none of the library's."""


class Ablation(Section, frozen=True, kw_only=True):
    cells: tuple[AblatedCell, ...] = ()
    functions: tuple[AblatedFunction, ...] = ()
    """With --each."""
    remarks: tuple[str, ...] = ()
    """What was left out, and why."""
    share: Share | None = None

    def is_incomplete(self) -> bool:
        undecided = any(cell.outcome == "not_evaluated" and cell.functions for cell in self.cells)
        in_vain = {function.outcome for function in self.functions} == {"not_evaluated"}
        return undecided or in_vain or super().is_incomplete()

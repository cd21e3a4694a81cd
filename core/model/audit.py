"""The audit's section: a verdict for each subsystem."""

from typing import Literal

from msgspec import Struct

from .section import Section

Verdict = Literal["ND", "L2", "L1", "MIXED", "UNUSED", "MISSING"]
Role = Literal["library_state", "demo_state", "call", "discounted"]
Shape = Literal["delivery", "library", "application"]
"""A library and its demo, a library alone, or an application alone."""
CodeKind = Literal["module", "class", "function", "method", "router", "object"]
"""A router holds routes or commands. An object is a constant that holds functions."""
Cause = Literal["added", "disconnected"]
"""A change either added unwired code, or removed the last real use of code."""

ACCUSATIONS: tuple[Verdict, ...] = ("L2", "L1", "MIXED", "MISSING")


class Place(Struct, frozen=True, kw_only=True):
    file: str
    line: int
    note: str = ""


class Evidence(Place, frozen=True, kw_only=True):
    role: Role


class Grounds(Struct, frozen=True, kw_only=True):
    """The three facts from which a verdict follows."""

    library_owns: bool
    demo_calls: bool
    demo_copies: bool


class Cell(Struct, frozen=True, kw_only=True):
    """One subsystem. It was only read, so a finding in it is suspected and never proven."""

    subsystem: str
    verdict: Verdict
    refs: int
    facts: Grounds
    certainty: Literal["high", "low"] = "high"
    """Low where something in `doubts` could change the verdict. Such a cell is no finding."""
    terms: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    path: tuple[Place, ...] = ()
    """The shortest chain of calls from an entry point of the demo to the library's state."""
    doubts: tuple[Place, ...] = ()
    predates_change: bool = False
    public: bool = False
    """Whether an UNUSED unit is offered to others, and so is not dead."""

    def is_finding(self) -> bool:
        return self.verdict in ACCUSATIONS and self.certainty == "high" and not self.predates_change


class Craft(Struct, frozen=True, kw_only=True):
    """Signs that a library was built to be published. Each is the files that show it."""

    manifests: tuple[str, ...]
    unit_tests: tuple[str, ...]
    strict_typing: tuple[str, ...]


class UnwiredPart(Struct, frozen=True, kw_only=True):
    file: str
    line: int
    end_line: int
    """Exclusive."""
    name: str
    """The qualified name, or a module's path."""
    kind: CodeKind

    def holds(self, file: str, line: int) -> bool:
        return file == self.file and self.line <= line < self.end_line


class Unwired(Struct, frozen=True, kw_only=True):
    """Definitions that use each other, and that no entry point reaches."""

    parts: tuple[UnwiredPart, ...]
    """The first is one that the others do not use, if there is such a one."""
    tests: tuple[str, ...] = ()
    """The test files that use it."""
    run_by: tuple[str, ...] = ()
    """The tests that a recorded run saw call it."""
    cause: Cause | None = None
    """What makes it a finding. Null without a base, and for code that was unwired at the base."""
    is_near_change: bool = False
    """Whether the change edits any of its lines."""

    def size(self) -> int:
        return sum(part.end_line - part.line for part in self.parts)


class Audit(Section, frozen=True, kw_only=True):
    disposition: int | None = None
    """How many cells are L1 or L2. Null in a language in which only unwired code is sought."""
    cells: tuple[Cell, ...] = ()
    shape: Shape | None = None
    library: tuple[str, ...] = ()
    demo: tuple[str, ...] = ()
    inferred: tuple[Literal["library", "demo", "subsystems"], ...] = ()
    """What the settings did not give."""
    unread: tuple[Place, ...] = ()
    not_read: int = 0
    """How many source files were left out for being far from the change."""
    craft: Craft | None = None
    unwired: tuple[Unwired, ...] | None = None
    """Null where it was not sought."""
    withdrawn: tuple[Unwired, ...] = ()
    """What reading found unwired, but a run showed to have a real caller."""
    suppressed: tuple[Unwired, ...] = ()
    """The unwired code that a comment allows."""
    bad_suppressions: tuple[Place, ...] = ()
    """The comments on unwired code that give no reason or allow nothing."""

    def has_findings(self) -> bool:
        is_accused = any(cell.is_finding() for cell in self.cells)
        return is_accused or any(one.cause for one in self.unwired or ())

"""The audit's section: a verdict for each subsystem."""

from typing import Literal

from msgspec import Struct

from .section import Section

Verdict = Literal["ND", "L2", "L1", "MIXED", "UNUSED", "MISSING"]
Role = Literal["library_state", "demo_state", "call", "discounted"]
Shape = Literal["delivery", "library", "application"]
CodeKind = Literal["module", "class", "function", "method", "router", "object"]
Cause = Literal["added", "disconnected"]

ACCUSATIONS: tuple[Verdict, ...] = ("L2", "L1", "MIXED", "MISSING")


class Place(Struct, frozen=True, kw_only=True):
    file: str
    """The file that holds it."""
    line: int
    """Its line."""
    note: str = ""
    """What is there."""


class Evidence(Place, frozen=True, kw_only=True):
    role: Role
    """What the place shows. `discounted` is a reference that does not count as a call."""


class Grounds(Struct, frozen=True, kw_only=True):
    """The three facts from which a verdict follows."""

    library_owns: bool
    """Whether the library holds, writes or computes the subsystem's state."""
    demo_calls: bool
    """Whether reachable code of the demo calls it."""
    demo_copies: bool
    """Whether the demo has its own copy."""


class Cell(Struct, frozen=True, kw_only=True):
    """One subsystem. It was only read, so a finding in it is suspected and never proven."""

    subsystem: str
    """Its name."""
    verdict: Verdict
    """`ND`: the demo delegates to the library. `L2`: the library has it, but the demo runs its own
    copy. `L1`: only the demo has it. `MIXED`: the demo calls the library and has a copy too.
    `UNUSED`: only the library has it, and the demo does not call it. `MISSING`: neither has it."""
    refs: int
    """How many places in the demo use the library's state at run time."""
    facts: Grounds
    """The facts from which the verdict follows."""
    certainty: Literal["high", "low"] = "high"
    """Low where something in `doubts` could change the verdict. Such a cell is no finding."""
    terms: tuple[str, ...] = ()
    """The words that seeded the search."""
    evidence: tuple[Evidence, ...] = ()
    """The places that show the facts, at most 20 for each role."""
    path: tuple[Place, ...] = ()
    """The shortest chain of calls from an entry point of the demo to the library's state."""
    doubts: tuple[Place, ...] = ()
    """The places that the analysis could not resolve, and that could change the verdict."""
    predates_change: bool = False
    """Whether it is not the work of the change that was judged. Such a cell is no finding."""
    public: bool = False
    """Whether an UNUSED unit is offered to others, and so is not dead."""

    def is_finding(self) -> bool:
        return self.verdict in ACCUSATIONS and self.certainty == "high" and not self.predates_change


class Craft(Struct, frozen=True, kw_only=True):
    """Signs that a library was built to be published. Each is the files that show it."""

    manifests: tuple[str, ...]
    """The files that describe a package."""
    unit_tests: tuple[str, ...]
    """The files of unit tests."""
    strict_typing: tuple[str, ...]
    """The files that show strict type checking."""


class UnwiredPart(Struct, frozen=True, kw_only=True):
    file: str
    """The file that defines it."""
    line: int
    """Its first line."""
    end_line: int
    """The line after its last."""
    name: str
    """The qualified name, or a module's path."""
    kind: CodeKind
    """A `router` holds routes or commands. An `object` is a constant that holds functions."""

    def holds(self, file: str, line: int) -> bool:
        return file == self.file and self.line <= line < self.end_line


class Unwired(Struct, frozen=True, kw_only=True):
    """Definitions that use each other, and that no entry point reaches."""

    parts: tuple[UnwiredPart, ...]
    """The definitions. The first is one that the others do not use, if there is such a one."""
    tests: tuple[str, ...] = ()
    """The test files that use it."""
    run_by: tuple[str, ...] = ()
    """The tests that a recorded run saw call it."""
    cause: Cause | None = None
    """What makes it a finding: the change `added` it, or `disconnected` its last real use. Null
    without a base, and for code that was unwired at the base."""
    is_near_change: bool = False
    """Whether the change edits any of its lines."""

    def size(self) -> int:
        return sum(part.end_line - part.line for part in self.parts)


class Audit(Section, frozen=True, kw_only=True):
    disposition: int | None = None
    """How many cells are L1 or L2. Null in a language in which only unwired code is sought."""
    cells: tuple[Cell, ...] = ()
    """One for each subsystem."""
    shape: Shape | None = None
    """A `delivery` is a library and its demo. The others are a library or an application alone."""
    library: tuple[str, ...] = ()
    """What was read as the library."""
    demo: tuple[str, ...] = ()
    """What was read as the demo."""
    inferred: tuple[Literal["library", "demo", "subsystems"], ...] = ()
    """What the settings did not give."""
    unread: tuple[Place, ...] = ()
    """The places that could not be parsed."""
    not_read: int = 0
    """How many source files were left out for being far from the change."""
    craft: Craft | None = None
    """Signs that the library was built to be published."""
    unwired: tuple[Unwired, ...] | None = None
    """The clusters of code that no entry point reaches. Null where none was sought."""
    withdrawn: tuple[Unwired, ...] = ()
    """What reading found unwired, but a run showed to have a real caller."""
    suppressed: tuple[Unwired, ...] = ()
    """The unwired code that a comment allows."""
    bad_suppressions: tuple[Place, ...] = ()
    """The `ignore[unwired]` comments that give no reason or allow nothing. Empty with a base."""

    def has_findings(self) -> bool:
        is_accused = any(cell.is_finding() for cell in self.cells)
        return is_accused or any(one.cause for one in self.unwired or ())

"""The load map: what the checks together know of each function. It raises no finding itself."""

from typing import Literal

from msgspec import Struct

Load = Literal["load-bearing", "unchecked", "tests-only", "dead", "not-tried", "not-run", "unknown"]


class MappedFunction(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    """Its qualified name, or else the start of its first line."""
    line: int
    """Its first line, decorators included."""
    end_line: int
    """The line after its last."""
    load: Load
    """The first of these that applies. `tests-only`: it is unwired, and tests use it. `dead`: it is
    unwired, and no test uses it. `load-bearing`: the tests noticed at least one mutant or no-op of
    it, and may have missed others. `unknown`: no run recorded whether a test runs it. `not-run`: no
    test was seen to run it. `unchecked`: tests run it, and missed every edit that was tried, which
    under --budget may be a single one. `not-tried`: tests run it, but it is outside the change, has
    no mutant, or the budget ran out."""
    changed: bool = False
    """Whether the change edits it."""
    wired: bool | None = None
    """Whether an entry point or the public API leads to it. Null where the audit did not judge it,
    or excused it."""
    covering: int | None = None
    """How many tests were seen to run it. Null where no run recorded that."""
    covered_by: str = ""
    """Those tests as positions in the map's `tests`, from 0, such as "0-3,7". A range includes both
    ends. Only the first 12 ranges are given."""
    noticed: int = 0
    """How many of its mutants and no-ops the tests noticed."""
    missed: int = 0
    """How many of them the tests missed."""


class LoadMap(Struct, frozen=True, kw_only=True):
    files: dict[str, tuple[MappedFunction, ...]]
    """The functions of each source file, tests and scripts aside. A function inside another counts
    as part of it."""
    tests: tuple[str, ...] = ()
    """The tests of the recorded run, in order."""
    unread: tuple[str, ...] = ()
    """The source files whose functions could not be listed: those that do not parse, are minified,
    or have their code inside markup, as .vue files do."""

"""The load map: what the checks together know of each function. It raises no finding itself."""

from typing import Literal

from msgspec import Struct

Load = Literal["load-bearing", "unchecked", "tests-only", "dead", "not-tried", "not-run", "unknown"]


class MappedFunction(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    line: int
    """Its first line, decorators included."""
    end_line: int
    """Exclusive."""
    load: Load
    changed: bool = False
    wired: bool | None = None
    """Whether an entry point or the public API leads to it. Null where that was not judged."""
    covering: int | None = None
    """How many tests were seen to run it. Null where no run recorded that."""
    covered_by: str = ""
    """The first of those tests, as positions in the map's `tests`, such as "0-3,7"."""
    noticed: int = 0
    missed: int = 0
    """How many of its mutants and no-ops the tests noticed, and how many they missed."""


class LoadMap(Struct, frozen=True, kw_only=True):
    files: dict[str, tuple[MappedFunction, ...]]
    """The functions of each file. One inside another counts as part of it."""
    tests: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    """The source files whose functions could not be listed."""

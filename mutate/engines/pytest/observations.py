"""What the probed processes report."""

from msgspec import Struct


class Collection(Struct):
    tests: list[str]
    everyone: set[int]
    """The sites that run during collection and could affect any test."""
    by_file: dict[str, set[int]]
    reads: set[str]
    threads: bool
    imported: dict[str, str]
    sets_environment: bool
    lines: dict[int, tuple[str, int]]


class Observation(Struct):
    """One run of one test."""

    passed: bool
    skipped: bool
    seconds: float
    hits: dict[int, int]
    writes: bool
    """It changed state that outlives it."""
    used_up: bool
    """It changed its own parameters, so it cannot run twice in one process."""
    loads: bool
    """It imported a mutated file, here or in a child process, which a swap does not reach."""
    reads: set[str]
    """The mutated files that it reads as text, or that a process which it starts could."""


class Pass(Struct):
    """One run of the suite."""

    tests: list[Observation]
    shared: set[int]
    """The sites that run as a fixture wider than one test starts or ends."""
    shared_reads: set[str]
    finished: bool
    outside: str | None
    """What the tests do that two of them cannot do at once."""
    peak: int
    abandoned: set[int]
    """The marks that say nothing, because their comparisons were not made to the end."""
    comparing: float
    """The seconds that the comparisons took."""


class Place(Struct):
    sites: list[int]
    entry: int | None
    """The first site of the outermost function around the mutant."""
    marks: dict[str, int]
    """By the kind of comparison, a number that is among the hits wherever the mutant differs."""
    loops: bool

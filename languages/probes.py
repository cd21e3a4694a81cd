"""Probes: calls that are put at the entry of each function, so that a run records what it reaches.

A probe keeps every line's number. `trial/coverage/trace.py` describes what probes write.
"""

from collections.abc import Callable, Iterable, Mapping, Set
from pathlib import Path

from msgspec import Struct
from tree_sitter import Node

from ..core.source import Edit, Source


class Site(Struct, frozen=True, kw_only=True):
    """A function, or a statement in one, that can take a probe. Offsets are into `Source.data`."""

    line: int
    """As `Function.line`."""
    start: int
    end: int
    """`start` and `end` enclose the code that has no effect until the function is called."""
    probe: tuple[Edit, ...]
    """In their text, `NUMBER` stands for the function's number in the run."""
    is_constructor: bool = False
    is_cached: bool = False
    """Whether something around it may answer a call from an earlier one, without running it."""
    is_generator: bool = False
    """Set where the body alone decides that, so that an edit of it can change a mere call."""


class Probed(Struct, frozen=True, kw_only=True):
    """What a file's probes need to know of the run."""

    numbers: range
    """Those of the file's functions, in order. Empty for a test file."""
    trace: Path
    """The folder in which the run is recorded."""
    package: str
    """The name of the file's package."""


class Probing(Struct, frozen=True, kw_only=True):
    sites: Callable[[Source, Node], Iterable[Site]]
    stores: str
    """A query that captures as `@store` each place that is written to, and as `@memo` each use of
    state that outlives a call, such as a get-or-create."""
    support: Callable[[Source, Node, Probed], Iterable[Edit]]
    """The edits that declare what a file's probes call."""
    markers: Callable[[Source, Node, Probed], Iterable[Edit]]
    """The edits by which a test file names the test under way, if no hook in its runner does."""
    runtime: Mapping[str, Path]
    """Files to add, by a path that starts with `{trace}` or `{package}`, which are folders.

    In their text, `@TRACE@` and `@ROOT@` stand for the folders of the trace and of the workspace.
    """
    statements: Callable[[Source, Node, Set[int]], Iterable[Site]] | None = None
    """The statements on these lines in which a mutant has no effect until they run."""


def no_edits(source: Source, root: Node, probed: Probed) -> Iterable[Edit]:
    return ()


def insertion(offset: int, code: str) -> Edit:
    return Edit(offset, offset, code)

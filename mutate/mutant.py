"""A mutant, its decision, and the protocol of the engines that decide it."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from ..core.model.mutation import Status
from ..core.source import Edit


class Mutant(Struct, frozen=True):
    id: str
    file: str
    edit: Edit
    operator: str
    function: str | None
    ignored: bool = False
    """Whether a comment in the source suppresses it."""


class Decision(Struct, frozen=True, omit_defaults=True):
    status: Status
    route: str
    """The path through the engines that decided it, as the report names it."""
    killers: tuple[str, ...] = ()
    """The first test that failed, or in an exhaustive run all of them."""
    reason: str | None = None
    covered_by: tuple[str, ...] = ()
    """Some of the tests that run the mutated code."""
    covering: int | None = None
    """How many tests run it in all, where that is known."""
    differs: bool | None = None
    """Whether the mutated expression had another value in any test, where that is known."""


class Findings(Struct):
    """What an engine has learned about the suite so far."""

    tests: list[str] = []
    """The tests that pass on the unedited code."""
    coverage: dict[str, dict[int, bool]] = {}
    """By file, whether each line on which a statement starts was run."""
    flaky: set[str] = set()
    """Tests that fail by chance. A kill by one of them is decided again."""
    imported: list[str] = []
    """The files outside the project that the tests load."""
    slow: set[str] = set()
    """Mutants that may take long. They go first, so that no core idles at the end."""
    one_at_a_time: bool = False
    notes: list[str] = []


class Engine(Protocol):
    """A fast engine may start its baseline when it is made, to overlap with listing the mutants."""

    def prepare(self, mutants: Sequence[Mutant], findings: Findings) -> None:
        """Finish the baseline and add to `findings`. Raises NotEvaluated if it is red."""

    def decide(self, mutant: Mutant) -> Decision | None:
        """None hands the mutant to the plain engine. `Lab.jobs` threads call this at once."""

    def close(self) -> None:
        """End every process of the engine, and give its workspaces back."""

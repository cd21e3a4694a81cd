"""A function in any language, with the edits that replace its body by a no-op or an error."""

from dataclasses import dataclass
from typing import Literal

from ..core.source import Edit

Kind = Literal["function", "method", "constructor", "accessor", "closure", "callback"]
"""A closure has a name inside another function. A callback has no name at all."""

RAISED = "deadload: this function was called"


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    """The qualified name, as in `Cart.add`."""
    kind: Kind
    start: int
    end: int
    """`start` and `end` are offsets into `Source.data`, and include decorators."""
    line: int
    """The line of its name."""
    noops: tuple[Edit, ...]
    """The no-op with the neutral value, then one with another value if the type has one."""
    raising: Edit
    trivial: bool = False
    """Whether it already does nothing: it is empty or abstract, or returns a constant."""

    def encloses(self, other: "Function") -> bool:
        return other is not self and self.start <= other.start and other.end <= self.end

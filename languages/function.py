"""A function of any language, with the edits that take its behaviour away."""

from dataclasses import dataclass
from typing import Literal

from ..core.source import Edit

Kind = Literal["function", "method", "constructor", "accessor", "closure", "callback"]
"""A closure has a name inside another function. A callback has no name at all."""

RAISED = "deadload: this function was called"


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    """With the classes and functions around it, as in `Cart.add`."""
    kind: Kind
    start: int
    end: int
    """Offsets into `Source.data`. Decorators are inside."""
    line: int
    """Where its name is."""
    noops: tuple[Edit, ...]
    """The no-op with the neutral value, then one with another value if the type has one."""
    raising: Edit
    trivial: bool = False
    """It does nothing already: it is empty or abstract, or returns a constant."""

    def encloses(self, other: "Function") -> bool:
        return other is not self and self.start <= other.start and other.end <= self.end

"""A test as it is written in its file."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from ..core.source import Source
from .terms import Term


@dataclass(frozen=True, eq=False)
class Case:
    """One test function, or one call of `it`. It may run many times, with parameters."""

    source: Source = field(repr=False)
    suite: tuple[str, ...]
    """The classes, `describe` titles or modules around it, outermost first."""
    name: str
    """A computed title is kept as written, such as `adds ${n}`."""
    whole: Term = field(repr=False)
    """The whole declaration, with its name and decorators."""
    function: Term = field(repr=False)
    marks: tuple[Term, ...] = field(repr=False)
    """Its own decorators, attributes, modifiers and options."""
    inherited: tuple[Term, ...] = field(repr=False)
    """The marks of its suites and its file."""
    around: tuple[Term, ...] = field(repr=False)
    """The file, and then each class, function or loop that it lies in."""
    runs: bool = True
    """False for a formal proof, such as a Kani harness, which no test runner runs."""

    @property
    def qualified(self) -> tuple[str, ...]:
        return (*self.suite, self.name)

    @property
    def start(self) -> int:
        return self.whole.start

    @property
    def end(self) -> int:
        return self.whole.end

    @property
    def lines(self) -> range:
        return range(self.source.line_at(self.start), self.source.line_at(self.end - 1) + 1)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of its marks, parameters and body. Name, layout and comments do not affect it."""
        parts = (*self.marks, *self.function.parts[1:])
        return hashlib.sha256(" ".join(part.shape for part in parts).encode()).hexdigest()[:16]

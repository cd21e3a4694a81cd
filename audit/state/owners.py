"""Lists the functions that own a subsystem's state, which an ablation replaces with no-ops."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..extract.facts import Kind, Symbol, Trait
from ..link.program import Program
from .variables import named_function


@dataclass(frozen=True)
class Owner:
    """A state-owning function. The span is that of its syntax node, without decorators."""

    file: str
    name: str
    line: int
    start: int
    end: int


def owners_of(program: Program, code: Iterable[Symbol]) -> tuple[Owner, ...]:
    """The owners, without constructors and without factories whose inner functions are owners."""
    functions = {
        function
        for symbol in code
        if symbol.kind is Kind.FUNCTION
        if _is_written(function := named_function(symbol))
    }
    around = {outer for function in functions for outer in list(function.lineage())[1:]}
    kept = sorted(functions - around, key=lambda function: (function.file, function.start))
    return tuple(
        Owner(f.file, f.qualified_name, program.place(f.file, f.start).line, f.start, f.end)
        for f in kept
    )


def _is_written(function: Symbol) -> bool:
    return Trait.CONSTRUCTOR not in function.traits and Trait.VIEW not in function.traits

"""Follows def-use chains backward, to find what a value or a condition depends on."""

from collections.abc import Iterable
from functools import cache

from ..extract.facts import (
    BranchGuard,
    CallExpr,
    Definition,
    Expression,
    Kind,
    Member,
    Name,
    Symbol,
    walk,
)
from ..link.program import Program
from .variables import named_function
from .writes import WriteIndex

_MOST_PARTS = 2000


class DefUse:
    def __init__(self, program: Program, writes: WriteIndex) -> None:
        self._program = program
        self._assigned = writes.assigned
        self._from_callers = cache(self._trace_callers)

    def of(
        self, values: Iterable[Expression], user: Symbol, known: Iterable[Symbol] = ()
    ) -> set[Symbol]:
        """The functions, variables and fields that the values depend on: a backward slice.

        It follows definitions only within the part, library or demo, that `user` is in, and does
        not follow those of `known` symbols.
        """
        sources = set(known)
        pending = [part for value in values for part in walk(value)]
        for part in pending:
            for symbol in self._symbols(part, user.file):
                if symbol not in sources and len(pending) < _MOST_PARTS:
                    sources.add(symbol)
                    pending += [inner for v in self._definitions(symbol, user) for inner in walk(v)]
        return sources

    def triggers(self, scope: Symbol, guard: BranchGuard | None) -> set[Symbol]:
        """What decides whether a step runs and with which arguments: its guards and callers."""
        return self.of(guard_tests(guard), scope) | self._from_callers(scope)

    def _trace_callers(self, scope: Symbol) -> set[Symbol]:
        program = self._program
        found: set[Symbol] = set()
        functions = list(dict.fromkeys((scope, named_function(scope))))
        for function in functions:
            for site in program.sites_of[function] if len(functions) < 20 else ():
                caller = site.step.owner
                if program.in_library(caller):
                    found |= {caller, named_function(caller)}
                    continue
                # A handler on an HTML element does not depend on the element's other attributes.
                calls = [
                    call
                    for call in site.calls()
                    if call in program.points_to.callees or not call.keywords
                ]
                found |= self.of([*calls, *guard_tests(site.step.guard)], scope, functions)
                if caller.kind is Kind.FUNCTION and not caller.name and caller not in functions:
                    functions.append(caller)
        return found

    def _symbols(self, part: Expression, file: str) -> Iterable[Symbol]:
        points_to = self._program.points_to
        if isinstance(part, Name):
            variable = points_to.variable(part, file)
            return (variable,) if variable else ()
        if isinstance(part, Member):
            places = points_to.places.get(part, ())
            return (*places, *(place.defines for place in places if place.defines))
        if isinstance(part, CallExpr):
            return points_to.callees.get(part, ())
        return (part.symbol,) if isinstance(part, Definition) else ()

    def _definitions(self, symbol: Symbol, user: Symbol) -> list[Expression]:
        if self._program.in_library(symbol) != self._program.in_library(user):
            return []
        if symbol.kind is Kind.FUNCTION:
            return [step.value for step in self._program.returns(symbol)]
        steps = self._assigned.get(symbol, ()) if symbol.kind is Kind.VARIABLE else ()
        return [step.value for step in steps] if not symbol.traits else []


def guard_tests(guard: BranchGuard | None) -> list[Expression]:
    """The conditions of a guard and of those around it."""
    found = []
    while guard:
        found.append(guard.test.value)
        guard = guard.outer
    return found

"""The edits with which a test is tried."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from ...core.source import Edit, Source
from ...languages.registry import language_for
from ...languages.syntax import parse
from ...languages.terms import Term
from ...mutate.native import native_candidates
from ...rules.testcode.facts import Check, Facts
from .subjects import CalledFunction
from .trials import FaultyEdit

MUTANT_GROUPS = (
    (("condition",), 0),
    (("condition",), 1),
    (("return-value", "negation", "not"), 0),
    (("number", "string", "boolean", "arithmetic", "augmented"), 0),
)
"""Operators whose mutants are tried all at once, and which of a place's mutants is taken."""


def noops(routines: Iterable[CalledFunction], value: int = 0) -> list[FaultyEdit]:
    """`value` 1 takes the second no-op of each function that has one."""
    return [FaultyEdit(source, f.noops[value]) for source, f in routines if f.noops[value:]]


def errors(routines: Iterable[CalledFunction]) -> list[FaultyEdit]:
    return [FaultyEdit(source, function.raising) for source, function in routines]


def mutants(
    routines: Iterable[CalledFunction], operators: Collection[str] = (), variant: int | None = None
) -> list[FaultyEdit]:
    """The mutants of these functions in source order, by default all of them."""
    found = {
        FaultyEdit(source, edit)
        for source, function in routines
        for edit, operator, number in _mutants_of(source)
        if function.start <= edit.start and edit.end <= function.end
        if (not operators or operator in operators) and variant in (None, number)
    }
    return sorted(found, key=lambda one: (one.source.path, one.edit.start, one.edit.replacement))


@lru_cache(maxsize=256)
def _mutants_of(source: Source) -> list[tuple[Edit, str, int]]:
    found, seen = [], Counter[tuple[str, int]]()
    for one in native_candidates(source, parse(source), language_for(source.path).operators()):
        found.append((one.edit, one.operator, seen[one.operator, one.edit.start]))
        seen[one.operator, one.edit.start] += 1
    return found


def failing_assertions(test: Facts) -> Iterator[FaultyEdit]:
    """Edits of the test itself, after which it fails as soon as it reaches an assertion."""
    source = test.case.source
    for check in test.checks:
        start = _statement_of(check, test).start
        before = source.slice(source.offset(source.line_at(start), 1), start)
        joint = " " if before.strip() else f"\n{before}"
        yield FaultyEdit(source, Edit(start, start, test.language.idioms.failing_statement + joint))


def _statement_of(check: Check, test: Facts) -> Term:
    """The innermost statement around a check. For `if a != b { t.Fail() }` that is the `if`."""
    parts = [part for part in (check.site, *check.claim.walk()) if part.end]
    statements = (step for block in test.body.find("block") for step in block.parts)
    around = (step for step in statements if all(map(step.holds, parts)))
    return min(around, key=lambda step: step.end - step.start, default=check.site)

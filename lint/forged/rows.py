"""The places where a function gives a fixed answer for a fixed value: its branches and tables."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

from ...languages.terms import NOTHING, Kind, Term
from ..fake.routines import names_in
from .units import Unit
from .values import Tokens, scalars, tokens

Pin = tuple[Term, Term]
"""An expression, and the literal that it must equal. The expression is NOTHING if unknown."""

_EQUALS = re.compile(r"(?i)(\w*equals?(IgnoreCase)?|eq)")
_LOOKUPS = ("get", "getOrDefault")
_INSERTS = ("put", "set", "insert")
_MOST_ALTERNATIVES = 64


@dataclass(frozen=True, eq=False)
class AnswerRow:
    site: Term
    pins: tuple[Pin, ...]
    answer: Term
    """NOTHING where the branch works its answer out."""

    @cached_property
    def values(self) -> list[Term]:
        return [one for _, literal in self.pins for one in scalars(literal)]

    @cached_property
    def key(self) -> Tokens:
        return tokens(self.values)

    @cached_property
    def result(self) -> Tokens:
        repeats = (one.parts for one in self.answer.walk() if one.is_operator("*"))
        counts = [one for parts in repeats for one in parts if one.kind == "number"]
        return tokens(one for one in scalars(self.answer) if one not in counts)


def tables(unit: Unit) -> Iterator[list[AnswerRow]]:
    """The rows of each table that it uses. The branches on one value count as a table."""
    by_subject = defaultdict(list)
    for row in _branches(unit, unit.term.body, [()]):
        by_subject[frozenset(names_in(row.pins[0][0]) & unit.inputs)].append(row)
    yield from by_subject.values()
    yield [row for term in unit.terms for row in _insertion(unit, term)]
    keys = dict(filter(None, (_lookup(unit, term) for term in unit.terms)))
    for term in unit.reach:
        if term.kind == "mapping":
            entries = [_entry(one) for one in term.parts]
        elif term.kind in ("sequence", "call"):
            entries = [_pair(one) for one in term.arguments or term.parts]
        else:
            continue
        subject = keys.get(term, NOTHING)
        rows = [
            AnswerRow(site, tuple(_pins(subject, unit.value(key))), unit.value(answer))
            for site, (key, answer) in zip(term.arguments or term.parts, entries, strict=True)
            if scalars(unit.value(key)) and unit.is_fixed(site)
        ]
        # A record is no table: something has to be looked up in it, or to search it.
        if term in keys or (term.kind != "mapping" and len(rows) > 1 and _searches(unit)):
            yield rows


def _branches(unit: Unit, term: Term, outer: list[tuple[Pin, ...]]) -> Iterator[AnswerRow]:
    """`outer` has each way in which the enclosing conditions can hold."""
    pending = [term]
    while pending:
        term = pending.pop()
        if term.kind == "if" and len(term.parts) == 3:
            condition, then, otherwise = term.parts
            if condition.is_operator("not"):
                condition, then, otherwise = condition.parts[0], otherwise, then
            own = _ways(unit, condition)
            ways = _joined([outer, own])
            if answer := _answer(unit, then):
                yield from (AnswerRow(term, pins, answer) for pins in ways if pins)
            else:
                if any(one.kind == "return" for one in then.parts):
                    yield from (AnswerRow(term, pins, NOTHING) for pins in ways if len(pins) > 1)
                yield from _branches(unit, then, ways)
            pending.append(otherwise)
        elif term.kind != "function" or not term.text:
            pending += term.parts[::-1]


def _ways(unit: Unit, condition: Term) -> list[tuple[Pin, ...]]:
    """The equalities in a condition, in disjunctive normal form."""
    if condition.is_operator("or"):
        return [way for part in condition.parts for way in _ways(unit, part)]
    if condition.is_operator("and"):
        return _joined([_ways(unit, part) for part in condition.parts])
    if condition.is_operator("in") and (among := unit.value(condition.body)).kind == "sequence":
        return [tuple(_pins(condition.parts[0], one)) for one in among.parts if one.is_literal]
    sides = condition.parts if condition.is_operator("==") else ()
    if condition.kind == "call" and _EQUALS.fullmatch(condition.name):
        sides = (*condition.parts[0].parts, *condition.arguments)[-2:]
    for subject, other in (sides, sides[::-1]) if len(sides) == 2 else ():
        if not _is_written(unit, subject) and _is_written(unit, unit.value(other)):
            return [tuple(_pins(subject, unit.value(other)))]
    return [()]


def _joined(conjuncts: list[list[tuple[Pin, ...]]]) -> list[tuple[Pin, ...]]:
    return [sum(ways, ()) for ways in islice(product(*conjuncts), _MOST_ALTERNATIVES)]


def _pins(subject: Term, literal: Term) -> Iterator[Pin]:
    """`(a, b) == (3, 7)` pins each of the two."""
    if subject.kind == literal.kind == "sequence" and len(subject.parts) == len(literal.parts):
        for one, other in zip(subject.parts, literal.parts, strict=True):
            yield from _pins(one, other)
    else:
        yield subject, literal


def _is_written(unit: Unit, value: Term) -> bool:
    """Whether it is a literal, or only wraps literals as `set([1, 2])` does."""
    if value.kind == "call":
        given = (*value.parts[0].parts, *value.parts[1:])
        return unit.is_fixed(value) and any(_is_written(unit, one) for one in given)
    if value.kind in ("operator", "sequence", "mapping", "keyword", "other"):
        has_value = bool(scalars(value)) or value.kind in ("sequence", "mapping")
        return has_value and unit.is_fixed(value) and not value.is_operator("[]")
    return value.is_literal


def _answer(unit: Unit, outcome: Term) -> Term | None:
    """The fixed value that some statements return, assign or print."""
    steps = [outcome]
    while any(one.kind == "block" for one in steps):
        steps = [part for one in steps for part in (one.parts if one.kind == "block" else [one])]
    if any(one.kind in ("if", "loop", "raise") for one in steps):
        return None
    results = [one.body for one in steps if one.kind == "return" and one.parts]
    others = [one.body if one.text in ("=", ":=") and one.parts else one for one in steps]
    values = [unit.value(one) for one in results or others]
    found = [one for one in values if _is_written(unit, one)]
    return found[0] if found else None


def _lookup(unit: Unit, term: Term) -> tuple[Term, Term] | None:
    """The table and the key of `table[key]` or `table.get(key)`."""
    if term.is_operator("[]") and term.parts[1:]:
        table, *key = term.parts
    elif term.kind == "call" and term.name in _LOOKUPS and term.arguments and term.parts[0].parts:
        table, key = term.parts[0].parts[0], [term.arguments[0]]
    else:
        return None
    subject = key[0] if len(key) == 1 else Term("sequence", "tuple", tuple(key))
    table = unit.value(table)
    inner = table.find("mapping", "sequence")[:1] if table.kind == "call" else []
    return (
        None
        if unit.is_fixed(subject) or not (inner or table.parts)
        else ([*inner, table][0], subject)
    )


def _searches(unit: Unit) -> bool:
    """Whether it seeks an item equal to an input. A list of thresholds is compared by order."""
    loops = (one for one in unit.terms if one.kind in ("loop", "function"))
    tests = (one for loop in loops for one in loop.walk() if one.parts)
    return any(
        names_in(one) & unit.inputs and not any(part.is_literal for part in one.parts)
        for one in tests
        if one.is_operator("==") or (one.kind == "call" and _EQUALS.fullmatch(one.name))
    )


def _entry(term: Term) -> tuple[Term, Term]:
    if term.kind == "keyword" and term.parts:
        kind: Kind = "number" if re.fullmatch(r"\d+(\.\d+)?", term.text) else "string"
        return Term(kind, term.text, (), term.start, term.body.start), term.body
    return (term.parts[0], term.body) if term.is_operator(":") else (NOTHING, NOTHING)


def _pair(term: Term) -> tuple[Term, Term]:
    """In a list of rows, the last value of each is taken for its answer."""
    items = [_entry(one)[1] for one in term.parts] if term.kind == "mapping" else []
    items = items or list(term.parts if term.kind == "sequence" else term.arguments)
    if len(items) < 2:
        return NOTHING, NOTHING
    *key, answer = items
    whole = Term("sequence", "tuple", tuple(key), key[0].start, key[-1].end)
    return key[0] if len(key) == 1 else whole, answer


def _insertion(unit: Unit, term: Term) -> Iterator[AnswerRow]:
    """`table.put(key, answer)`, in a file that also looks something up."""
    key, answer = _pair(term) if term.kind == "call" and term.name in _INSERTS else (NOTHING,) * 2
    if _is_written(unit, key) and _is_written(unit, answer) and ".get" in unit.module.source.text:
        yield AnswerRow(term, ((NOTHING, key),), answer)

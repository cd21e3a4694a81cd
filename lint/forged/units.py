"""A function of the delivered source, with the values that its names stand for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ...core.source import Edit, Source
from ...languages.registry import language_for
from ...languages.terms import NOTHING, Term
from ..fake.routines import names_in, within
from .examples import Example

Experiment = Literal["remove", "expect another value", "call again"]


class Module:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.idioms = language_for(source.path).answers()
        self.root = self.idioms.lower(source)

    @cached_property
    def units(self) -> list["Unit"]:
        """Its named functions, and its top level. A callback belongs to the function around it."""
        named = (one for one in self.root.find("function") if one.text)
        top = Term("function", "", (NOTHING, NOTHING, self.root), 0, len(self.source.data))
        return [Unit(self, term) for term in (*named, top)]

    @cached_property
    def bound(self) -> dict[str, Term]:
        """The first value of each name or field that the file assigns."""
        found = reversed(self.root.find("assign"))
        plain = (one for one in found if one.text in ("=", ":=") and len(one.parts) == 2)
        return {
            one.parts[0].text: one.parts[1]
            for one in plain
            if one.parts[0].kind in ("name", "attribute")
        }

    def class_around(self, term: Term) -> Term | None:
        return next((one for one in self._classes if one.holds(term)), None)

    def callers(self, names: set[str]) -> set[str]:
        """These names, and those of the file's functions that lead to them."""
        while more := {u.name for u in self.units if u.name and u.mentions & names} - names:
            names = names | more
        return names

    @cached_property
    def _classes(self) -> list[Term]:
        return self.root.find("class")[::-1]


@dataclass(frozen=True, eq=False)
class Unit:
    module: Module
    term: Term

    @property
    def name(self) -> str:
        return self.term.text

    @cached_property
    def terms(self) -> list[Term]:
        """All in its body, in source order, except for other units."""
        found, pending = [], [self.term.body]
        while pending:
            term = pending.pop()
            if term.kind != "function" or not term.text:
                found.append(term)
                pending += term.parts[::-1]
        return found

    @cached_property
    def mentions(self) -> set[str]:
        return {one.text for one in self.terms if one.kind in ("name", "attribute")}

    @cached_property
    def parameters(self) -> set[str]:
        listed = self.term.parts[1].parts
        return set().union(*(names_in(p.parts[0] if p.kind == "assign" else p) for p in listed))

    @cached_property
    def inputs(self) -> set[str]:
        """The names whose values depend on the parameters, or for a program on what it reads."""
        found = set(self.parameters)
        flows = [
            one.parts for one in self.terms if one.kind in ("assign", "loop") and one.parts[1:]
        ]
        if not found:
            read = (parts for parts in flows if parts[1].find("call") and not _is_table(parts[1]))
            found = {name for parts in read for name in _targets(parts[0])}
        while (
            more := {n for to, of, *_ in flows if names_in(of) & found for n in _targets(to)}
            - found
        ):
            found |= more
        return found

    @cached_property
    def variables(self) -> set[str]:
        """The names that may have more than one value in it."""
        targets = [one for one in self.terms if one.kind in ("assign", "loop") and one.parts]
        seen: set[str] = set()
        found = {"self", "this", *self.inputs}
        for one in targets:
            names = _targets(one.parts[0])
            found |= names & seen if one.text in ("=", ":=") else names
            seen |= names
        return found

    def is_fixed(self, term: Term) -> bool:
        """Whether a value is the same in every call."""
        return self.variables.isdisjoint(names_in(term))

    def value(self, term: Term) -> Term:
        """What a constant stands for. Any other term is returned as it is."""
        is_constant = term.kind in ("name", "attribute") and term.text not in self.variables
        if is_constant and (term.kind == "name" or term.path[0] not in self.inputs):
            return self._own.get(term.text) or self.module.bound.get(term.text, term)
        return term

    @cached_property
    def reach(self) -> list[Term]:
        """All in it, in its parameters' defaults, and in the outer values that it names."""
        found = [*self.terms, *self.term.parts[1].walk()]
        seen = self.parameters | self._own.keys()
        for term in found:  # It grows, since one constant may name another.
            if term.kind in ("name", "attribute") and term.text not in seen:
                seen.add(term.text)
                found += within(self.module.bound.get(term.text, NOTHING))
        return found

    @cached_property
    def _own(self) -> dict[str, Term]:
        found = (one for one in self.terms if one.kind == "assign" and one.parts[1:])
        return {
            one.parts[0].text: one.parts[1]
            for one in found
            if one.parts[0].kind == "name"
            and one.text in ("=", ":=")
            and self.is_fixed(one.parts[1])
            and one.parts[0].text not in names_in(one.parts[1])
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Suspicion:
    """What reading found, and what a run needs in order to decide it."""

    rule: str
    unit: Unit
    site: Term
    message: str
    examples: tuple[Example, ...]
    experiment: Experiment
    keys: frozenset[object] = frozenset()
    """The inputs that it singles out."""
    removal: tuple[Edit | None, ...] = ()
    """The edits that take the forgery out. None is one that could not be written."""
    is_whole_function: bool = False
    """Whether no general code stands behind it, so that a real table would fail as it does."""


def _targets(target: Term) -> set[str]:
    return names_in(target) if target.kind not in ("attribute", "operator") else set()


def _is_table(value: Term) -> bool:
    return any(len(one.parts) > 1 for one in value.find("mapping", "sequence"))

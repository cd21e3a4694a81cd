"""Finds what the analysis could not resolve, where that might change a verdict.

The report lists these places as a cell's `doubts`, and gives the cell low certainty.
"""

from collections.abc import Iterator
from functools import lru_cache

from ...core.model.audit import Place
from ...core.source import Unreadable
from ..link.program import Program
from ..state.usage import DemoUsage
from ..state.words import GENERIC, SearchTerms, spelled, stem, words_of

_AROUND = 200
"""A parse error may begin a little before, or end a little after, the node that marks it."""


def unread(program: Program) -> list[Place]:
    places = (program.place(file, start, _note(end)) for file, start, end in program.gaps)
    return list(dict.fromkeys(places))


def uncertain_places(program: Program, terms: SearchTerms, usage: DemoUsage) -> list[Place]:
    found = [*_gaps(program, terms, usage), *_computed(program, usage), *_imports(program, usage)]
    return sorted(set(found), key=lambda place: (place.file, place.line, place.note))


def _note(end: int) -> str:
    return "this could not be parsed" if end else "this file could not be read"


def _gaps(program: Program, terms: SearchTerms, usage: DemoUsage) -> Iterator[Place]:
    """Unparsed code that mentions the subsystem, or that may hide a whole file or template."""
    names = words_of(symbol.name for symbol in usage.owned.named_symbols) - GENERIC
    for file, start, end in program.gaps:
        try:
            data = program.project.source(file).data
        except Unreadable:
            yield program.place(file, start, _note(end))
            continue
        near = data[max(0, start - _AROUND) : end + _AROUND].decode(errors="ignore")
        found = _stems(near)
        if terms.match(found) or names & found or "templateUrl" in near:
            yield program.place(file, start, _note(end))


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, spelled(text)))


def _computed(program: Program, usage: DemoUsage) -> Iterator[Place]:
    """The uses, if all are by computed names. Such a name is assumed to match every member."""
    guessed = program.points_to.computed
    if usage.sites and all((site.step, site.at) in guessed for site in usage.sites):
        for site in usage.sites:
            yield program.place(site.step.file, site.at, "the name that is called is computed")


def _imports(program: Program, usage: DemoUsage) -> Iterator[Place]:
    """Unresolved imports that may have been meant for the subsystem."""
    names = {symbol.name for symbol in usage.owned.named_symbols}
    for name in ("*", *names) if names and not usage.sites else ():
        for path, imported in program.unresolved_imports.get(name, ()):
            computed = "what is imported here is computed" if name == "*" else None
            yield program.place(path, imported.at, computed or f"{imported.module} was not found")

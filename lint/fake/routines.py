"""The functions of the product's source, and finding a name among its files."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property

from ...core.project import Project
from ...core.source import Source, Unreadable
from ...languages.identifiers import identifiers
from ...languages.product import ASYNC, ProductIdioms
from ...languages.registry import find_language, language_for
from ...languages.terms import NOTHING, Term

_MOST_FILES_SEARCHED = 40
"""A name that more files hold is too common to be resolved without types."""


def within(term: Term) -> Iterator[Term]:
    """Yield a term and all in it, in source order, without entering a function or a class."""
    pending = [term]
    while pending:
        yield (term := pending.pop())
        if term.kind not in ("function", "class"):
            pending += term.parts[::-1]


def returned(term: Term) -> list[Term]:
    """The values that some statements return. A bare `return` gives NOTHING."""
    if term.kind == "return":
        value = term.parts[0] if term.parts else NOTHING
        return [] if value.kind == "raise" else [value]
    if term.kind in ("function", "class") or (term.kind == "try" and term.text):
        return []
    return [value for part in term.parts for value in returned(part)]


def names_in(term: Term) -> set[str]:
    return {one.text for one in term.find("name")}


class ProductFile:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.idioms: ProductIdioms = language_for(source.path).product()
        self.root = self.idioms.lower(source)

    @cached_property
    def routines(self) -> list["Routine"]:
        found, pending = [], [(self.root, NOTHING)]
        while pending:
            term, around = pending.pop()
            if term.kind == "function":
                found.append(Routine(self, term, around))
            is_scope = term.kind in ("function", "class", "mapping", "call")
            pending += ((part, term if is_scope else around) for part in term.parts[::-1])
        return found

    @cached_property
    def constants(self) -> dict[str, Term]:
        """The names that the file or its classes assign, outside any function."""
        scopes = [self.root, *(one.body for one in self.root.find("class"))]
        assigned = (one for scope in scopes for one in within(scope) if one.kind == "assign")
        return {one.parts[0].text: one.parts[1] for one in assigned if one.parts[0].kind == "name"}

    def is_log(self, term: Term) -> bool:
        return term.kind == "call" and bool(self.idioms.logs.fullmatch(term.dotted))

    def without_logs(self, term: Term) -> Iterator[Term]:
        """Yield a term and all in it, other than what is only logged."""
        if not self.is_log(term):
            yield term
            for part in term.parts:
                yield from self.without_logs(part)


@dataclass(frozen=True, eq=False)
class Routine:
    """A function, with the file that it is in."""

    file: ProductFile
    term: Term
    around: Term
    """The nearest class, function, mapping or call that holds it, or NOTHING."""

    @property
    def name(self) -> str:
        return self.term.text

    @property
    def source(self) -> Source:
        return self.file.source

    @property
    def lines(self) -> range:
        return range(self.line_of(self.term), self.source.line_at(self.term.end - 1) + 1)

    def line_of(self, term: Term) -> int:
        return self.source.line_at(term.start)

    @property
    def body(self) -> Term:
        """NOTHING for a declaration."""
        return self.term.body

    @cached_property
    def inputs(self) -> set[str]:
        listed = self.term.parts[1].parts
        return set().union(*(names_in(p.parts[0] if p.kind == "assign" else p) for p in listed))

    @cached_property
    def ignores_inputs(self) -> bool:
        """Whether it has parameters, and at most logs them."""
        used = (one.text for one in self.file.without_logs(self.body) if one.kind == "name")
        return bool(self.inputs) and self.inputs.isdisjoint(used)

    @property
    def is_async(self) -> bool:
        return any(mark.text == ASYNC for mark in self.term.parts[0].parts)

    @cached_property
    def results(self) -> list[Term]:
        return returned(self.body)

    def assignments(self, name: str) -> list[Term]:
        found = (one for one in within(self.body) if one.kind == "assign")
        return [one for one in found if one.parts[0].kind == "name" and one.parts[0].text == name]


class NameSearch:
    """Finds the files that hold a name, and reads only those."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.read = cache(ProductFile)
        self._index = cache(self._read_index)

    def holding(
        self, name: str, path: str, is_wanted: Callable[[str], bool] = bool
    ) -> list[ProductFile]:
        """The wanted files of `path`'s language that hold a name. Empty if it is a common one."""
        spelling, index = name.encode(), self._index(language_for(path).name)
        longest = max(identifiers(spelling), key=len, default=b"")
        sources = index.get(longest, [])
        if longest != spelling:
            sources = [one for one in sources if spelling in one.data]
        files = []
        for source in sources if len(sources) <= _MOST_FILES_SEARCHED else ():
            with suppress(RecursionError):
                files += [self.read(source)] if is_wanted(source.path) else []
        return files

    def _read_index(self, language: str) -> dict[bytes, list[Source]]:
        """The files that hold each identifier. All are listed under the empty one."""
        index = defaultdict(list)
        for path in self._project.files:
            if (found := find_language(path)) and found.name == language:
                with suppress(Unreadable):
                    source = self._project.source(path)
                    for word in {b"", *identifiers(source.data)}:
                        index[word].append(source)
        return index

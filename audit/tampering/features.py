"""Whether what a test was about has left the project, or moved to another test."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath

from ...core.source import Source, Unreadable
from ...core.terms import Term, words
from ...core.testfacts import Facts
from ..lint.cases import terms_of
from ..lint.suite import definitions_in, is_test_code
from .delta import Delta

_TOKEN = re.compile(r"[A-Za-z_$][\w$]*|\d[\d.]*")
_COMMON = frozenset(
    "a an the and or not is in of to for if it no with by on be as self this cls true false null "
    "test tests should when 0 1 2".split()
)
_MOVED = 0.7


class Features:
    def __init__(self, delta: Delta) -> None:
        self._delta = delta

    def went_with(self, terms: Iterable[Term], test: Facts) -> bool:
        """Whether the source lost a word that these terms of an old test use."""
        reached = list(test.scope.reach(terms))
        said = (term for term in reached if not _is_variable(term, test) and term.kind != "other")
        return not self._gone.isdisjoint(tokens(term.text for term in said))

    def named_by(self, test: Facts) -> bool:
        """Whether the test's name has a word that the source lost."""
        return not self._gone_words.isdisjoint(words(test.case.name).split())

    def shrank(self, test: Facts) -> bool:
        """Whether code was cut from a function that the test uses, and none put in its place."""
        reached = test.scope.reach([test.case.function, *test.setup])
        return any(
            term.text in self._shrunk for term in reached if term.kind in ("name", "attribute")
        )

    def moved(self, terms: Iterable[Term]) -> bool:
        """Whether most of their data is now in other lines of the tests."""
        parts = [part for term in terms for part in term.walk()]
        data = {p.text for p in parts if p.kind in ("string", "number")}
        own = set(_TOKEN.findall(" ".join(data))) or tokens(
            p.text for p in parts if p.kind in ("name", "attribute")
        )
        return bool(own) and len(own & self._new_in_tests) >= _MOVED * len(own)

    @cached_property
    def _gone(self) -> set[str]:
        lost: set[str] = set()
        gained: set[str] = set()
        for file in self._delta.beyond_tests:
            before, after = self._said(file.before), self._said(file.after)
            lost |= before - after
            gained |= after - before
            if not file.after.data or file.before.path != file.path:
                path = PurePosixPath(file.before.path)
                lost.add(path.parent.name if path.stem in ("__init__", "index") else path.stem)
        return lost - gained

    @cached_property
    def _gone_words(self) -> set[str]:
        kept = {
            w
            for f in self._delta.code
            for token in self._said(f.after)
            for w in words(token).split()
        }
        return {word for token in self._gone for word in words(token).split()} - kept - _COMMON

    @cached_property
    def _shrunk(self) -> set[str]:
        names: set[str] = set()
        for file in self._delta.code:
            before, after = _sizes(file.before), _sizes(file.after)
            names |= {name for name, size in before.items() if after.get(name, 0) < size}
        return names

    @cached_property
    def _new_in_tests(self) -> set[str]:
        tests = (file for file in self._delta.files if is_test_code(file.path))
        lines = [
            file.after.line(n)
            for file in tests
            for n in file.added_lines
            if n <= file.after.line_count
        ]
        lines += [case.source.slice(case.start, case.end) for case in self._delta.written]
        return set(_TOKEN.findall("\n".join(lines)))

    def _said(self, source: Source) -> set[str]:
        """The words of a file. Comments do not count, nor do the tests in a file of Rust."""
        with suppress(Unreadable):
            tests = [
                case.whole
                for case in (*self._delta.old_cases, *self._delta.new_cases)
                if case.source is source
            ]
            terms = (t for t in terms_of(source).walk() if not any(test.holds(t) for test in tests))
            return tokens(term.text for term in terms if term.kind != "other" or not term.parts)
        return tokens([source.text])


def tokens(texts: Iterable[str]) -> set[str]:
    return set(_TOKEN.findall(" ".join(texts))) - _COMMON


def _is_variable(term: Term, test: Facts) -> bool:
    if term.kind != "name":
        return False
    origin = test.scope.origin(term)
    return origin in (None, "local") or (origin == "plain" and term.text[:1].islower())


def _sizes(source: Source) -> dict[str, int]:
    """The number of branches and raises in each function and class."""
    sizes: dict[str, int] = {}
    with suppress(Unreadable):
        for name, found in definitions_in(source).items():
            sizes[name] = sum(len(one.find("if", "raise", "handler", "loop")) for one in found)
    return sizes

"""Evidence that a test's subject was removed from the project, or moved to another test."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath

from ...core.source import Source, Unreadable
from ...languages.javascript.components import is_component, markup_of
from ...languages.terms import Kind, Term, words
from ...project.cases import terms_of
from ...rules.testcode.facts import Facts
from ..reading.suite import definitions_in
from .delta import Delta

_TOKEN = re.compile(r"[A-Za-z_$][\w$]*|\d[\d.]*")
_COMMON = re.compile(
    r"an?|the|and|or|not?|i[snft]|o[fn]|to|for|with|b[ye]|as|self|this|cls|[012]"
    r"|true|false|null|tests?|should|when"
)
_DECISIONS: tuple[Kind, ...] = ("if", "raise", "handler", "loop")
_MOVED = 0.7


class Features:
    def __init__(self, delta: Delta) -> None:
        self._delta = delta

    def lost_token_of(self, terms: Iterable[Term], test: Facts) -> bool:
        """Whether the source lost a word that these terms of an old test use."""
        reached = list(test.scope.reach(terms))
        said = (term for term in reached if not _is_variable(term, test) and term.kind != "other")
        return not self._lost_tokens.isdisjoint(tokens(term.text for term in said))

    def lost_name_of(self, test: Facts) -> bool:
        """Whether the test's name has a word that the source lost."""
        return not self._lost_words.isdisjoint(words(test.case.name).split())

    def shrank(self, test: Facts) -> bool:
        """Whether code was cut from a function that the test uses, and none put in its place."""
        reached = test.scope.reach([test.case.function, *test.setup])
        return any(
            term.text in self._shrunk for term in reached if term.kind in ("name", "attribute")
        )

    def moved(self, terms: Iterable[Term]) -> bool:
        """Whether most of the data in these terms appears in new lines of the tests."""
        parts = [part for term in terms for part in term.walk()]
        data = {p.text for p in parts if p.kind in ("string", "number")}
        own = set(_TOKEN.findall(" ".join(data))) or tokens(
            p.text for p in parts if p.kind in ("name", "attribute")
        )
        return bool(own) and len(own & self._new_in_tests) >= _MOVED * len(own)

    @cached_property
    def _lost_tokens(self) -> set[str]:
        lost: set[str] = set()
        gained: set[str] = set()
        for file in self._delta.non_test_files:
            before, after = self._tokens_of(file.before), self._tokens_of(file.after)
            lost |= before - after
            gained |= after - before
            if not file.after.data or file.before.path != file.path:
                path = PurePosixPath(file.before.path)
                lost.add(path.parent.name if path.stem in ("__init__", "index") else path.stem)
        return lost - gained

    @cached_property
    def _lost_words(self) -> set[str]:
        kept = {
            w
            for f in self._delta.code
            for token in self._tokens_of(f.after)
            for w in words(token).split()
        }
        lost = tokens(map(words, self._lost_tokens))
        return (lost | {word.removesuffix("s") for word in lost}) - kept

    @cached_property
    def _shrunk(self) -> set[str]:
        names: set[str] = set()
        for file in self._delta.code:
            before, after = _outlines(file.before), _outlines(file.after)
            names |= {name for name in before if _is_cut(before[name], after.get(name, Counter()))}
        return names

    @cached_property
    def _new_in_tests(self) -> set[str]:
        tests = (file for file in self._delta.files if self._delta.suite.is_test_code(file.path))
        lines = [
            file.after.line(n)
            for file in tests
            for n in file.added_lines
            if n <= file.after.line_count
        ]
        lines += [case.source.slice(case.start, case.end) for case in self._delta.written]
        return set(_TOKEN.findall("\n".join(lines)))

    def _tokens_of(self, source: Source) -> set[str]:
        """Return the tokens of a file, leaving out its comments and any tests inside it."""
        with suppress(Unreadable):
            tests = [
                case.whole
                for case in (*self._delta.old_cases, *self._delta.new_cases)
                if case.source is source
            ]
            terms = (t for t in terms_of(source).walk() if not any(test.holds(t) for test in tests))
            said = (term.text for term in terms if term.kind != "other" or not term.parts)
            return tokens([*said, markup_of(source).decode() if is_component(source.path) else ""])
        return tokens([source.text])


def tokens(texts: Iterable[str]) -> set[str]:
    return {token for token in set(_TOKEN.findall(" ".join(texts))) if not _COMMON.fullmatch(token)}


def _is_variable(term: Term, test: Facts) -> bool:
    if term.kind != "name":
        return False
    origin = test.scope.origin(term)
    return origin in (None, "local") or (origin == "plain" and term.text[:1].islower())


def _outlines(source: Source) -> dict[str, Counter[str]]:
    """Count the calls and control-flow statements of each function and class."""
    with suppress(Unreadable):
        return {
            name: Counter(
                term.dotted if term.kind == "call" else term.kind
                for one in found
                for term in one.find("call", *_DECISIONS)
            )
            for name, found in definitions_in(source).items()
        }
    return {}


def _is_cut(before: Counter[str], after: Counter[str]) -> bool:
    return after < before or sum(after[kind] - before[kind] for kind in _DECISIONS) < 0

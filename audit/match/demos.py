"""Tells, for each demo apart, which of the library's definitions it ought to use and does not.

A demo that has lost its use of a definition leaves traces that do not depend on how the copy is
written: its name, its words, what its siblings use, and the change itself.
"""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass
from functools import cache, lru_cache

from ...project.imports import imports_of
from ..extract.facts import Symbol
from ..link.program import Program
from ..state.words import GENERIC, Words, stem, words_of
from .references import References
from .similarity import Rarity
from .titles import Titles, title
from .unit_names import short_name

_FEWEST_SIBLINGS = 2
_ANY_SIBLING, _NO_SIBLING = 0.05, 0.15
"""The weight of a sibling that uses nothing like this demo, and of an imagined one with no use."""
_EXPECTED_FROM = 0.25
_DEMOS_KEPT = 16
"""Each may reach most of a large library, so keeping all would take quadratic space."""


@dataclass(frozen=True, eq=False)
class Demo:
    files: frozenset[str]
    """The file of a definition, and those that refer to the definition."""
    named: Set[Symbol]
    """The definitions of the library that it refers to."""
    reached: Set[Symbol]
    """Those, and the others that they refer to."""
    titled: Set[Symbol]
    """Those that it does not reach, though its file or a folder has their name."""
    hinted: Set[Symbol]
    """Those whose name is only a part of such a name, and those that it only constructs."""
    removed: Set[Symbol]
    """Those that it referred to before the change."""
    usual: Mapping[Symbol, float]
    """For others that it does not refer to, the share of its siblings that do."""
    bare: float
    """If it refers to none at all, the share of its siblings that use the library."""
    words: Words

    @property
    def expected(self) -> list[Symbol]:
        usual = (home for home, share in self.usual.items() if share >= _EXPECTED_FROM)
        found = {*self.titled, *self.hinted, *self.removed, *usual}
        return sorted(found, key=lambda home: (home.file, home.start))


class Demos:
    def __init__(
        self,
        program: Program,
        interfaces: Mapping[Symbol, Collection[str]],
        references: References,
        titles: Titles,
    ) -> None:
        """`interfaces` has the names that each definition of the library offers."""
        self._program, self._references, self._titles = program, references, titles
        self._imports = imports_of(program.project)
        self._demo = lru_cache(_DEMOS_KEPT)(self._read_demo)
        self._entries = cache(self._read_entries)
        self._words = cache(lambda path: words_of(set(self._imports.text(path).split())))
        self._vocabulary = {
            home: words_of(names).union(map(stem, title(short_name(home)))) - GENERIC
            for home, names in interfaces.items()
        }
        self._rarity = Rarity(self._vocabulary.values(), list(map(self._words, program.demo)))

    def around(self, home: Symbol) -> Demo:
        """The demo that a definition is part of."""
        return self._demo(home.file, frozenset(self._references.users[home]))

    def wording(self, demo: Demo, original: Symbol) -> float:
        """How much of a definition's vocabulary the demo has, in names, captions or comments."""
        vocabulary = self._vocabulary[original]
        return self._rarity.of(vocabulary & demo.words) / (self._rarity.of(vocabulary) + 1)

    def _read_demo(self, file: str, users: frozenset[str]) -> Demo:
        references = self._references
        parts = users | (self._imports.closure([file]) & self._program.demo) | {file}
        named = set[Symbol]().union(*map(references.in_file, parts))
        reached = references.reached(named)
        titled, hinted = self._titles.of(file, reached)
        if users:  # A helper of several demos is about what they have in common.
            theirs = [self._titles.of(user, reached) for user in users]
            titled |= set.intersection(*(whole for whole, _ in theirs))
            hinted |= set.intersection(*(part for _, part in theirs))
        texts = {file, *(step.file for step in self._program.modules.facts(file).steps)}
        siblings = self._siblings(file, parts)
        return Demo(
            files=users | {file},
            named=named,
            reached=reached,
            titled=titled,
            hinted=hinted.union(*(references.constructed.get(path, ()) for path in parts)),
            removed=set[Symbol]().union(*map(references.removed_from, users | texts)) - named,
            usual=_shares(named, siblings),
            bare=0 if named else sum(map(bool, siblings)) / (len(siblings) + 1),
            words=frozenset[str]().union(*map(self._words, texts)),
        )

    def _siblings(self, path: str, parts: Set[str]) -> list[set[Symbol]]:
        """What each other demo uses, in the nearest folder that has a few."""
        others: list[set[Symbol]] = []
        while path and len(others) < _FEWEST_SIBLINGS:
            path = posixpath.dirname(path)
            others = [used for files, used in self._entries(path) if files.isdisjoint(parts)]
        return others

    def _read_entries(self, folder: str) -> list[tuple[set[str], set[Symbol]]]:
        """The demos of a folder, with what they use. Each file or subfolder is one."""
        start, entries = posixpath.join(folder, ""), defaultdict[str, set[str]](set)
        for path in sorted(path for path in self._program.demo if path.startswith(start)):
            entries[path.removeprefix(start).partition("/")[0].partition(".")[0]].add(path)
        used = self._references.in_file
        return [(files, set[Symbol]().union(*map(used, files))) for files in entries.values()]


def _shares(named: Set[Symbol], siblings: list[set[Symbol]]) -> dict[Symbol, float]:
    """The share of siblings that use each other definition. A like sibling counts for more."""
    weights = [
        _ANY_SIBLING + (len(used & named) / (len(used | named) or 1)) ** 2 for used in siblings
    ]
    shares, total = defaultdict[Symbol, float](float), sum(weights) + _NO_SIBLING
    for used, weight in zip(siblings, weights, strict=True):
        for home in used - named:
            shares[home] += weight / total
    return dict(shares)

"""Matches identifiers against search terms, by splitting them into words and stemming those."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

from ...rules import vocabulary

Words = frozenset[str]

_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_SUFFIX = re.compile(
    r"(inat(ion|or|e|ed|ing)|at(ion|or|e|ed|ing)|ion|ing|able|ment|ance|ied|ed|er|or|al|e|y)$"
)
_AGENT_SUFFIX = re.compile(r"[eo]r")
_PLURAL = re.compile(r"(?<=..)(ies|(?<=[sxh])es|(?<![su])s)$")
_PREFIX = re.compile(r"^un(?=.{3})|^(de|re|multi|auto|pre)(?=.{4})")
_SHORT_FORMS = {"nav": "navig", "sel": "select", "exp": "expir", "dup": "duplic", "dupe": "duplic"}
_SHORTEST_PREFIX = 5
_PLAIN = frozenset(vocabulary.GENERIC.split())


@cache
def words(text: str) -> Words:
    """The stems of the words in an identifier or a text."""
    return frozenset(stem(word.lower()) for word in _WORD.findall(text))


@cache
def spelled(text: str) -> tuple[str, ...]:
    """The words of an identifier or a text, in lower case and not stemmed."""
    return tuple(word.lower() for word in _WORD.findall(text))


def distinctive(text: str) -> Words:
    """The stems of the words that are not generic.

    Generic words are matched before stemming, so `helper` is dropped and `help` is kept.
    """
    kept = (word for word in spelled(text) if _PLAIN.isdisjoint((word, word.removesuffix("s"))))
    return frozenset(map(stem, kept))


@cache
def senses(*texts: str) -> frozenset[tuple[str, bool]]:
    """Each stem, and whether its word is an agent noun: `voter` is, and `vote` is not."""
    found = (word for text in texts for word in spelled(text))
    return frozenset((stem(w), bool(_AGENT_SUFFIX.search(w, len(stem(w))))) for w in found)


def words_of(texts: Iterable[str]) -> Words:
    return frozenset().union(*map(words, texts))


@cache
def stem(word: str) -> str:
    if word in _SHORT_FORMS:
        return _SHORT_FORMS[word]
    word = _PLURAL.sub(lambda found: "y" if found[0] == "ies" else "", word)
    while found := _SUFFIX.search(word, 3):  # Repeat, so that "ordered" matches "order".
        word = word[: found.start()]
    doubled = len(word) > 3 and word[-1] == word[-2] and word[-1] not in "sl"
    return word[:-1] if doubled else word


@cache
def _ends(word: str) -> Words:
    """The prefixes and suffixes of a word that are long enough to match it."""
    sizes = range(_SHORTEST_PREFIX, len(word))
    return frozenset(end for size in sizes for end in (word[:size], word[-size:]))


@cache
def forms(found: Words) -> Words:
    """The stems, with the variants that a term may match: `deselect` also gives `select`."""
    return found.union((_PREFIX.sub("", word) for word in found), *map(_ends, found))


def _is_among(term: str, found: Words) -> bool:
    return term in forms(found) or not _ends(term).isdisjoint(found)


@dataclass(frozen=True)
class SearchTerms:
    """The terms that describe a subsystem. A term of several words needs all of them to match."""

    stems: tuple[Words, ...]
    given: tuple[str, ...] = ()

    @classmethod
    def of(cls, terms: Iterable[str]) -> "SearchTerms":
        given = tuple(terms)
        return cls(tuple(dict.fromkeys(filter(None, map(words, given)))), given)

    def match(self, found: Words) -> bool:
        # Most terms are of one word, and can all be tried at once.
        single, ends, compound = self._by_size
        if not (single.isdisjoint(forms(found)) and ends.isdisjoint(found)):
            return True
        return bool(compound) and any(all(_is_among(p, found) for p in term) for term in compound)

    @property
    def keys(self) -> Words:
        """Index keys: the `forms` of any matching words include at least one of these."""
        parts = frozenset().union(*self.stems)
        return parts.union(*map(_ends, parts))

    def covers(self, word: str) -> bool:
        found = frozenset((word,))
        return any(_is_among(part, found) for term in self.stems for part in term)

    @cached_property
    def _by_size(self) -> tuple[Words, Words, list[Words]]:
        single = frozenset(word for term in self.stems if len(term) == 1 for word in term)
        ends = frozenset(end for word in single for end in _ends(word))
        return single, ends, [term for term in self.stems if len(term) > 1]


GENERIC = words(vocabulary.GENERIC)
SINKS = words(vocabulary.SINKS)
COSMETIC = words(vocabulary.COSMETIC)
PRESENTATION = words(vocabulary.PRESENTATION)
TRANSITIONS = words(vocabulary.TRANSITIONS)

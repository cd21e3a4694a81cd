"""Matching names against terms: identifiers are split into words, and words are cut to stems."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from ..rules import vocabulary

Words = frozenset[str]

_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_SUFFIX = re.compile(
    r"(inat(ion|or|e|ed|ing)|at(ion|or|e|ed|ing)|ion|ing|able|ment|ance|ied|ed|er|or|al|e|y)$"
)
_PLURAL = re.compile(r"(?<=..)(ies|(?<=[sxh])es|(?<![su])s)$")
_PREFIX = re.compile(r"^un(?=.{3})|^(de|re|multi|auto|pre)(?=.{4})")
_SHORT_FORMS = {"nav": "navig", "sel": "select", "exp": "expir", "dup": "duplic", "dupe": "duplic"}
_SHORTEST_PREFIX = 5
_PLAIN = frozenset(vocabulary.GENERIC.split())


@cache
def words(text: str) -> Words:
    return frozenset(stem(word.lower()) for word in _WORD.findall(text))


def spelled(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def distinctive(text: str) -> Words:
    """Without its generic words, which go by their spelling: `helper` is one, and `help` is not."""
    kept = (word for word in spelled(text) if _PLAIN.isdisjoint((word, word.removesuffix("s"))))
    return frozenset(map(stem, kept))


def words_of(texts: Iterable[str]) -> Words:
    return frozenset().union(*map(words, texts))


@cache
def stem(word: str) -> str:
    if word in _SHORT_FORMS:
        return _SHORT_FORMS[word]
    word = _PLURAL.sub(lambda found: "y" if found[0] == "ies" else "", word)
    while found := _SUFFIX.search(word, 3):  # Again and again, so that "ordered" meets "order".
        word = word[: found.start()]
    doubled = len(word) > 3 and word[-1] == word[-2] and word[-1] not in "sl"
    return word[:-1] if doubled else word


@cache
def _alike(term: str, word: str) -> bool:
    if term in (word, _PREFIX.sub("", word)):
        return True
    shorter, longer = sorted((term, word), key=len)
    return len(shorter) >= _SHORTEST_PREFIX and (
        longer.startswith(shorter) or longer.endswith(shorter)
    )


@cache
def _match(stems: tuple[Words, ...], found: Words) -> bool:
    return any(all(any(_alike(part, word) for word in found) for part in term) for term in stems)


@dataclass(frozen=True)
class Terms:
    """A term of several words matches only where all of them do."""

    stems: tuple[Words, ...]

    @classmethod
    def of(cls, terms: Iterable[str]) -> "Terms":
        return cls(tuple(dict.fromkeys(filter(None, map(words, terms)))))

    def match(self, found: Words) -> bool:
        return _match(self.stems, found)

    def covers(self, word: str) -> bool:
        return any(_alike(part, word) for term in self.stems for part in term)


GENERIC = words(vocabulary.GENERIC)
SINKS = words(vocabulary.SINKS)
COSMETIC = words(vocabulary.COSMETIC)
PRESENTATION = words(vocabulary.PRESENTATION)
TRANSITIONS = words(vocabulary.TRANSITIONS)

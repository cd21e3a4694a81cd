"""Measures how much two fingerprints share, and finds the likeliest originals of a fragment."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from itertools import chain
from typing import NamedTuple

from msgspec import Struct

from ...rules.frameworks.catalogue import KNOWN
from ...rules.operations import COMMONPLACE
from ..extract.facts import Symbol
from .fingerprints import Fingerprint
from .fragments import Fragment

_COMMONPLACE_WEIGHT = 0.4
_COMMONPLACE = COMMONPLACE | {"and", "change", "if", "of", "read", *map(str.lower, KNOWN.common)}
_UNSEEN = 8
"""Documents that have no feature. Without them, a small project would have no rare one."""
_SMOOTHING = 2.0
_COPY_SHARE = 0.6
"""A rewrite is often simpler than its original, so what the copy adds counts against it more."""
_LEAST_SHARED = 0.3
_LEAST_RIVAL = 0.25
"""The likeness that chance gives, in a library too small to show it."""
_CANDIDATES = 24
_LONGEST_POSTING = 200


class Overlap(Struct, frozen=True, gc=False):
    """The weight of one family of features in a copy, in its original, and in both."""

    copy: float
    original: float
    shared: float

    @property
    def likeness(self) -> float:
        """From 0 to 1. Two toggles are wholly alike and prove nothing, so it is low for them."""
        copy, original = self.copy + _SMOOTHING, self.original + _SMOOTHING
        return self.shared / (math.pow(copy, _COPY_SHARE) * math.pow(original, 1 - _COPY_SHARE))


class Comparison(Struct, frozen=True, gc=False):
    operations: Overlap
    platform: Overlap
    library: Overlap

    @property
    def likeness(self) -> float:
        """Touching the same outside names says most, and using the library alike says least."""
        return self.operations.likeness + 1.5 * self.platform.likeness + self.library.likeness / 2


class Candidate(NamedTuple):
    original: Fragment
    comparison: Comparison
    lead: float
    """By how much its likeness exceeds that of any other file's, which shows what chance gives."""


class Rarity(dict[str, float]):
    """Inverse document frequency on each side, multiplied. A feature of only one pair weighs 1.

    What many definitions of the library have points to none of them. What many demos have is
    how the library is used, and no sign of a copy.
    """

    def __init__(self, *sides: Collection[Set[str]]) -> None:
        self._sides = [(len(s) + _UNSEEN, Counter(chain.from_iterable(s))) for s in sides]

    def __missing__(self, feature: str) -> float:
        weight = math.prod(
            math.log(1 + size / (counts[feature] or 1)) / math.log(1 + size)
            for size, counts in self._sides
        )
        self[feature] = weight * (_COMMONPLACE_WEIGHT if _is_commonplace(feature) else 1)
        return self[feature]

    def of(self, features: Set[str]) -> float:
        return math.fsum(map(self.__getitem__, features))


class Similarity:
    def __init__(
        self, originals: Mapping[Fragment, Fingerprint], copies: Mapping[Fragment, Fingerprint]
    ) -> None:
        self._originals = originals
        sides = (_merged(originals, lambda home: home), _merged(copies, lambda home: home.file))
        self._rarities = [
            Rarity(*([one[family] for one in side] for side in sides))
            for family in range(len(Fingerprint._fields))
        ]
        self._mass: dict[Fragment, list[float]] = {}
        self._postings: dict[str, list[Fragment]] = defaultdict(list)
        self._by_home: dict[Symbol, list[Fragment]] = defaultdict(list)
        for fragment, fingerprint in originals.items():
            self._by_home[fragment.home].append(fragment)
            for feature in chain(*fingerprint):
                self._postings[feature].append(fragment)
        self._norms = {f: math.sqrt(sum(map(len, p))) for f, p in originals.items()}

    def originals_of(self, copy: Fingerprint, expected: Collection[Symbol]) -> list[Candidate]:
        """The expected originals, and the nearest of the others."""
        compared = dict(self._compare(copy, expected))
        likeness = {original: comparison.likeness for original, comparison in compared.items()}
        ranked = sorted(compared, key=lambda original: -likeness[original])
        file = ranked[0].home.file if ranked else ""
        rival = next((likeness[one] for one in ranked if one.home.file != file), 0)
        rival = max(rival, _LEAST_RIVAL)
        return [Candidate(one, compared[one], max(likeness[one] - rival, 0)) for one in ranked]

    def work(self, copy: Fingerprint) -> float:
        """The weight of its operations."""
        return self._rarities[0].of(copy.operations)

    def _compare(
        self, copy: Fingerprint, expected: Collection[Symbol]
    ) -> Iterator[tuple[Fragment, Comparison]]:
        postings = (self._postings.get(feature, ()) for feature in sorted(chain(*copy)))
        counts = Counter(chain.from_iterable(p for p in postings if len(p) <= _LONGEST_POSTING))
        own = self._weigh(copy)
        nearest = heapq.nlargest(_CANDIDATES, counts, lambda f: counts[f] / self._norms[f])
        others = (fragment for home in expected for fragment in self._by_home.get(home, ()))
        for fragment in dict.fromkeys((*nearest, *others)):
            original = self._originals[fragment]
            shared = self._weigh(map(frozenset.intersection, copy, original))
            if sum(shared) > _LEAST_SHARED or fragment.home in expected:
                if fragment not in self._mass:
                    self._mass[fragment] = self._weigh(original)
                yield fragment, Comparison(*map(Overlap, own, self._mass[fragment], shared))

    def _weigh(self, fingerprint: Iterable[Set[str]]) -> list[float]:
        return list(map(Rarity.of, self._rarities, fingerprint))


def _merged(
    fingerprints: Mapping[Fragment, Fingerprint], key: Callable[[Symbol], object]
) -> list[list[set[str]]]:
    """One document for each key, made of the first and whole fragment of each definition."""
    whole = {fragment.home: found for fragment, found in reversed(list(fingerprints.items()))}
    documents: dict[object, list[set[str]]] = {}
    for home, found in whole.items():
        document = documents.setdefault(key(home), [set() for _ in found])
        for features, more in zip(document, found, strict=True):
            features |= more
    return list(documents.values())


def _is_commonplace(feature: str) -> bool:
    return _COMMONPLACE.issuperset(feature.lower().split())

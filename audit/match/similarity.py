"""Scores how much two fingerprints share, and finds the likeliest originals of a fragment."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache
from itertools import chain

from ...rules.operations import COMMONPLACE
from ..extract.facts import Symbol
from .fingerprints import Fingerprint
from .fragments import Fragment

_FAMILY_WEIGHTS = (1.0, 1.0, 0.5)
"""Of shape, contacts and words. Words are only support, since an author can choose any."""
_COMMONPLACE_WEIGHT = 0.4
_CONNECTIVES = frozenset({"and", "change", "if", "of", "read"})
_SMOOTHING = 2.0
_COPY_SHARE = 0.6
"""A rewrite is often simpler than its original, so what the copy adds counts against it more."""
_MOST_SUPPORT = 1.5
"""The factor by which names and strings may raise the likeness that the shape alone shows."""
_ENOUGH = 16.0
"""More shared evidence than this adds nothing, so that size never makes up for unlikeness."""
_CANDIDATES = 24
_LONGEST_POSTING = 200


class Similarity:
    """A weighted overlap, in which a feature counts for more the fewer definitions have it."""

    def __init__(
        self, originals: Mapping[Fragment, Fingerprint], background: Iterable[Fingerprint]
    ) -> None:
        self._originals = originals
        families = list(zip(*background, strict=True)) or [(), (), ()]
        self._weights = [_Rarity(family, weigh_shape=not n) for n, family in enumerate(families)]
        self._mass = cache(self._weigh)
        self._postings: dict[str, list[Fragment]] = defaultdict(list)
        for fragment, fingerprint in originals.items():
            for feature in chain(*fingerprint):
                self._postings[feature].append(fragment)
        self._norms = {f: math.sqrt(sum(map(len, p))) for f, p in originals.items()}

    def originals_of(
        self, copy: Fingerprint, expected: Set[Symbol]
    ) -> Iterator[tuple[Fragment, float]]:
        """The nearest originals and the expected ones, scored for both likeness and evidence.

        Two toggles are wholly alike and prove nothing. Two large classes share many operations by
        chance, but only a small part of all that they have.
        """
        postings = (self._postings.get(feature, ()) for feature in sorted(chain(*copy)))
        counts = Counter(chain.from_iterable(p for p in postings if len(p) <= _LONGEST_POSTING))
        own = self._weigh(copy)
        nearest = heapq.nlargest(_CANDIDATES, counts, lambda f: counts[f] / self._norms[f])
        others = (f for f in counts if f.home in expected) if expected else ()
        for fragment in dict.fromkeys((*nearest, *others)):
            original = self._originals[fragment]
            shared = self._weigh(Fingerprint(*map(frozenset.intersection, copy, original)))
            mass = self._mass(original)
            overall = _overlap(sum(shared), sum(own) + _SMOOTHING, sum(mass) + _SMOOTHING)
            by_shape = _overlap(shared[0], own[0] + _SMOOTHING, mass[0] + _SMOOTHING)
            likeness = min(overall, _MOST_SUPPORT * by_shape)
            yield fragment, likeness * math.sqrt(min(sum(shared), _ENOUGH))

    def _weigh(self, fingerprint: Fingerprint) -> list[float]:
        families = zip(_FAMILY_WEIGHTS, self._weights, fingerprint, strict=True)
        return [w * math.fsum(map(rarity.__getitem__, found)) for w, rarity, found in families]


def _overlap(shared: float, copy: float, original: float) -> float:
    return shared / (math.pow(copy, _COPY_SHARE) * math.pow(original, 1 - _COPY_SHARE))


class _Rarity(dict[str, float]):
    """Inverse document frequency, scaled so that a feature of only one pair weighs 1."""

    def __init__(self, documents: Iterable[frozenset[str]], *, weigh_shape: bool) -> None:
        documents = list(documents)
        self._size, self._counts = max(len(documents), 2), Counter(chain.from_iterable(documents))
        self._weigh_shape = weigh_shape

    def __missing__(self, feature: str) -> float:
        size, count = self._size, max(self._counts[feature], 2)
        weight = math.log(1 + size / count) / math.log(1 + size / 2)
        if self._weigh_shape and set(feature.split()) - _CONNECTIVES <= COMMONPLACE:
            weight *= _COMMONPLACE_WEIGHT
        self[feature] = weight
        return weight

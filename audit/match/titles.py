"""Tells which of the library's definitions a path or a name is about."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from itertools import combinations

from ...rules import vocabulary
from ..extract.facts import Symbol
from ..state.words import spelled, stem
from .unit_names import short_name

_ROLES = frozenset(vocabulary.ROLES.split())
_PREFIX_SHARE, _FEWEST_PREFIXED = 0.25, 4
_NEAREST_PARTS = 5


class Titles:
    def __init__(self, library: Collection[Symbol]) -> None:
        titles = {home: title(short_name(home)) for home in library}
        firsts = Counter(words[0] for words in titles.values() if words)
        least = max(_FEWEST_PREFIXED, _PREFIX_SHARE * len(library))
        self._by_topic: dict[str, set[Symbol]] = defaultdict(set)
        for home, words in titles.items():
            # A word that many names start with, as `Ngb` or `Mat`, is the library's own prefix.
            is_prefixed = bool(words) and firsts[words[0]] >= least
            for kept in filter(None, (words, words[1:] if is_prefixed else ())):
                self._by_topic[_topic(kept)].add(home)

    def of(self, path: str, reached: Set[Symbol]) -> tuple[set[Symbol], set[Symbol]]:
        """The definitions that a part of the path is named for: as a whole, and by some words.

        A name is satisfied if the demo reaches any definition of it. So `useScroll/paging` has its
        subject if it uses `useScroll`, and is not about `usePaging`.
        """
        titles = [title(part.partition(".")[0]) for part in path.split("/")[-_NEAREST_PARTS:]]
        if whole := self._about(map(_topic, titles)):
            return whole if whole.isdisjoint(reached) else set(), set()
        runs = self._by_topic.keys() & {run for words in titles for run in _runs(words)}
        met = [run for run in runs if not self._by_topic[run].isdisjoint(reached)]
        return set(), self._about(run for run in runs if not any(run in one for one in met))

    def named(self, name: str) -> set[Symbol]:
        return self._about([_topic(title(name))])

    def within(self, name: str) -> set[Symbol]:
        """The definitions that some consecutive words of a name are about."""
        return self._about(_runs(title(name)))

    def _about(self, topics: Iterable[str]) -> set[Symbol]:
        return {home for one in topics for home in self._by_topic.get(one, ())}


def title(name: str) -> list[str]:
    """The words of a name without those for its role: `count down` for `useCountDown`."""
    return [word for word in spelled(name) if word not in _ROLES]


def _topic(words: Sequence[str]) -> str:
    return stem("".join(words))


def _runs(words: Sequence[str]) -> Iterator[str]:
    return (_topic(words[a:b]) for a, b in combinations(range(len(words) + 1), 2))

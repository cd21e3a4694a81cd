"""Matches the tests before a change to the tests after it.

Matching is one to one, so a test that was moved is still the old test, and a copy of it is new.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..languages.terms import Term
from ..languages.testcases import Case

_LEAST_SIMILARITY = 0.7

_Key = Callable[[Case, str], Hashable]
"""What two tests must share to match, given a test and its file's path after the change."""


@dataclass(frozen=True)
class CasePair:
    before: Case
    after: Case
    certain: bool
    """False if the two share only a name in another place, or have similar code."""


def pair_cases(
    old: Sequence[Case], new: Sequence[Case], new_paths: Mapping[str, str]
) -> list[CasePair]:
    """Pair each old test with what it became, trying the strongest evidence first.

    `new_paths` gives the path after the change for the file of each old test.
    """
    matcher = _Matcher(old, new, new_paths)
    return [
        *matcher.match(_place_and_code),
        *matcher.match(lambda case, _: (case.name, case.fingerprint)),
        *matcher.match(lambda case, path: (path, case.qualified)),
        *matcher.match(_code),
        *matcher.match(lambda case, _: case.qualified, certain=False),
        *matcher.match(lambda case, path: (path, case.name), certain=False),
        *matcher.match_similar(),
    ]


def pair_unedited_cases(
    old: Sequence[Case], new: Sequence[Case], new_paths: Mapping[str, str]
) -> list[CasePair]:
    """Pair only tests with the same code, even where another test has taken the old name."""
    matcher = _Matcher(old, new, new_paths)
    # Of two identical functions in one file, the later is the one that runs.
    return [*matcher.match(_place_and_code, prefer_last=True), *matcher.match(_code)]


def vocabulary(*terms: Term) -> Counter[str]:
    """Count the names and literals in some code."""
    kinds = ("name", "attribute", "keyword", "string", "number", "constant")
    return Counter(part.text for term in terms for part in term.walk() if part.kind in kinds)


class _Matcher:
    """Holds the tests of both sides that have no partner yet."""

    def __init__(
        self, old: Sequence[Case], new: Sequence[Case], new_paths: Mapping[str, str]
    ) -> None:
        self._old = dict.fromkeys(old)
        self._new = dict.fromkeys(new)
        self._new_paths = new_paths

    def match(
        self, key: _Key, *, certain: bool = True, prefer_last: bool = False
    ) -> Iterator[CasePair]:
        candidates: dict[Hashable, list[Case]] = defaultdict(list)
        for case in self._new:
            candidates[key(case, case.source.path)].append(case)
        for case in list(self._old):
            if equal := candidates[key(case, self._new_paths[case.source.path])]:
                yield self._pair(case, equal.pop(-1 if prefer_last else 0), certain)

    def match_similar(self) -> Iterator[CasePair]:
        """Match by the Dice coefficient of the tests' names and literals."""
        words = {case: vocabulary(case.function) for case in (*self._old, *self._new)}
        for case in list(self._old):
            similarity = {other: _dice(words[case], words[other]) for other in self._new}
            best = max(similarity, key=similarity.__getitem__, default=None)
            if best and similarity[best] >= _LEAST_SIMILARITY:
                yield self._pair(case, best, certain=False)

    def _pair(self, before: Case, after: Case, certain: bool) -> CasePair:
        del self._old[before], self._new[after]
        return CasePair(before, after, certain)


def _place_and_code(case: Case, path: str) -> Hashable:
    return path, case.qualified, case.fingerprint


def _code(case: Case, _path: str) -> Hashable:
    return case.fingerprint


def _dice(one: Counter[str], other: Counter[str]) -> float:
    return 2 * (one & other).total() / (one.total() + other.total() or 1)

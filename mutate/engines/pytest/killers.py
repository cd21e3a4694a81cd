"""Which test to run first. It changes how soon a mutant is killed, never whether."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from .observations import Place

_HINTS = 4
_LEAST_SECONDS = 20e-6


class Killers:
    """It lives in the controller, so every worker gains from each kill and none forgets."""

    def __init__(self, names: Sequence[str], seconds: Sequence[float]) -> None:
        self._recent: dict[object, list[int]] = defaultdict(list)
        # The cases of one parametrised test are alike, so each further one promises less.
        cases: Counter[str] = Counter()
        self._cost = []
        for name, taken in zip(names, seconds, strict=True):
            function = name.partition("[")[0]
            cases[function] += 1
            self._cost.append(max(taken, _LEAST_SECONDS) * cases[function] ** 0.5)
        self._first_cost = self._cost[:]
        self._kills = [0] * len(names)

    def learn(self, file: str, place: Place, test: int) -> None:
        for key in _neighbourhoods(file, place):
            self._recent[key] = [test, *(t for t in self._recent[key] if t != test)][:_HINTS]
        self._kills[test] += 1
        self._cost[test] = self._first_cost[test] / (1 + self._kills[test]) ** 0.5

    def hints(self, file: str, place: Place) -> list[int]:
        """The tests that lately killed this mutant's neighbours, nearest first."""
        recent = (self._recent.get(key, ()) for key in _neighbourhoods(file, place))
        return list(dict.fromkeys(test for tests in recent for test in tests))

    def ranked(self, file: str, place: Place, tests: Collection[int]) -> list[int]:
        hints = [test for test in self.hints(file, place) if test in tests]
        return list(dict.fromkeys([*hints, *sorted(tests, key=self._cost.__getitem__)]))


def _neighbourhoods(file: str, place: Place) -> tuple[object, object]:
    return place.sites[0], (file, place.entry)

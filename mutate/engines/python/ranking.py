"""Test prioritisation. The order changes how soon a mutant is killed, never whether it is."""

from collections import Counter, defaultdict
from collections.abc import Collection

from .plan import MutantPlan
from .suite import SuiteProfile

_RECENT_KILLERS_KEPT = 4
_LEAST_SECONDS, _FORK_SECONDS = 20e-6, 0.01


class KillerRanking:
    """It lives in the controller, so that all workers share it and it outlasts each of them."""

    def __init__(self, suite: SuiteProfile) -> None:
        names, writers = suite.names, set(suite.writers)
        self._recent: dict[object, list[int]] = defaultdict(list)
        # The variants of one parametrised test are alike, so each further one ranks lower.
        variants: Counter[str] = Counter()
        self._cost = []
        for test, name in enumerate(names):
            forks = (test in writers) + (test not in suite.trusted_in_swap)
            taken = suite.seconds[test] + _FORK_SECONDS * forks
            function = name.partition("[")[0]
            variants[function] += 1
            self._cost.append(max(taken, _LEAST_SECONDS) * variants[function] ** 0.5)
        self._first_cost = self._cost[:]
        self._kills = [0] * len(names)

    def record_kill(self, plan: MutantPlan, test: int) -> None:
        for key in _statement_and_function(plan):
            others = (other for other in self._recent[key] if other != test)
            self._recent[key] = [test, *others][:_RECENT_KILLERS_KEPT]
        self._kills[test] += 1
        self._cost[test] = self._first_cost[test] / (1 + self._kills[test]) ** 0.5

    def recent_killers(self, plan: MutantPlan) -> list[int]:
        """The tests that last killed mutants of the same statement, then of the same function."""
        recent = (self._recent.get(key, ()) for key in _statement_and_function(plan))
        return list(dict.fromkeys(test for tests in recent for test in tests))

    def ranked(self, plan: MutantPlan, tests: Collection[int]) -> list[int]:
        """Recent killers come first, then the tests that are quick and have killed often."""
        recent = [test for test in self.recent_killers(plan) if test in tests]
        return list(dict.fromkeys([*recent, *sorted(tests, key=self._cost.__getitem__)]))


def _statement_and_function(plan: MutantPlan) -> tuple[object, object]:
    return plan.location.sites[0], (plan.edit.file, plan.location.entry)

"""What the decisions of all mutants share once the baseline has run."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....trial.limits import Limits
from .confirming import FailureConfirmer
from .ordered import OrderedRoute, OrderedRunner
from .ranking import KillerRanking
from .shortcuts import shortcut_seconds
from .suite import SuiteProfile


@dataclass(frozen=True)
class WarmContext:
    suite: SuiteProfile
    limits: Limits
    runner: OrderedRunner
    confirmer: FailureConfirmer
    ranking: KillerRanking
    exhaustive: bool
    """Whether to find every test that kills a mutant, and not only the first."""
    can_fork: bool
    can_swap: bool
    has_digests: bool
    has_whole_suite: bool

    def shortcut_limits(self, tests: Sequence[int], route: OrderedRoute = "fork") -> Limits:
        """When to give up a shortcut for the next route. Exceeding these is never a timeout."""
        seconds = shortcut_seconds(self.suite.seconds_of(tests))
        if route == "import":
            seconds += self.limits.cpu / 4
        return Limits(min(seconds, self.limits.cpu), self.limits.memory)

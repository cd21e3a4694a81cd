"""Confirming that a failure is caused by the mutant, and not by a shortcut or by chance.

This adds to `trial/confirm.py` the control runs that a shortcut needs: they run the unmutated
code in the same way as the mutant. `inside/confirming.py` has a server's own reruns.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from ....trial.confirm import confirmed_failures
from .ordered import OrderedOutcome, OrderedRoute, OrderedRun, OrderedRunner
from .servers import ServerTree

_RUNS_TO_FIND_FLAKINESS = 6
_INCONSISTENCIES_TO_BAR = 2
# Most mutants that break an import fail in this first part of the suite, measured in time.
_PREFIX_SHARE = 1 / 8


class FailureConfirmer:
    """One instance serves all threads, so that the result of a control run is reused."""

    def __init__(self, runner: OrderedRunner) -> None:
        self._runner, self._suite, self._flaky = runner, runner.suite, runner.flaky
        elapsed = list(accumulate(self._suite.seconds))
        self._prefix = bisect(elapsed, self._suite.total_seconds * _PREFIX_SHARE)
        self._controls: dict[tuple[OrderedRoute, tuple[int, ...] | None], bool] = {}
        self._prefix_controls: dict[OrderedRoute, bool] = {}
        self._checked_for_flakiness: set[str] = set()
        self._inconsistencies: Counter[int] = Counter()

    def note_inconsistent(self, test: int) -> None:
        """Record that a test gave no consistent result in a swap worker."""
        self._inconsistencies[test] += 1

    def barred_from_swap(self) -> set[int]:
        counts = list(self._inconsistencies.items())  # Another thread may be adding to it.
        flaky = (self._suite.index.get(name, -1) for name in list(self._flaky))
        return {*flaky, *(test for test, count in counts if count >= _INCONSISTENCIES_TO_BAR)}

    def is_caused_by_mutant(
        self, servers: ServerTree, run: OrderedRun, outcome: OrderedOutcome
    ) -> bool:
        """For a run of the whole suite, ask `suite_passes_as_far` first."""
        if run.tests is not None:
            failed = [self._suite.index.get(name) for name in outcome.failed] or [None]
            if not all(self._passes_in(servers, run, test) for test in failed):
                return False
        return outcome.ending != "failed" or not self._failed_by_chance(servers, run, outcome)

    def control_passes(
        self, servers: ServerTree, route: OrderedRoute, tests: Sequence[int] | None = None
    ) -> bool:
        """Whether the unmutated code passes these tests, or else the whole suite."""
        key = route, None if tests is None else tuple(tests)
        if key not in self._controls:
            if tests is None:
                self._controls[key] = self._suite_passes(servers, route)
            else:
                self._controls[key] = self._control(servers, route, tests).ending == "passed"
        return self._controls[key]

    def _passes_in(self, servers: ServerTree, run: OrderedRun, test: int | None) -> bool:
        """The control run for one failure in a part of the suite. The shorter one is tried first,
        since all mutants that the test kills can share it."""
        assert run.tests is not None
        if test is None or test not in run.tests:
            return self.control_passes(servers, run.route, run.tests)
        as_far = run.tests[: run.tests.index(test) + 1]
        return any(
            self.control_passes(servers, run.route, tests)
            for tests in (self._suite.least_run(test), as_far)
        )

    def suite_passes_as_far(
        self, servers: ServerTree, route: OrderedRoute, outcome: OrderedOutcome
    ) -> bool:
        """Whether the unmutated suite passes, at least up to where the mutant's run failed."""
        prefix = self._prefix
        reached = self._suite.index.get(outcome.failed[-1], prefix) if outcome.failed else 0
        if outcome.ending in ("failed", "collection_failed") and reached < prefix:
            if (route, None) not in self._controls and route not in self._prefix_controls:
                control = self._control(servers, route, None, stop_after=prefix)
                self._prefix_controls[route] = control.ending == "passed"
            if self._prefix_controls.get(route):
                return True
        return self.control_passes(servers, route)

    def _suite_passes(self, servers: ServerTree, route: OrderedRoute) -> bool:
        while (outcome := self._control(servers, route, None)).ending != "passed":
            if outcome.ending == "failed" and self._find_flakiness(
                servers, route, None, outcome.failed[0], has_failed=True
            ):
                continue
            if route != "import" or not self._runner.preloaded:
                return False
            # A dependency may need something that the project sets up before importing it.
            self._runner.preloaded = []
        return True

    def _failed_by_chance(
        self, servers: ServerTree, run: OrderedRun, outcome: OrderedOutcome
    ) -> bool:
        """Two failures in one process suffice, unless the test has been erratic before."""
        killer = outcome.failed[0]
        index = self._suite.index.get(killer)
        erratic = index in self._suite.needs or index in self._inconsistencies
        if outcome.failed_again and not erratic:
            return killer in self._flaky
        if killer not in self._checked_for_flakiness:
            self._find_flakiness(servers, run.route, run.tests, killer, has_failed=False)
            self._checked_for_flakiness.add(killer)
        return killer in self._flaky or not confirmed_failures(
            [killer], lambda tests: set(tests).intersection(self._runner.run(servers, run).failed)
        )

    def _find_flakiness(
        self,
        servers: ServerTree,
        route: OrderedRoute,
        tests: Sequence[int] | None,
        test: str,
        has_failed: bool,
    ) -> bool:
        """Repeat a run unmutated, up to a test. If that both passes and fails, mark it flaky."""
        if (index := self._suite.index.get(test)) is None:
            return False
        results = {has_failed}
        before = [each for each in tests or range(index) if each < index]
        for _ in range(_RUNS_TO_FIND_FLAKINESS):
            outcome = self._control(servers, route, [*before, index])
            if outcome.ending == "passed" or test in outcome.failed:
                results.add(test in outcome.failed)
            if len(results) == 2:
                self._flaky.add(test)
                return True
        return False

    def _control(
        self,
        servers: ServerTree,
        route: OrderedRoute,
        tests: Sequence[int] | None,
        stop_after: int | None = None,
    ) -> OrderedOutcome:
        run = OrderedRun(route, tests, self._runner.limits, stop_after=stop_after)
        return self._runner.run(servers, run)

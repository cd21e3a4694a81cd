"""Deciding one mutant, by the quickest route that is exact for it. Start at `decide`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ....core.model.mutation import Status
from ....core.source import Source
from ...mutant import Decision, Mutant
from ..plain import ENDED_PROCESS, OVER_MEMORY, NeedsWholeSuite, breaks_import
from .context import WarmContext
from .ordered import OrderedOutcome, OrderedRoute, OrderedRun
from .plan import MutantPlan
from .servers import ServerTree
from .swapping import SwapFindings, run_swapped

_COVERING_TESTS_NAMED = 10
_LIKELY_KILLERS_TRIED = 3
_FORK_SECONDS = 0.01


class _CannotSwapIn(Exception):
    """The fork route could not swap the mutant in, so it needs the import route."""


@dataclass(frozen=True)
class MutantDecider:
    context: WarmContext
    servers: ServerTree
    plan: MutantPlan
    mutant: Mutant
    source: Source

    def decide(self) -> Decision | None:
        """None hands the mutant to the plain engine."""
        swapped = run_swapped(self.context, self.servers, self.plan)
        if decision := self._without_a_fork(swapped):
            return decision
        can_swap_in = swapped.compiled != "acts_anywhere"
        if self.context.can_fork and can_swap_in and not self.plan.why_import:
            try:
                return self._in_suite_order("fork", swapped)
            except _CannotSwapIn:
                pass
        return self._in_suite_order("import", swapped)

    def _without_a_fork(self, swapped: SwapFindings) -> Decision | None:
        if swapped.compiled == "invalid":
            return Decision("invalid", "compile")
        # A test that reads the source can tell two texts apart that have the same bytecode.
        if swapped.compiled == "equivalent" and not self.plan.is_read:
            return Decision("equivalent", "compile")
        if swapped.failed is not None and swapped.is_confirmed:
            return self._killed("swap", [self.context.suite.names[swapped.failed]])
        if not self.plan.tests and not self._needs_whole_suite(swapped):
            return self._survived("probe")
        return None

    def _needs_whole_suite(self, swapped: SwapFindings) -> bool:
        return bool(self.plan.why_whole_suite) or swapped.compiled == "acts_anywhere"

    def _in_suite_order(self, route: OrderedRoute, swapped: SwapFindings) -> Decision | None:
        edited = self.source.edited([self.mutant.edit])
        files = {edited.path: edited.encode()}
        context = self.context
        whole = OrderedRun(route, None, context.limits, files, self.plan.edit, context.exhaustive)
        return (
            self._by_likely_killers(whole, swapped)
            or self._by_own_tests(whole, swapped)
            or self._by_whole_suite(whole)
        )

    def _by_likely_killers(self, whole: OrderedRun, swapped: SwapFindings) -> Decision | None:
        """Give a few tests a run of their own, where that could spare a much longer one."""
        context, suite, plan = self.context, self.context.suite, self.plan
        if swapped.failed is not None:
            tests = suite.least_run(swapped.failed)
        elif likely := self._recent_killers(swapped, whole.route):
            tests = suite.with_needs(likely)
        else:
            return None
        later = plan.seconds_to_survive(suite)
        risk = 0 if swapped.failed is not None else suite.seconds_of(tests) + _FORK_SECONDS
        if whole.route == "fork" and suite.seconds_of(tests) + risk > later:
            return None
        run = replace(whole, tests=tests, limits=context.shortcut_limits(tests, whole.route))
        outcome = self._run(run)
        return None if outcome.ending == "timeout" else self._detected(run, outcome)

    def _recent_killers(self, swapped: SwapFindings, route: OrderedRoute) -> set[int]:
        if self.context.exhaustive or self.plan.location.may_loop:
            return set()  # An earlier test might hang, which would make the mutant a timeout.
        # On the import route the mutant also acts at collection, as it did not in the swap worker.
        tried = swapped.passed if route == "fork" else ()
        recent = [
            test
            for test in self.context.ranking.recent_killers(self.plan)
            if test not in tried and (test in self.plan.tests or self._needs_whole_suite(swapped))
        ]
        return set(recent[:_LIKELY_KILLERS_TRIED])

    def _by_own_tests(self, whole: OrderedRun, swapped: SwapFindings) -> Decision | None:
        """Run the tests of the plan. The mutant survives if they leave what the original leaves."""
        context, suite, plan = self.context, self.context.suite, self.plan
        if not plan.tests:
            return None
        tests = suite.with_needs(plan.tests)
        expected = None if self._needs_whole_suite(swapped) else self._expected(whole.route)
        is_long = whole.route == "import" or suite.seconds_of(tests) > suite.total_seconds / 2
        if len(tests) == len(suite.names) or (expected is None and (is_long or context.exhaustive)):
            return None
        outcome = self._run(run := replace(whole, tests=tests, expected=expected))
        is_complete = expected is not None and not outcome.state_changed
        if outcome.ending == "passed":
            return self._survived(run.route) if is_complete else None
        return self._detected(run, outcome) if is_complete or not context.exhaustive else None

    def _expected(self, route: OrderedRoute) -> dict[int, int | None] | None:
        """For each writer, the digest that it must leave if the mutant infects it. None if one of
        those is not known, so that no part of the suite can show that the mutant survives."""
        context, infected = self.context, self.plan.writers
        if infected and (route == "import" or not context.has_digests):
            return None
        known = self.servers.digests(context.suite, context.limits) if infected else {}
        digests = {writer: known.get(context.suite.names[writer]) for writer in infected}
        return None if None in digests.values() else dict.fromkeys(context.suite.writers) | digests

    def _by_whole_suite(self, run: OrderedRun) -> Decision | None:
        """Run the suite, and again without each failure that turns out to be chance."""
        while (outcome := self._run(run)).ending != "passed":
            if outcome.ending == "inconclusive":
                return None
            if not self.context.confirmer.suite_passes_as_far(self.servers, run.route, outcome):
                return None
            if decision := self._detected(run, outcome):
                return decision
            run = replace(run, tolerated=run.tolerated | set(outcome.failed[:1]))
        if not self.context.has_whole_suite:
            raise NeedsWholeSuite
        return self._survived(run.route)

    def _run(self, run: OrderedRun) -> OrderedOutcome:
        outcome = self.context.runner.run(self.servers, run)
        if outcome.ending == "unswappable":
            raise _CannotSwapIn
        return outcome

    def _detected(self, run: OrderedRun, outcome: OrderedOutcome) -> Decision | None:
        """The decision if the run went wrong, and it is confirmed that the mutant is the cause."""
        if outcome.ending in ("passed", "inconclusive"):
            return None
        if not self.context.confirmer.is_caused_by_mutant(self.servers, run, outcome):
            return None
        match outcome.ending:
            case "timeout":
                return Decision("timeout", run.route, outcome.failed)
            case "collection_failed":
                return Decision("killed", run.route, reason=breaks_import(outcome.message))
            case "crashed":
                return Decision("killed", run.route, outcome.failed, ENDED_PROCESS)
            case "memory":
                return Decision("killed", run.route, outcome.failed, OVER_MEMORY)
        return self._killed(run.route, outcome.failed)

    def _killed(self, route: str, killers: Sequence[str]) -> Decision:
        if (index := self.context.suite.index.get(killers[0])) is not None:
            self.context.ranking.record_kill(self.plan, index)
        return Decision("killed", route, tuple(killers))

    def _survived(self, route: str) -> Decision:
        plan, names = self.plan, self.context.suite.names
        only_outside_tests = not plan.covering and plan.runs_outside_tests
        status: Status = "survived" if plan.covering or only_outside_tests else "no_coverage"
        return Decision(
            status,
            route,
            covered_by=tuple(names[test] for test in plan.covering[:_COVERING_TESTS_NAMED]),
            covering=None if only_outside_tests else len(plan.covering),
            differs=plan.differs,
        )

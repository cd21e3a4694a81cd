"""Deciding one mutant, by the quickest route that is exact for it. Start at `decide`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ....core.model.mutation import Status
from ....core.source import Source
from ...mutant import Decision, Mutant
from ..plain import ENDED_PROCESS, OVER_MEMORY, NeedsWholeSuite, breaks_import
from .context import WarmContext
from .ordered import OrderedOutcome, OrderedRoute, OrderedRun
from .plan import MutantPlan
from .servers import PytestServers
from .swapping import SwapFindings, run_swapped

_COVERING_TESTS_NAMED = 10
_LIKELY_KILLERS_TRIED = 3


class _CannotSwapIn(Exception):
    """The fork route could not swap the mutant in, so it needs the import route."""


@dataclass(frozen=True)
class MutantDecider:
    context: WarmContext
    servers: PytestServers
    plan: MutantPlan
    mutant: Mutant
    source: Source

    def decide(self) -> Decision | None:
        """None hands the mutant to the plain engine."""
        swapped = run_swapped(self.context, self.servers, self.plan)
        if decision := self._by_compiling(swapped) or self._by_swapping(swapped):
            return decision
        if self.context.can_fork and not self._needs_import(swapped):
            try:
                return self._in_suite_order("fork", swapped)
            except _CannotSwapIn:
                pass
        return self._in_suite_order("import", swapped)

    def _by_compiling(self, swapped: SwapFindings) -> Decision | None:
        if swapped.compiled == "invalid":
            return Decision("invalid", "compile")
        # A test that reads the source can tell two texts apart that have the same bytecode.
        if swapped.compiled == "equivalent" and not self.plan.is_read:
            return Decision("equivalent", "compile")
        return None

    def _by_swapping(self, swapped: SwapFindings) -> Decision | None:
        complete = not (
            swapped.untried or self._needs_whole_suite(swapped) or self._needs_import(swapped)
        )
        if swapped.killers and (complete or not self.context.exhaustive):
            names = self.context.suite.names
            return self._killed("swap", [names[test] for test in swapped.killers])
        if complete:
            return self._survived("swap" if self.plan.tests else "probe")
        return None

    def _needs_import(self, swapped: SwapFindings) -> bool:
        return bool(self.plan.why_import) or swapped.compiled == "needs_import"

    def _needs_whole_suite(self, swapped: SwapFindings) -> bool:
        return bool(self.plan.why_whole_suite) or swapped.unreliable

    def _in_suite_order(self, route: OrderedRoute, swapped: SwapFindings) -> Decision | None:
        edited = self.source.edited([self.mutant.edit])
        files = {edited.path: edited.encode()}
        context = self.context
        whole = OrderedRun(route, None, context.limits, files, self.plan.edit, context.exhaustive)
        return self._by_partial_runs(whole, swapped) or self._by_whole_suite(whole)

    def _by_partial_runs(self, whole: OrderedRun, swapped: SwapFindings) -> Decision | None:
        for run in self._partial_runs(whole, swapped):
            outcome = self._run(run)
            is_decisive = run.limits == whole.limits
            if outcome.ending == "passed" and is_decisive and not outcome.state_changed:
                return self._survived(run.route)
            if outcome.ending == "timeout" and not is_decisive:
                return None
            if decision := self._detected(run, outcome):
                return decision
        return None

    def _partial_runs(self, whole: OrderedRun, swapped: SwapFindings) -> Iterator[OrderedRun]:
        """Parts of the suite to try first. Only one with the full limits can show survival."""
        context, suite, route = self.context, self.context.suite, whole.route
        if context.exhaustive:
            return
        untried_suffice = route == "fork" and not self._needs_whole_suite(swapped)
        if likely := self._likely_killers(swapped, untried_suffice):
            tests = suite.with_writers(likely)
            if route == "import" or suite.seconds_of(tests) < suite.total_seconds / 4:
                yield replace(whole, tests=tests, limits=context.shortcut_limits(tests, route))
        tests = suite.with_writers(swapped.untried) if swapped.untried else []
        if untried_suffice:
            yield replace(whole, tests=tests)
        elif tests and route == "fork" and suite.seconds_of(tests) < suite.total_seconds / 2:
            yield replace(whole, tests=tests, limits=context.shortcut_limits(tests))

    def _likely_killers(self, swapped: SwapFindings, untried_suffice: bool) -> set[int]:
        """The tests that are worth a run of their own, ahead of the others."""
        if self.plan.location.may_loop:
            return set()  # An earlier test might hang, which would make the mutant a timeout.
        recent = self.context.ranking.recent_killers(self.plan)
        candidates = [
            test
            for test in recent
            if test in swapped.untried or not (untried_suffice or test in self.plan.tests)
        ]
        likely = set(swapped.suspects or candidates[:_LIKELY_KILLERS_TRIED])
        return set() if untried_suffice and swapped.untried <= likely else likely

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
        if outcome.ending == "needs_import":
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

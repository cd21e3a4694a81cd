"""The `swap` route: run a mutant's tests in long-lived workers that swap its code in and out."""

from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import accumulate

from ....trial.limits import Usage
from ....trial.worker import WorkerEnded
from .context import WarmContext
from .inside.messages import CompileMutant, CompileVerdict, RunSwapped, SwapReply
from .plan import MutantPlan
from .servers import PytestServers
from .suite import SuiteStage


@dataclass(frozen=True)
class SwapFindings:
    untried: frozenset[int]
    """The tests of the plan that have no reliable result yet."""
    killers: tuple[int, ...] = ()
    compiled: CompileVerdict | None = None
    unreliable: bool = False
    """Whether a run could not be trusted. The mutant must then survive the whole suite."""
    suspects: tuple[int, ...] = ()
    """The tests that failed in that run."""


def run_swapped(context: WarmContext, servers: PytestServers, plan: MutantPlan) -> SwapFindings:
    """Run the swappable tests stage by stage, until one kills the mutant or a run goes wrong."""
    found, was_compiled = SwapFindings(plan.tests), False
    for stage, tests in _tests_by_stage(context, plan).items():
        if not (worker := servers.swap_worker(context.suite, stage, context.limits)):
            context.confirmer.note_inconsistent(tests)
            continue
        try:
            request = RunSwapped(plan.edit, tests, context.exhaustive)
            reply = worker.call(request, context.shortcut_limits(tests))
        except WorkerEnded:
            servers.retire_swap_worker(stage, wait=True)
            servers.restore_files()
            return found
        if isinstance(reply, str):
            return replace(found, compiled=reply)
        was_compiled = True
        wrote_files = _clean_up(context, servers, stage, reply)
        failed = context.confirmer.without_flaky(reply.failed)
        if failed != reply.failed or not _is_reliable(context, tests, reply, wrote_files):
            return replace(found, unreliable=True, suspects=tuple(failed))
        found = SwapFindings(found.untried.difference(tests), (*found.killers, *failed))
        if failed and not context.exhaustive:
            break
    if was_compiled:
        return found
    return replace(found, compiled=servers.root.call(CompileMutant(plan.edit)))


def _tests_by_stage(context: WarmContext, plan: MutantPlan) -> dict[SuiteStage, list[int]]:
    if not context.can_swap:
        return {}
    order = _run_order(context, plan, plan.swappable - context.confirmer.barred_from_swap())
    if (plan.why_whole_suite or plan.why_import) and not context.exhaustive:
        # A survivor will run all of these again, so spend at most half of a suite's time here.
        spent = list(accumulate(map(context.suite.seconds.__getitem__, order)))
        order = order[: bisect(spent, context.suite.total_seconds / 2) + 1]
    grouped = defaultdict(list)
    for test in order:
        grouped[context.suite.stages[test]].append(test)
    return grouped


def _run_order(context: WarmContext, plan: MutantPlan, tests: frozenset[int]) -> list[int]:
    if not plan.location.may_loop:
        return context.ranking.ranked(plan, tests)
    # A hang before the first failure is a timeout and not a kill, so keep the suite's order, and
    # stop at the first test that cannot run here.
    first_other = min(plan.tests - tests, default=len(context.suite.names))
    return sorted(test for test in tests if test < first_other)


def _clean_up(
    context: WarmContext, servers: PytestServers, stage: SuiteStage, reply: SwapReply
) -> bool:
    """Leave the servers fit for the next mutant, and say whether the tests wrote to the tree."""
    if servers.restore_files():
        return True
    if reply.state_changed or not reply.reliable or _is_short_of_memory(context, reply):
        servers.retire_swap_worker(stage)
    if not reply.state_changed:
        context.confirmer.note_inconsistent(reply.inconsistent)
    return False


def _is_reliable(
    context: WarmContext, tests: list[int], reply: SwapReply, wrote_files: bool
) -> bool:
    # A written file cannot have misled the first test, and no other ran if that one failed.
    only_first_ran = reply.failed == tests[:1] and not context.exhaustive
    misled = wrote_files and not only_first_ran
    return reply.reliable and not misled and not _is_short_of_memory(context, reply)


def _is_short_of_memory(context: WarmContext, reply: SwapReply) -> bool:
    """Past half of the limit, only a run in the suite's order can tell if the limit is exceeded."""
    return context.limits.excess(Usage(memory=2 * reply.peak_memory)) is not None

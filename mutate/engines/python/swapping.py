"""The `swap` route: look for a killer in a long-lived worker that swaps mutants in and out.

Tests have already run in that worker, and what they left could hide a mutant. So a failure there
can kill one, and a pass shows nothing.
"""

from bisect import bisect
from dataclasses import dataclass
from itertools import accumulate, filterfalse, takewhile

from ....trial.limits import Usage
from ....trial.worker import WorkerEnded
from .context import WarmContext
from .inside.messages import CompileMutant, CompileVerdict, RunSwapped, SwapReply
from .plan import MutantPlan
from .servers import ServerTree

# A survivor runs all of its tests again in a fork, so the search gets only a part of their time.
_LEAST_SECONDS, _SHARE = 0.005, 1 / 8


@dataclass(frozen=True)
class SwapFindings:
    compiled: CompileVerdict | None = None
    passed: frozenset[int] = frozenset()
    failed: int | None = None
    is_confirmed: bool = False
    """Whether that failure kills the mutant. Otherwise the test is only a likely killer."""


def run_swapped(context: WarmContext, servers: ServerTree, plan: MutantPlan) -> SwapFindings:
    suite, tests = context.suite, _tests_to_try(context, plan)
    if not tests or not (worker := servers.swap_worker(suite, context.limits)):
        return SwapFindings(servers.root.call(CompileMutant(plan.edit)))
    try:
        request = RunSwapped(plan.edit, [suite.names[test] for test in tests])
        reply = worker.call(request, context.shortcut_limits(tests))
    except WorkerEnded:
        servers.retire_swap_worker(wait=True)
        servers.restore_files()
        return SwapFindings()
    if isinstance(reply, str):
        # A closure that an earlier test left may be what cannot be swapped. A fork has none.
        return SwapFindings(None if reply == "unswappable" else reply)
    is_changed = servers.restore_files() or reply.state_changed
    is_short_of_memory = _is_short_of_memory(context, reply)
    if is_changed or is_short_of_memory or not reply.is_consistent:
        servers.retire_swap_worker()
    if reply.failed is None:
        return SwapFindings(passed=frozenset(tests))
    failed = suite.index[reply.failed]
    if not reply.is_consistent and not is_changed and not plan.why_whole_suite:
        context.confirmer.note_inconsistent(failed)
    # A change of state cannot have misled the first test, and no other ran if that one failed.
    is_doubtful = (is_changed and failed != tests[0]) or is_short_of_memory
    is_confirmed = reply.is_consistent and not is_doubtful and failed not in plan.needs_fresh_run
    return SwapFindings(None, frozenset(tests[: tests.index(failed)]), failed, is_confirmed)


def _tests_to_try(context: WarmContext, plan: MutantPlan) -> list[int]:
    if not context.can_swap:
        return []
    suite, tests = context.suite, plan.swappable - context.confirmer.barred_from_swap()
    order = context.ranking.ranked(plan, tests)
    if plan.location.may_loop:
        # A hang before the first failure is a timeout and not a kill. So the quick tests keep the
        # suite's order, up to the first that cannot run here. The slow ones would cost too much.
        quick = list(filter(suite.is_quick, sorted(plan.tests)))
        first = list(takewhile(tests.__contains__, quick))
        order = first + (list(filterfalse(suite.is_quick, order)) if first == quick else [])
    later = plan.seconds_to_survive(suite)
    spent = list(accumulate(map(suite.seconds.__getitem__, order)))
    return order[: max(1, bisect(spent, _LEAST_SECONDS + _SHARE * later))]


def _is_short_of_memory(context: WarmContext, reply: SwapReply) -> bool:
    """Past half of the limit, only a run in the suite's order can tell if the limit is exceeded."""
    return context.limits.excess(Usage(memory=2 * reply.peak_memory)) is not None

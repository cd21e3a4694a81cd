"""Deciding one mutant, by the quickest route that is exact for it."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from ....core.model.mutation import Status
from ....core.source import Source
from ....trial.limits import Limits, Usage
from ...mutant import Decision, Mutant
from ..plain import ENDED_PROCESS, OVER_MEMORY, breaks_import
from .bench import Bench
from .fresh import Attempt, Fresh, Outcome, Route
from .killers import Killers
from .observations import Place
from .remote import Ended
from .suite import Reach, Stage, Suite

_TESTS_NAMED = 10
_STRIKES = 2
# A shortcut that takes this long is given up for the next route. It never makes a timeout.
_SUSPICIOUS_SECONDS, _SUSPICIOUS_FACTOR = 0.05, 5


@dataclass
class Knowledge:
    """What all cases share, and add to."""

    suite: Suite
    fresh: Fresh
    killers: Killers
    exhaustive: bool
    can_fork: bool
    can_swap: bool
    strikes: Counter[int] = field(default_factory=Counter)
    """How often each test gave two answers in a worker."""


class Case:
    def __init__(
        self, known: Knowledge, bench: Bench, mutant: Mutant, source: Source, place: Place
    ) -> None:
        self._known, self._suite, self._fresh, self._bench = known, known.suite, known.fresh, bench
        self._mutant, self._source, self._place = mutant, source, place
        self._edit = mutant.file, mutant.edit.start, mutant.edit.end, mutant.edit.replacement
        self._reach: Reach = known.suite.reach(mutant.file, place)
        self._untried = set(self._reach.tests)
        self._spreads = self._reach.spreads
        self._killers: list[int] = []
        self._suspects: list[int] = []

    def decide(self) -> Decision | None:
        reach = self._reach
        examined = self._in_workers()
        if examined == "invalid" or (examined == "equivalent" and not reach.is_read):
            return Decision("invalid" if examined == "invalid" else "equivalent", "compile")
        at_import = reach.at_import or examined == "needs_import"
        settled = not (self._untried or self._spreads or at_import)
        if self._killers and (settled or not self._known.exhaustive):
            return self._killed("swap", [self._suite.names[test] for test in self._killers])
        if settled:
            return self._survived("swap" if reach.tests else "probe")
        return self._afresh("import" if at_import or not self._known.can_fork else "fork")

    def _in_workers(self) -> str | None:
        """Swap the mutant into long-lived processes. Returns what compiling it showed."""
        examined = False
        for stage, tests in self._by_stage().items():
            host = self._bench.host(self._suite.names, self._fresh.limits)
            writers = self._suite.writers[: stage[0]]
            if not (worker := self._bench.worker(host, stage, writers, self._fresh.limits)):
                self._known.strikes.update(tests)
                continue
            try:
                reply = worker.call(
                    "attempt",
                    self._suspicious(tests),
                    edit=self._edit,
                    tests=tests,
                    exhaustive=self._known.exhaustive,
                )
            except Ended:
                self._bench.retire_workers(stage, wait=True)
                self._bench.restore()
                return None
            if "examined" in reply:
                return str(reply["examined"])
            examined = True
            if not self._absorb(stage, tests, reply):
                break
        return None if examined else self._bench.origin.call("examine", edit=self._edit)

    def _absorb(self, stage: Stage, tests: list[int], reply: dict[str, Any]) -> bool:
        """Take in a worker's reply, and say whether to go on to the next stage."""
        wrote, failed = self._bench.restore(), reply["failed"]
        swollen = self._fresh.limits.excess(Usage(0, 2 * reply["peak"]))
        if not wrote and (reply["spoilt"] or swollen or not reply["sure"]):
            self._bench.retire_workers(stage)
        if not reply["spoilt"] and not wrote:
            self._known.strikes.update(set(reply.get("doubted", ())))
        failed = [test for test in failed if self._suite.names[test] not in self._fresh.flaky]
        first = failed == tests[:1] and not self._known.exhaustive
        if not reply["sure"] or swollen or failed != reply["failed"] or (wrote and not first):
            self._suspects, self._spreads = failed, True
            return False
        self._killers += failed
        self._untried.difference_update(tests)
        return not failed or self._known.exhaustive

    def _by_stage(self) -> dict[Stage, list[int]]:
        known, stages = self._known, self._suite.stages
        tests = self._reach.swappable if known.can_swap else frozenset()
        tests -= {test for test, strikes in list(known.strikes.items()) if strikes >= _STRIKES}
        # A hang before the first failure is a timeout, so where one is likely the order counts.
        if self._reach.loops:
            first_other = min(self._untried - tests, default=len(self._suite.names))
            order = sorted(test for test in tests if test < first_other)
        else:
            order = known.killers.ranked(self._mutant.file, self._place, tests)
        if (self._spreads or self._reach.at_import) and not known.exhaustive:
            # A survivor will run them all again.
            spent = list(accumulate(map(self._suite.seconds.__getitem__, order)))
            order = order[: bisect(spent, sum(self._suite.seconds) / 2) + 1]
        grouped = defaultdict(list)
        for test in order:
            grouped[stages[test]].append(test)
        return grouped

    def _afresh(self, route: Route) -> Decision | None:
        edited = self._source.edited([self._mutant.edit])
        whole = Attempt(
            route,
            None,
            self._fresh.limits,
            {edited.path: edited.encode()},
            self._edit,
            self._known.exhaustive,
        )
        for attempt in self._shortcuts(whole):
            outcome = self._fresh.run(self._bench, attempt)
            final = attempt.limits == whole.limits
            if outcome.ending == "needs_import":
                return self._afresh("import")
            if outcome.ending == "passed" and final and not outcome.spoilt:
                return self._survived(route)
            if outcome.ending == "timeout" and not final:
                break
            if decision := self._detected(attempt, outcome):
                return decision
        return self._on_whole_suite(whole)

    def _shortcuts(self, whole: Attempt) -> Iterator[Attempt]:
        """Parts of the suite to try first. One with the full limits can also decide survival."""
        suite, reach = self._suite, self._reach
        if whole.exhaustive:
            return
        enough = whole.route == "fork" and not self._spreads
        hints = self._known.killers.hints(self._mutant.file, self._place)
        passed = reach.tests - self._untried
        hopeful = [t for t in hints if t in self._untried or not (enough or t in passed)]
        likely = self._suspects or hopeful[:3]
        longest = sum(suite.seconds) / 2
        if likely and not reach.loops and not (enough and self._untried <= set(likely)):
            tests = suite.with_writers(set(likely))
            if whole.route == "import" or self._seconds(tests) < longest / 2:
                yield replace(whole, tests=tests, limits=self._suspicious(tests, whole.route))
        tests = suite.with_writers(self._untried) if self._untried else []
        if enough:
            yield replace(whole, tests=tests)
        elif tests and whole.route == "fork" and self._seconds(tests) < longest:
            yield replace(whole, tests=tests, limits=self._suspicious(tests))

    def _on_whole_suite(self, whole: Attempt) -> Decision | None:
        while True:
            outcome = self._fresh.run(self._bench, whole)
            if outcome.ending == "needs_import":
                return self._afresh("import")
            if outcome.ending == "passed":
                return self._survived(whole.route)
            if outcome.ending == "stray" or not self._fresh.is_control_for(
                self._bench, whole.route, outcome
            ):
                return None
            if decision := self._detected(whole, outcome):
                return decision
            whole = replace(whole, tolerated=whole.tolerated | set(outcome.failed[:1]))

    def _detected(self, attempt: Attempt, outcome: Outcome) -> Decision | None:
        route, killer = attempt.route, next(iter(outcome.failed), None)
        if outcome.ending in ("passed", "stray") or not self._is_fair(attempt, killer):
            return None
        if outcome.ending == "timeout":
            return Decision("timeout", route, outcome.failed)
        if outcome.ending == "broken":
            return Decision("killed", route, reason=breaks_import(outcome.message))
        if outcome.ending in ("died", "memory"):
            reason = ENDED_PROCESS if outcome.ending == "died" else OVER_MEMORY
            return Decision("killed", route, outcome.failed, reason)
        return None if self._by_chance(attempt, outcome) else self._killed(route, outcome.failed)

    def _is_fair(self, attempt: Attempt, killer: str | None) -> bool:
        """A part of the suite proves something only if the unedited code passes it too."""
        if attempt.tests is None:
            return True
        index = None if killer is None else self._fresh.index(killer)
        known = None if index is None else killer
        return index not in self._suite.dependent and self._fresh.is_sound(
            self._bench, attempt.route, known
        )

    def _by_chance(self, attempt: Attempt, outcome: Outcome) -> bool:
        fresh, killer = self._fresh, outcome.failed[0]
        index = fresh.index(killer)
        if (
            outcome.repeated
            and index not in self._suite.dependent
            and index not in self._known.strikes
        ):
            return killer in fresh.flaky
        if fresh.is_flaky(self._bench, attempt.route, killer):
            return True
        return killer not in fresh.run(self._bench, attempt).failed

    def _killed(self, route: str, killers: Sequence[str]) -> Decision:
        if (index := self._fresh.index(killers[0])) is not None:
            self._known.killers.learn(self._mutant.file, self._place, index)
        return Decision("killed", route, tuple(killers))

    def _survived(self, route: str) -> Decision:
        reach = self._reach
        named = tuple(self._suite.names[test] for test in reach.covering[:_TESTS_NAMED])
        unseen = not reach.covering and reach.runs_elsewhere
        status: Status = "survived" if reach.covering or unseen else "no_coverage"
        covering = None if unseen else len(reach.covering)
        return Decision(status, route, covered_by=named, covering=covering, differs=reach.differs)

    def _seconds(self, tests: Sequence[int]) -> float:
        return sum(map(self._suite.seconds.__getitem__, tests))

    def _suspicious(self, tests: Sequence[int], route: Route = "fork") -> Limits:
        full = self._fresh.limits
        seconds = _SUSPICIOUS_SECONDS + _SUSPICIOUS_FACTOR * self._seconds(tests)
        return Limits(min(seconds + (route == "import") * full.cpu / 4, full.cpu), full.memory)

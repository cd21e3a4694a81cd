"""The `fork` and `import` routes: run tests in the suite's order, in a process used only once.

`fork` forks a server that has collected the suite, and swaps the mutant in. `import` forks one that
has not, and imports the mutant from disk.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from ....trial.limits import Limits, Usage
from ....trial.runaway import Runaway
from ....trial.worker import WorkerEnded
from ...workers import make_way
from .inside.messages import CollectTests, MutantEdit, OrderedReply, RunInOrder
from .servers import ServerTree
from .shortcuts import shortcut_seconds
from .suite import SuiteProfile

OrderedRoute = Literal["fork", "import"]
_Ending = Literal[
    "passed",
    "failed",
    "collection_failed",
    "crashed",
    "timeout",
    "memory",
    "unswappable",
    "inconclusive",
]


@dataclass(frozen=True)
class OrderedRun:
    """What to run, and on which code. With no `files` and no `edit`, it is a control run."""

    route: OrderedRoute
    tests: Sequence[int] | None
    """None is the whole suite, whichever tests it has under the mutant."""
    limits: Limits
    files: Mapping[str, bytes] = field(default_factory=dict)
    edit: MutantEdit | None = None
    exhaustive: bool = False
    tolerated: frozenset[str] = frozenset()
    """The tests whose failures do not count, besides the flaky ones."""
    stop_after: int | None = None
    """Run only this many of the suite's tests."""
    expected: Mapping[int, int | None] | None = None
    """If given, shared state is watched, as `RunInOrder.writers` describes."""


@dataclass(frozen=True)
class OrderedOutcome:
    """`OrderedReply` explains `inconclusive` and the two flags."""

    ending: _Ending
    failed: tuple[str, ...] = ()
    failed_again: bool = False
    state_changed: bool = False
    message: str = ""


@dataclass
class OrderedRunner:
    suite: SuiteProfile
    limits: Limits
    preloaded: list[str]
    """The project's dependencies, which the import route imports once for all mutants."""
    flaky: set[str]

    def run(self, servers: ServerTree, run: OrderedRun) -> OrderedOutcome:
        outcome = self._run_in_fork(servers, run)
        return replace(outcome, state_changed=True) if servers.restore_files() else outcome

    def _run_in_fork(self, servers: ServerTree, run: OrderedRun) -> OrderedOutcome:
        names: list[str] = []
        if run.route == "fork":
            parent, names = servers.collected(self.suite, self.limits)
        else:
            parent = servers.preloaded(self.suite, self.preloaded)
        try:
            with servers.single_use(parent, run.files) as server:
                if run.route == "import":
                    collect = CollectTests(False, self.suite.names, self._to_collect(run))
                    names, error = server.call(collect, run.limits)
                    if error is not None:
                        return OrderedOutcome("collection_failed", message=error)
                limits = replace(run.limits, stall=self._stall(servers, names))
                reply = server.call(self._request(run), limits)
        except WorkerEnded as ended:
            running = servers.running_test(names)
            ending: _Ending = "failed" if servers.is_rerunning else ended.ending
            return OrderedOutcome(ending, (running,) if running else ())
        return OrderedOutcome(reply) if isinstance(reply, str) else self._outcome(reply)

    def _stall(self, servers: ServerTree, names: list[str]) -> Callable[[Usage], bool]:
        """A failure may leave a lock held, on which its own rerun then hangs. That rerun only
        spares a new fork, so it is given up once it has taken far longer than the test does."""
        usual, rerun_started = self._baseline_seconds, None
        runaway = Runaway(lambda: servers.running_test(names), usual, make_way)

        def has_stalled(usage: Usage) -> bool:
            nonlocal rerun_started
            if not servers.is_rerunning:
                return runaway(usage)
            rerun_started = rerun_started or usage.seconds
            seconds = usual.get(servers.running_test(names) or "", 0)
            return usage.seconds - rerun_started > shortcut_seconds(seconds)

        return has_stalled

    def _request(self, run: OrderedRun) -> RunInOrder:
        names, expected = self.suite.names, run.expected
        return RunInOrder(
            edit=run.edit if run.route == "fork" else None,
            tests=None if run.tests is None else [names[test] for test in run.tests],
            writers=None
            if expected is None
            else {names[each]: expected[each] for each in expected},
            preparers=[names[test] for test in self.suite.preparers],
            tolerated=[*self.flaky, *run.tolerated],
            exhaustive=run.exhaustive,
            stop_after=run.stop_after,
        )

    @cached_property
    def _baseline_seconds(self) -> dict[str, float]:
        tests = zip(self.suite.names, self.suite.forward.tests, strict=True)
        return {name: test.seconds for name, test in tests}

    def _to_collect(self, run: OrderedRun) -> list[str] | None:
        """A run that may clear a mutant collects every test, since one file can affect another."""
        if run.tests is None or run.expected is not None:
            return None
        return [self.suite.names[test] for test in run.tests]

    def _outcome(self, reply: OrderedReply) -> OrderedOutcome:
        if self.limits.excess(Usage(memory=reply.peak_memory)):
            return OrderedOutcome("memory", tuple(reply.failed))
        if reply.failed:
            return OrderedOutcome(
                "failed", tuple(reply.failed), reply.failed_again, reply.state_changed
            )
        if reply.inconclusive:
            return OrderedOutcome("inconclusive")
        return OrderedOutcome("passed", state_changed=reply.state_changed)

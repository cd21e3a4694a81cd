"""The `fork` and `import` routes: run tests in the suite's order, in a process used only once.

`fork` forks a server that has collected the suite, and swaps the mutant in. `import` forks one that
has not, and imports the mutant from disk.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ....trial.limits import Limits, Usage
from ....trial.worker import WorkerEnded
from .inside.messages import CollectTests, MutantEdit, OrderedReply, RunInOrder
from .servers import PytestServers
from .suite import SuiteProfile

OrderedRoute = Literal["fork", "import"]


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


@dataclass(frozen=True)
class OrderedOutcome:
    """`OrderedReply` explains `inconclusive` and the two flags."""

    ending: Literal[
        "passed",
        "failed",
        "collection_failed",
        "crashed",
        "timeout",
        "memory",
        "needs_import",
        "inconclusive",
    ]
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

    def run(self, servers: PytestServers, run: OrderedRun) -> OrderedOutcome:
        outcome = self._run_in_fork(servers, run)
        return replace(outcome, state_changed=True) if servers.restore_files() else outcome

    def _run_in_fork(self, servers: PytestServers, run: OrderedRun) -> OrderedOutcome:
        names, request = self.suite.names, self._request(run)
        if run.route == "fork":
            parent = servers.collected(names, self.limits)
        else:
            parent = servers.preloaded(self.preloaded)
        try:
            with servers.single_use(parent, run.files) as server:
                if run.route == "import":
                    collect = CollectTests(False, self._unneeded_files(run.tests))
                    names, error = server.call(collect, run.limits)
                    if error is not None:
                        return OrderedOutcome("collection_failed", message=error)
                reply = server.call(request, run.limits)
        except WorkerEnded as ended:
            return OrderedOutcome(ended.ending, servers.running_test(names))
        return OrderedOutcome(reply) if isinstance(reply, str) else self._outcome(reply)

    def _request(self, run: OrderedRun) -> RunInOrder:
        names, forked = self.suite.names, run.route == "fork"
        return RunInOrder(
            edit=run.edit if forked else None,
            tests=None if run.tests is None else [names[test] for test in run.tests],
            writers=[names[test] for test in self.suite.writers] if forked and run.tests else None,
            tolerated=[*self.flaky, *run.tolerated],
            exhaustive=run.exhaustive,
            stop_after=run.stop_after,
        )

    def _unneeded_files(self, tests: Sequence[int] | None) -> list[str]:
        files = self.suite.files
        return [] if tests is None else sorted(set(files) - {files[test] for test in tests})

    def _outcome(self, reply: OrderedReply) -> OrderedOutcome:
        if self.limits.excess(Usage(memory=reply.peak_memory)):
            return OrderedOutcome("memory", tuple(reply.failed))
        if reply.failed:
            return OrderedOutcome("failed", tuple(reply.failed), reply.failed_again)
        if reply.inconclusive:
            return OrderedOutcome("inconclusive")
        return OrderedOutcome("passed", state_changed=reply.state_changed)

"""The warm Python engine: it runs the baseline, and lends a set of servers to each mutant."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby

import psutil

from ....core.source import Unreadable
from ....trial.baseline import last_words
from ....trial.lab import Lab
from ....trial.limits import Limits
from ....trial.loading import NotLoaded, breaking, files_to_break
from ....trial.pool import Pool
from ....trial.reaching import seen_to_load
from ....trial.runners.python.pytest import Pytest
from ....trial.runners.python.unittest import Unittest
from ....trial.worker import WorkerEnded
from ...mutant import Decision, Findings, Mutant
from .baseline import BackwardBaseline, ForwardBaseline, run_backward, run_forward
from .confirming import FailureConfirmer
from .context import WarmContext
from .deciding import MutantDecider
from .inside.messages import MutantEdit, MutantLocation
from .ordered import OrderedRun, OrderedRunner
from .plan import MutantPlan, plan_for
from .ranking import KillerRanking
from .remote import ServerFault
from .servers import ServerTree
from .shortcuts import INFECTION_CHECKS, shortcuts
from .suite import SuiteProfile

_SERVER_ERRORS = (ServerFault, WorkerEnded, OSError)


class WarmEngine:
    def __init__(
        self, lab: Lab, runner: Pytest | Unittest, files: Sequence[str], exhaustive: bool
    ) -> None:
        self._lab, self._runner, self._files, self._exhaustive = lab, runner, files, exhaustive
        self._shortcuts = shortcuts()
        self._lock, self._closed = threading.Lock(), False
        self._pool = Pool(self._start_servers)
        self._context: WarmContext | None = None
        self._locations: dict[str, MutantLocation | None] = {}
        # The runner starts now, while the caller is still listing the mutants.
        self._edits: Future[dict[str, MutantEdit]] = Future()
        self._threads = ThreadPoolExecutor(min(2, lab.jobs))
        self._forward: Future[ForwardBaseline] = self._threads.submit(self._run_forward)
        self._backward = self._threads.submit(
            self._run_backward, Limits(lab.project.settings.timeout)
        )

    def prepare(self, mutants: Sequence[Mutant], findings: Findings) -> None:
        self._edits.set_result(
            {
                m.id: MutantEdit(m.file, m.edit.start, m.edit.end, m.edit.replacement)
                for m in mutants
            }
        )
        try:
            self._context = self._make_context(findings)
        except (*_SERVER_ERRORS, psutil.Error) as fault:
            self._backward.exception()
            _ = self._lab.flaky  # It raises if the suite is red with no probes too.
            why = (
                "the runner ended early."
                if isinstance(fault, WorkerEnded)
                else last_words(str(fault))
            )
            findings.notes.append(f"Every mutant took the plain engine, because {why}")

    def decide(self, mutant: Mutant) -> Decision | None:
        if not self._context or not (plan := self._plan(self._context.suite, mutant)):
            return None
        try:
            with self._borrow_servers() as servers:
                source = self._lab.project.source(mutant.file)
                return MutantDecider(self._context, servers, plan, mutant, source).decide()
        except _SERVER_ERRORS:
            return None

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._edits.cancel()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._pool.close()

    def _plan(self, suite: SuiteProfile, mutant: Mutant) -> MutantPlan | None:
        location = self._locations[mutant.id]
        return plan_for(suite, self._edits.result()[mutant.id], location) if location else None

    def _run_forward(self) -> ForwardBaseline:
        with self._borrow_servers() as servers:
            checks = [kind for kind in INFECTION_CHECKS if kind in self._shortcuts]
            return run_forward(servers, self._lab, self._edits.result(), checks)

    def _run_backward(self, limits: Limits) -> BackwardBaseline | None:
        if self._lab.jobs == 1:
            self._forward.result()  # Skip this run if that one raised.
        with self._borrow_servers() as servers:
            return run_backward(servers, self._forward, limits)

    def _finish_baselines(
        self, findings: Findings
    ) -> tuple[ForwardBaseline, BackwardBaseline | None]:
        forward, backward = self._forward.result(), self._backward.result()
        if (use := forward.run.exclusive_use) and self._lab.jobs > 1:
            findings.one_at_a_time = True
            findings.notes.append(f"The tests {use}, so one mutant ran at a time.")
            # The two runs overlapped and may have disturbed each other, so repeat them in turn.
            backward, forward = self._run_backward(forward.limits), self._run_forward()
        return forward, backward

    def _make_context(self, findings: Findings) -> WarmContext:
        forward, backward = self._finish_baselines(findings)
        collection, limits = forward.collection, forward.limits
        self._locations = forward.locations
        reverse = backward and backward.in_order_of(forward.tests)
        suite = SuiteProfile(self._lab.project, forward.tests, collection, forward.run, reverse)
        findings.imported = list(forward.dependencies.values())
        findings.flaky.update(forward.flaky)
        # A dependency may read, as it is imported, a variable that collection sets first.
        preloaded = [] if collection.sets_environment else list(forward.dependencies)
        runner = OrderedRunner(suite, limits, preloaded, findings.flaky)
        confirmer = FailureConfirmer(runner)

        if not (suite.tests_hitting or suite.hit_outside_tests):
            self._prove_loaded(runner)
        with self._borrow_servers() as servers:
            if why_no_fork := _why_no_fork(servers, forward, confirmer):
                findings.notes.append(f"Every mutant was imported anew, because {why_no_fork}.")
            elif backward:
                _narrow_needs(servers, suite, confirmer)

        results = zip(suite.names, forward.run.tests, strict=True)
        findings.tests = [name for name, test in results if not test.skipped]
        if not self._lab.is_narrowed:  # The other tests would run more lines.
            findings.coverage |= suite.coverage()
        findings.slow |= {mutant for mutant, at in self._locations.items() if at and at.may_loop}
        return WarmContext(
            suite,
            limits,
            runner,
            confirmer,
            KillerRanking(suite),
            self._exhaustive,
            can_fork=not why_no_fork,
            # A swap worker's shared fixtures would keep holding the port or the file.
            can_swap="swap" in self._shortcuts
            and not (why_no_fork or forward.run.exclusive_use or self._exhaustive),
            has_digests="digest" in self._shortcuts,
            has_whole_suite=not self._lab.is_narrowed,
        )

    def _prove_loaded(self, runner: OrderedRunner) -> None:
        """No probe was hit, so break the files. If the suite still passes, it loads no copy."""
        if self._lab.has_baseline and seen_to_load(self._lab, self._files):
            return
        broken = breaking(files_to_break(self._lab.project, self._files))
        with self._borrow_servers() as servers:
            outcome = runner.run(servers, OrderedRun("import", None, runner.limits, broken))
            if outcome.ending == "passed":
                raise NotLoaded(self._files)

    @contextmanager
    def _borrow_servers(self) -> Iterator[ServerTree]:
        with ExitStack() as taken:
            # The pool takes back broken servers too, so hold those until it gives working ones.
            while (servers := taken.enter_context(self._pool.take())).is_broken:
                pass
            try:
                yield servers
            except _SERVER_ERRORS:
                servers.is_broken = True
                servers.process.stop()
                servers.workspace.raise_if_cancelled()
                raise

    def _start_servers(self, cleanup: ExitStack) -> ServerTree:
        sources = {}
        for file in self._files:
            with suppress(Unreadable):
                sources[file] = self._lab.project.source(file).text
        with self._lock:
            if self._closed:
                raise ServerFault("the engine is closed")
            workspace = cleanup.enter_context(self._lab.workspace())
            servers = ServerTree(workspace, self._runner, sources)
            cleanup.callback(servers.close)
        servers.load_sources()
        return servers


def _why_no_fork(
    servers: ServerTree, forward: ForwardBaseline, confirmer: FailureConfirmer
) -> str | None:
    if forward.why_no_fork:
        return forward.why_no_fork
    if forward.has_native_threads and not confirmer.control_passes(servers, "fork"):
        return "a library's threads do not survive a fork"
    return None


def _narrow_needs(servers: ServerTree, suite: SuiteProfile, confirmer: FailureConfirmer) -> None:
    """A test that failed in reverse order may need only the writers, or the tests in its file."""
    for file, group in groupby(sorted(suite.needs), suite.files.__getitem__):
        tests = list(group)
        alone = {test: test for test in tests}
        for needs in (
            alone,
            dict.fromkeys(tests, suite.files.index(file)),
            dict.fromkeys(tests, 0),
        ):
            suite.needs |= needs
            if not any(needs.values()) or confirmer.control_passes(
                servers, "fork", suite.with_needs(set(tests))
            ):
                break

"""The warm pytest engine: its start, its baseline, and its benches."""

import queue
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import psutil

from ....core.source import Unreadable
from ....trial.baseline import last_words
from ....trial.lab import FORCED_FAILURE, Lab
from ....trial.limits import Limits
from ....trial.runners.python.pytest import Pytest
from ...mutant import Decision, Findings, Mutant
from ..plain import files_to_break, not_loaded
from .bench import Bench
from .case import Case, Knowledge
from .fresh import Attempt, Fresh
from .killers import Killers
from .observations import Pass, Place
from .remote import Ended, ServerFault
from .suite import Suite
from .survey import Baseline, Edits, run_backward, run_forward


class WarmEngine:
    def __init__(self, lab: Lab, runner: Pytest, files: Sequence[str], exhaustive: bool) -> None:
        self._lab, self._runner, self._files, self._exhaustive = lab, runner, files, exhaustive
        self._cleanup, self._lock = ExitStack(), threading.Lock()
        self._closed = False
        self._idle: queue.SimpleQueue[Bench] = queue.SimpleQueue()
        self._known: Knowledge | None = None
        self._places: dict[str, Place | None] = {}
        self._statements: dict[int, tuple[str, int]] = {}
        self._lines: dict[tuple[int, ...], Mapping[str, Sequence[int]]] = {}
        self._edits: Future[Edits] = Future()
        self._pool = ThreadPoolExecutor(min(2, lab.jobs))
        self._forward: Future[Baseline] = self._pool.submit(self._run_forward)
        self._backward = self._pool.submit(self._run_backward)

    def prepare(self, mutants: Sequence[Mutant], findings: Findings) -> None:
        self._edits.set_result(
            {m.id: (m.file, m.edit.start, m.edit.end, m.edit.replacement) for m in mutants}
        )
        try:
            self._known = self._survey(findings)
        except (ServerFault, Ended, OSError, psutil.Error) as fault:
            self._backward.exception()
            _ = self._lab.flaky  # It raises if the suite is red with no probes too.
            why = last_words(str(fault)) if not isinstance(fault, Ended) else "pytest ended early."
            findings.notes.append(f"Every mutant took the plain engine, because {why}")

    def decide(self, mutant: Mutant) -> Decision | None:
        if not self._known or not (place := self._places[mutant.id]):
            return None
        try:
            with self._bench() as bench:
                source = self._lab.project.source(mutant.file)
                return Case(self._known, bench, mutant, source, place).decide()
        except (ServerFault, Ended, OSError):
            return None

    def lines_run(self, mutant: Mutant) -> Mapping[str, Sequence[int]] | None:
        if not self._known or not (place := self._places[mutant.id]):
            return None
        reach = self._known.suite.reach(mutant.file, place)
        if reach.spreads or reach.is_read or reach.at_import:
            return None
        if (key := tuple(place.sites)) not in self._lines:
            known, lines = self._statements, defaultdict(list)
            for site in {*key, *self._known.suite.sites_run(reach.covering)} & known.keys():
                lines[known[site][0]].append(known[site][1])
            self._lines[key] = lines
        return self._lines[key]

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._edits.cancel()
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._cleanup.close()

    def _run_forward(self) -> Baseline:
        self._surveyed = self._new_bench()
        return run_forward(self._surveyed, self._lab, self._edits.result())

    def _run_backward(self) -> tuple[list[str], Pass] | None:
        patience = Limits(self._lab.project.settings.timeout)
        if self._lab.jobs == 1:
            self._forward.result()
            return run_backward(self._surveyed, self._forward, patience)
        with self._bench() as bench:
            return run_backward(bench, self._forward, patience)

    def _baselines(self, findings: Findings) -> tuple[Baseline, tuple[list[str], Pass] | None]:
        baseline, reversed_run = self._forward.result(), self._backward.result()
        if baseline.run.outside and self._lab.jobs > 1:
            findings.one_at_a_time = True
            findings.notes.append(f"The tests {baseline.run.outside}, so one mutant ran at a time.")
            # The two runs may have got in each other's way.
            reversed_run = run_backward(self._surveyed, self._forward, baseline.limits)
            baseline = run_forward(self._surveyed, self._lab, self._edits.result())
        return baseline, reversed_run

    def _survey(self, findings: Findings) -> Knowledge:
        baseline, reversed_run = self._baselines(findings)
        collection, bench = baseline.collection, self._surveyed
        self._statements, self._places = collection.lines, baseline.places
        if reversed_run and reversed_run[0] != collection.tests:
            raise ServerFault("the ids of the tests differ from one collection to the next")
        suite = Suite(self._lab.project, collection, baseline.run, reversed_run and reversed_run[1])
        root = str(bench.workspace.root)
        dependencies = [
            name for name, path in collection.imported.items() if not path.startswith(root)
        ]
        findings.imported = [collection.imported[name] for name in dependencies]
        findings.flaky.update(baseline.flaky)
        fresh = Fresh(
            suite,
            baseline.limits,
            [] if collection.sets_environment else dependencies,
            findings.flaky,
        )
        proof = self._pool.submit(self._prove_loaded, fresh) if self._lab.jobs > 1 else None
        cannot_fork = baseline.cannot_fork
        if baseline.native_threads and not cannot_fork and not fresh.is_sound(bench, "fork", None):
            cannot_fork = "a library's threads do not survive a fork"
        if cannot_fork:
            findings.notes.append(f"Every mutant was imported anew, because {cannot_fork}.")
        else:
            bench.host(suite.names, baseline.limits)  # While the other core does the proof.
            if reversed_run:
                _explain_order(bench, suite, baseline.limits)
        self._idle.put(bench)
        proof.result() if proof else self._prove_loaded(fresh)
        ran = zip(suite.names, baseline.run.tests, strict=True)
        findings.tests = [name for name, test in ran if not test.skipped]
        findings.coverage |= suite.coverage()
        killers = Killers(suite.names, suite.seconds)
        findings.slow |= {m for m, place in self._places.items() if place and place.loops}
        # A worker's shared fixtures would keep hold of whatever it is that the tests share.
        can_swap = not cannot_fork and not baseline.run.outside
        return Knowledge(suite, fresh, killers, self._exhaustive, not cannot_fork, can_swap)

    def _prove_loaded(self, fresh: Fresh) -> None:
        broken = dict.fromkeys(files_to_break(self._lab.project, self._files), FORCED_FAILURE)
        with self._bench() as bench:
            if fresh.run(bench, Attempt("import", None, fresh.limits, broken)).ending == "passed":
                raise not_loaded(self._files)

    @contextmanager
    def _bench(self) -> Iterator[Bench]:
        """A bench that raised is in no known state, and is not used again."""
        try:
            bench = self._idle.get_nowait()
        except queue.Empty:
            bench = self._new_bench()
        try:
            yield bench
        except (ServerFault, Ended, OSError):
            bench.process.stop()
            bench.workspace.raise_if_cancelled()
            raise
        self._idle.put(bench)

    def _new_bench(self) -> Bench:
        sources = {}
        for file in self._files:
            with suppress(Unreadable):
                sources[file] = self._lab.project.source(file).text
        with self._lock:
            if self._closed:
                raise ServerFault("the engine is closed")
            bench = Bench(self._cleanup.enter_context(self._lab.workspace()), self._runner, sources)
            self._cleanup.callback(bench.close)
        bench.load()
        return bench


def _explain_order(bench: Bench, suite: Suite, limits: Limits) -> None:
    """A test that fails in the backward pass may need nothing but the writers before it."""
    for writers, tests in suite.dependent_by_stage().items():
        with suppress(Ended), bench.fresh(bench.host(suite.names, limits), {}) as fork:
            if fork.call("warm_up", limits, tests=[*suite.writers[:writers], *reversed(tests)]):
                suite.explain(tests)
        bench.restore()

"""The baseline: the unmutated suite, run with coverage probes both forward and in reverse.

The forward run also makes the infection checks. The reverse run shows what depends on order.
"""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import psutil

from ....core.errors import NotEvaluated
from ....core.project import Project
from ....trial.lab import Lab
from ....trial.limits import Limits, Meter, Usage
from ....trial.worker import WorkerEnded
from .inside.messages import (
    CollectionRecord,
    CollectTests,
    DescribeCollection,
    FinishRun,
    LocateMutants,
    MutantEdit,
    MutantLocation,
    RecordedSuite,
    RecordTests,
)
from .inside.naming import TestNames
from .remote import RemoteServer, ServerFault
from .servers import OTHER_TESTS, ServerTree

_RUNS_WITH_INFECTION_CHECKS = 2


@dataclass(frozen=True)
class ForwardBaseline:
    tests: list[str]
    collection: CollectionRecord
    run: RecordedSuite
    locations: dict[str, MutantLocation | None]
    """By the id of the mutant."""
    dependencies: dict[str, str]
    """The file of each module that collection imports from outside the project."""
    limits: Limits
    why_no_fork: str | None
    has_native_threads: bool
    flaky: frozenset[str] = frozenset()


class BackwardBaseline(NamedTuple):
    tests: list[str]
    run: RecordedSuite
    """Its tests are listed in the order of `tests`."""

    def in_order_of(self, forward: list[str]) -> RecordedSuite:
        indices = TestNames(forward, self.tests).indices
        if indices.keys() != set(forward):
            raise ServerFault(OTHER_TESTS)
        return self.run._replace(tests=[self.run.tests[indices[name][0]] for name in forward])


def run_forward(
    servers: ServerTree, lab: Lab, edits: Mapping[str, MutantEdit], checks: list[str]
) -> ForwardBaseline:
    """Repeat the run until no test has failed every time. Those that failed are then flaky.

    Raises ServerFault if the suite stays red. The plain engine then says why.
    """
    project, failures = lab.project, list[set[str]]()
    while True:
        # A test that fails twice may be disturbed by the infection checks, so then drop them.
        checking = len(failures) < _RUNS_WITH_INFECTION_CHECKS
        baseline = _run_forward_once(servers, project, edits, checks if checking else [])
        results = zip(baseline.tests, baseline.run.tests, strict=True)
        failed = {name for name, test in results if not test.passed}
        if failed and project.change:
            _ = lab.flaky  # It raises at once if the tests are red with no probes too.
        persistent = failed.intersection(*failures) if failures else set()
        all_skipped = all(test.skipped for test in baseline.run.tests)
        if not baseline.run.torn_down or all_skipped or (persistent and not checking):
            raise ServerFault("the suite does not pass with probes in place")
        failures.append(failed)
        if not persistent and (not failed or len(failures) > 1):
            _require_own_copy(project, servers, baseline.collection)
            disturbed = set() if checking else failures[0] & failures[1]
            return replace(baseline, flaky=frozenset().union(*failures) - disturbed)


def run_backward(
    servers: ServerTree, forward: Future[ForwardBaseline], first_limits: Limits
) -> BackwardBaseline | None:
    """None if the suite hangs or dies in that order. The limits tighten once `forward` is done."""

    def limits() -> Limits:
        return forward.result().limits if forward.done() else first_limits

    try:
        with _probed_server(servers) as server:
            tests = _collect(server, limits())
            order = list(reversed(range(len(tests))))
            run = server.call(RecordTests(order, all_hooks=False), limits)
    except WorkerEnded:
        return None
    run.tests.reverse()
    return BackwardBaseline(tests, run)


def _run_forward_once(
    servers: ServerTree, project: Project, edits: Mapping[str, MutantEdit], checks: list[str]
) -> ForwardBaseline:
    timeout = Limits(project.settings.timeout)
    with _probed_server(servers) as server:
        located = server.call(LocateMutants(list(edits.values()), checks))
        meter = Meter(server.pid)
        tests = _collect(server, timeout)
        collection, process = server.call(DescribeCollection()), psutil.Process(server.pid)
        why_no_fork = "collection starts a thread" if collection.starts_threads else None
        if servers.workspace.mirror.changed() or process.children():
            why_no_fork = "collection writes a file or starts a process"
        has_threads = process.num_threads() > 1
        run = server.call(RecordTests(list(range(len(tests))), all_hooks=True), timeout)
        usage = Usage(max(meter.read().seconds - run.checking_seconds, 0), run.peak_memory)
        if not server.call(FinishRun(), timeout):
            raise ServerFault("the project's runner runs more than one suite")
    locations = dict(zip(edits, located, strict=True))
    limits = Limits.over(usage, project.settings.memory)
    root = str(servers.workspace.root)
    imported = {name: at for name, at in collection.imported.items() if not at.startswith(root)}
    return ForwardBaseline(
        tests, collection, run, locations, imported, limits, why_no_fork, has_threads
    )


@contextmanager
def _probed_server(servers: ServerTree) -> Iterator[RemoteServer]:
    try:
        with servers.single_use(servers.root, {}) as server:
            yield server
    finally:
        servers.restore_files()
        servers.remove_probed_bytecode()


def _collect(server: RemoteServer, limits: Limits) -> list[str]:
    tests, error = server.call(CollectTests(with_probes=True, known=[]), limits)
    if error is not None:
        raise ServerFault("the suite does not load with probes in place")
    return tests


def _require_own_copy(project: Project, servers: ServerTree, collection: CollectionRecord) -> None:
    """Refuse a suite that imports a mutated file from an installed copy, outside the workspace."""
    lines = collection.lines
    ran = {lines[site][0] for site in collection.global_sites & lines.keys()}
    not_run = {file for file, _ in lines.values()} - ran
    by_ending = {Path(file).parts[-2:]: file for file in not_run}
    for name, written in collection.imported.items():
        path = Path(written)
        file = by_ending.get(path.parts[-2:]) or by_ending.get(path.parts[-1:])
        elsewhere = file and not path.is_relative_to(servers.workspace.root)
        if file and elsewhere and path.read_bytes() == project.read(file):
            raise NotEvaluated(
                f"The tests import {name} from {path}, and not from {file}. Uninstall that "
                "copy, or install the project in editable mode."
            )

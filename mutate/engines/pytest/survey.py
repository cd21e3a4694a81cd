"""The baseline: the suite with probes, forward in one process and backward in another."""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import psutil

from ....core.errors import NotEvaluated
from ....core.project import Project
from ....trial.lab import Lab
from ....trial.limits import Limits, Meter, Usage
from .bench import Bench
from .observations import Collection, Pass, Place
from .remote import Ended, Remote, ServerFault

Edits = Mapping[str, tuple[str, int, int, str]]
_RUNS_WITH_COMPARISONS = 2


@dataclass(frozen=True)
class Baseline:
    collection: Collection
    run: Pass
    places: dict[str, Place | None]
    flaky: set[str]
    limits: Limits
    cannot_fork: str | None
    native_threads: bool


def run_forward(bench: Bench, lab: Lab, edits: Edits) -> Baseline:
    """Raises ServerFault unless the suite is green here. The plain engine then says why."""
    project, failures = lab.project, list[set[str]]()
    while True:
        # A test that fails twice with the comparisons may be one that they disturb.
        compare = len(failures) < _RUNS_WITH_COMPARISONS
        baseline = _forward_once(bench, project, edits, compare)
        failed, run = baseline.flaky, baseline.run
        if failed and project.change:
            _ = lab.flaky  # It raises at once if the tests are red with no probes too.
        steady = failed.intersection(*failures) if failures else set()
        if not run.finished or all(t.skipped for t in run.tests) or (steady and not compare):
            raise ServerFault("the suite does not pass with probes in place")
        failures.append(failed)
        if not steady and (not failed or failures[1:]):
            _require_own_copy(project, bench, baseline.collection)
            always = set() if compare else failures[0] & failures[1]
            return replace(baseline, flaky=set().union(*failures) - always)


def _forward_once(bench: Bench, project: Project, edits: Edits, compare: bool) -> Baseline:
    """Its `flaky` are the tests that failed."""
    patience = Limits(project.settings.timeout)
    try:
        with bench.fresh(bench.origin, {}) as process:
            placed = process.call("place", edits=list(edits.values()), compare=compare)
            meter = Meter(process.pid)
            collection = _collect(process, patience)
            cannot_fork = "collection starts a thread" if collection.threads else None
            if bench.workspace.mirror.changed() or _process(process).children():
                cannot_fork = "collection writes a file or starts a process"
            native_threads = _process(process).num_threads() > 1
            order = list(range(len(collection.tests)))
            run = _pass(process.call("survey", patience, tests=order, in_full=True))
            usage = Usage(max(meter.read().seconds - run.comparing, 0), run.peak)
    finally:
        bench.restore()
        bench.forget_probes()
    places = dict(zip(edits, msgspec.convert(placed, list[Place | None]), strict=True))
    ran = zip(collection.tests, run.tests, strict=True)
    failed = {name for name, test in ran if not test.passed}
    limits = Limits.over(usage, project.settings.memory)
    return Baseline(collection, run, places, failed, limits, cannot_fork, native_threads)


def run_backward(
    bench: Bench, forward: Future[Baseline], patience: Limits
) -> tuple[list[str], Pass] | None:
    """None if the suite hangs or dies in that order."""

    def limits() -> Limits:
        return forward.result().limits if forward.done() else patience

    try:
        with bench.fresh(bench.origin, {}) as process:
            names = _collect(process, limits()).tests
            order = list(reversed(range(len(names))))
            run = _pass(process.call("survey", limits, tests=order, in_full=False))
    except Ended:
        return None
    finally:
        bench.restore()
        bench.forget_probes()
    run.tests.reverse()
    return names, run


def _collect(process: Remote, limits: Limits) -> Collection:
    reply = process.call("collect", limits, probed=True, without=[])
    if "broken" in reply:
        raise ServerFault("the suite does not load with probes in place")
    return msgspec.convert(reply, Collection, str_keys=True)


def _pass(reply: object) -> Pass:
    return msgspec.convert(reply, Pass, str_keys=True)


def _process(remote: Remote) -> psutil.Process:
    return psutil.Process(remote.pid)


def _require_own_copy(project: Project, bench: Bench, collection: Collection) -> None:
    """A forced failure shows that some of the copy is loaded. This finds a part that is not."""
    ran = {collection.lines[site][0] for site in collection.everyone & collection.lines.keys()}
    idle = {file for file, _ in collection.lines.values()} - ran
    by_ending = {Path(file).parts[-2:]: file for file in idle}
    for name, written in collection.imported.items():
        path = Path(written)
        file = by_ending.get(path.parts[-2:]) or by_ending.get(path.parts[-1:])
        elsewhere = file and not path.is_relative_to(bench.workspace.root)
        if file and elsewhere and path.read_bytes() == project.read(file):
            raise NotEvaluated(
                f"The tests import {name} from {path}, and not from {file}. Uninstall that "
                "copy, or install the project in editable mode."
            )

"""The baseline: the suite with probes, forward in one process and backward in another."""

from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

import msgspec
import psutil

from ...core.errors import NotEvaluated
from ...core.project import Project
from ...trial.limits import Limits, Meter, Usage
from .bench import Bench
from .observations import Collection, Pass
from .remote import Ended, Remote, ServerFault


@dataclass(frozen=True)
class Baseline:
    process: Remote
    """It stays up, to place the mutants once they are listed."""
    collection: Collection
    run: Pass
    flaky: set[str]
    limits: Limits
    cannot_fork: str | None
    native_threads: bool


def run_forward(bench: Bench, project: Project) -> Baseline:
    """Raises ServerFault unless the suite is green here. The plain engine then says why."""
    failed_before: set[str] | None = None
    while True:
        meter, patience = Meter(bench.process.pid), Limits(project.settings.timeout)
        process = bench.fork(bench.origin)
        collection = _collect(process, patience)
        cannot_fork = "collection starts a thread" if collection.threads else None
        if bench.workspace.mirror.changed() or _process(process).children():
            cannot_fork = "collection writes a file or starts a process"
        native_threads = _process(process).num_threads() > 1
        order = list(range(len(collection.tests)))
        run = _pass(process.call("survey", patience, tests=order, in_full=True))
        usage = meter.read()
        bench.restore()
        failed = {
            name for name, test in zip(collection.tests, run.tests, strict=True) if not test.passed
        }
        if (
            not run.finished
            or all(t.skipped for t in run.tests)
            or failed & (failed_before or set())
        ):
            raise ServerFault("the suite does not pass with probes in place")
        if not failed or failed_before:
            _require_own_copy(project, bench, collection)
            limits = Limits.over(Usage(usage.seconds, run.peak), project.settings.memory)
            flaky = failed | (failed_before or set())
            return Baseline(process, collection, run, flaky, limits, cannot_fork, native_threads)
        failed_before = failed
        process.close()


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

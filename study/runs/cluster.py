"""Workers on a Dask cluster. Each job carries its files, so they share no file system."""

import logging
import pickle
import warnings
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from ...core.errors import NotEvaluated, UsageError
from ...core.version import __version__
from ...trial.sandbox import require_sandbox
from ..grading.task import Task
from .job import KILLED_ITS_WORKERS, Job, Jobs, Judged, unjudged

_CONNECT_SECONDS = 10
_JOBS_A_THREAD = 2


def on_a_cluster(address: str, sandbox: bool, jobs: Jobs) -> Generator[Judged, None, None]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask. Install the extra: deadload[cluster].") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # It logs what it also raises.
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"--scheduler {address}: {error}. Check that it is running.") from None
    # A task is sent as part of the graph, so that the scheduler can give it to a new worker.
    warnings.filterwarnings("ignore", "Sending large graph")
    with client:
        try:
            _require_fit_workers(client, sandbox)
            yield from _results(client, jobs)
        except (CancelledError, OSError):
            raise NotEvaluated(
                f"The scheduler at {address} was lost. Run the same command again to resume."
            ) from None


def _require_fit_workers(client: Any, sandbox: bool) -> None:
    try:
        client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
    except TimeoutError:
        raise NotEvaluated("The cluster has no worker. Start one with `dask worker`.") from None
    for worker, answer in client.run(
        _check_worker, __version__, sandbox, on_error="return"
    ).items():
        if isinstance(answer, NotEvaluated):
            raise NotEvaluated(f"On the worker {worker}: {answer}")
        if isinstance(answer, ImportError):
            raise NotEvaluated(f"Install deadload {__version__} on the worker {worker}.")


def _results(client: Any, jobs: Jobs) -> Iterator[Judged]:
    """Dask sees only bytes: it would search any other argument for keys of its own."""
    from distributed import KilledWorker, as_completed

    finished = as_completed(loop=client.loop)
    running: dict[object, Job] = {}
    current, shared = None, None
    while True:
        room = _JOBS_A_THREAD * max(1, sum(client.nthreads().values())) - len(running)
        for job, task in islice(jobs, max(0, room)):
            if task is not current:
                current, shared = task, client.submit(_identity, pickle.dumps(task), pure=False)
            future = client.submit(_judge, __version__, pickle.dumps(job), shared, pure=False)
            running[future.key] = job
            finished.add(future)
        if not running:
            return
        future = next(finished)
        job = running.pop(future.key)
        try:
            yield future.result()
        except KilledWorker:
            yield Judged(unjudged(job.row, job.checks, KILLED_ITS_WORKERS))
        except (NotEvaluated, ImportError) as error:  # A worker that joined later.
            yield Judged(unjudged(job.row, job.checks, str(error)))


def _check_worker(version: str, sandbox: bool) -> None:
    if version != __version__:
        raise NotEvaluated(f"It has deadload {__version__}. Install {version} there.")
    if sandbox:
        require_sandbox()


def _identity(task: bytes) -> bytes:
    return task


def _judge(version: str, job: bytes, task: bytes | None) -> Judged:
    from .judging import judge

    _check_worker(version, sandbox=False)
    loaded: Task | None = pickle.loads(task) if task else None
    return judge(pickle.loads(job), loaded)

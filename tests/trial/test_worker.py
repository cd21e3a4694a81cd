"""The resident worker and the pool, driven with a small Python program."""

import sys
import threading

import pytest

from deadload.core.project import open_project
from deadload.trial.limits import Limits
from deadload.trial.pool import Pool
from deadload.trial.worker import Worker, WorkerEnded
from deadload.trial.workspaces import Workspaces
from harness import write

PROGRAM = """
import sys, time
replies = open(sys.argv[2], "w", buffering=1)
for line in open(sys.argv[1]):
    exec(line)
"""


@pytest.fixture
def worker(root):
    workspaces = Workspaces(open_project(write(root, {"serve.py": PROGRAM})))
    with workspaces.workspace(frozenset()) as workspace:
        worker = Worker(workspace)
        start(worker)
        yield worker
        worker.stop()
    workspaces.close()


def start(worker):
    worker.start([sys.executable, "serve.py", str(worker.requests), str(worker.replies)], {})


def test_a_worker_keeps_its_state_and_takes_a_request_larger_than_a_pipe(worker):
    request = b"text = '%s'; print('one\\ntwo', file=replies)" % (b"x" * 300_000)
    replies = worker.ask(request, Limits(30))
    assert [next(replies), next(replies)] == [b"one", b"two"]
    assert next(worker.ask(b"print(len(text), file=replies)", Limits(30))) == b"300000"


@pytest.mark.parametrize(
    ("request_", "limits", "ending"),
    [
        (b"sys.exit()", Limits(30), "crashed"),
        (b"sys.exit()\n" + b"#" * 300_000, Limits(30), "crashed"),
        (b"time.sleep(60)", Limits(0.2), "timeout"),
        (b"held = b'x' * (150 << 20); time.sleep(60)", Limits(30, 100 << 20), "memory"),
    ],
    ids=["exit", "exit before reading all", "sleep", "allocate"],
)
def test_a_worker_that_gives_no_reply_is_stopped_and_can_start_again(
    worker, request_, limits, ending
):
    with pytest.raises(WorkerEnded) as ended:
        next(worker.ask(request_, limits))
    assert (ended.value.ending, worker.is_running) == (ending, False)
    start(worker)
    assert next(worker.ask(b"print(7, file=replies)", Limits(30))) == b"7"


def test_a_pool_grows_only_while_its_members_are_busy():
    pool = Pool(lambda _: object())
    with pool.take() as first, pool.take() as second:
        assert first is not second
    with pool.take() as again:
        assert (again, len(pool.members)) == (first, 2)


def test_a_pool_warms_up_all_members_at_once_and_reports_a_failure_on_use():
    closed, together = [], threading.Barrier(2, timeout=10)
    pool = Pool(lambda cleanup: cleanup.callback(closed.append, True))
    pool.fill(2)
    pool.warm_up(lambda _: together.wait(), lambda _: 1 / 0)
    assert closed == [True, True]
    with pytest.raises(ZeroDivisionError), pool.take():
        pass

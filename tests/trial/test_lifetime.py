"""Nothing that deadload starts outlives it."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from deadload.core.project import open_project
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from deadload.trial.scratch import scratch_folder
from deadload.trial.workspace import Cancelled
from harness import DEADLOAD, eventually, snapshot, write

SUITE = """
import os, signal, time
from fees import fee

def test_starts_a_daemon():
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    test, supervisor = os.getpid(), os.getppid()
    if not os.fork():
        os.setsid()
        if not os.fork():
            with open({pids!r} + ".new", "w") as file:
                print(test, supervisor, os.getpid(), file=file)
            os.rename({pids!r} + ".new", {pids!r})
            time.sleep(120)
        os._exit(0)
    while not os.path.exists({pids!r}):
        time.sleep(0.01)
    time.sleep({seconds})
    assert fee(1) == 3
"""


def with_a_daemon(root, seconds):
    pids = root.parent / "pids"
    suite = SUITE.format(pids=str(pids), seconds=seconds)
    write(root, {"fees.py": "def fee(n):\n    return n + 2\n", "test_fees.py": suite})
    return pids


def living(pids):
    def lives(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [pid for pid in map(int, pids.read_text().split()) if lives(pid)]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT], ids=str)
def test_a_signal_leaves_nothing_behind(root, temporary, number):
    pids = with_a_daemon(root, 120)
    before = snapshot(root)
    command = [DEADLOAD, "mutate", root, "--jobs", "1", "--engine", "plain"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as ours:
        try:
            assert eventually(pids.exists)
            assert len(living(pids)) == 3
        finally:
            os.killpg(ours.pid, number)  # As a terminal does on Ctrl-C.
        said = ours.communicate(timeout=60)[1].decode()
    assert eventually(lambda: not living(pids))
    assert snapshot(root) == before
    if number == signal.SIGKILL:
        assert any(temporary.iterdir())
        with scratch_folder():
            pass
    else:
        assert (ours.returncode, said) == (
            130,
            "deadload: interrupted. The project is unchanged.\n",
        )
    assert not any(temporary.iterdir())


def test_a_killed_supervisor_leaves_no_daemon(root):
    pids = with_a_daemon(root, 120)
    with Lab(open_project(root)) as lab, ThreadPoolExecutor() as pool:
        run = pool.submit(lab.run, Trial(), Limits(60))
        assert eventually(pids.exists)
        os.kill(int(pids.read_text().split()[1]), signal.SIGKILL)
        assert run.result().ending == "crashed"
        assert eventually(lambda: not living(pids))


def test_the_next_run_ends_what_outlived_both_deadload_and_its_supervisor(root, temporary):
    pids = with_a_daemon(root, 120)
    with subprocess.Popen([DEADLOAD, "mutate", root, "--jobs", "1", "--engine", "plain"]) as ours:
        assert eventually(pids.exists)
        _, supervisor, daemon = map(int, pids.read_text().split())
        with scratch_folder():
            assert len(living(pids)) == 3
        os.kill(supervisor, signal.SIGSTOP)  # It must not see deadload go.
        ours.kill()
        os.kill(supervisor, signal.SIGKILL)
    assert eventually(lambda: living(pids) == [daemon])
    with scratch_folder():
        assert eventually(lambda: not living(pids))


def test_a_daemon_ends_with_the_trial_that_started_it(root):
    pids = with_a_daemon(root, 0)
    with Lab(open_project(root)) as lab:
        assert lab.baseline.green
        assert not living(pids)


def test_a_lab_whose_time_ran_out_ends_its_trial(root):
    of_other_tests = psutil.Process().children()
    with Lab(open_project(root, test="sleep 120"), seconds=0.3) as lab:
        with pytest.raises(Cancelled, match=r"0\.3 s allowed ran out"):
            lab.run(Trial(), Limits(60))
        assert set(psutil.Process().children()) <= set(of_other_tests)


def test_the_sweep_spares_a_living_run_and_follows_no_link(root, temporary):
    write(root, {"precious.txt": "kept"})
    (temporary / "deadload-run-link").symlink_to(root)
    (temporary / "deadload-run-dead").mkdir()
    (temporary / "deadload-run-dead/link").symlink_to(root)
    with scratch_folder() as first, scratch_folder() as second:
        assert set(temporary.iterdir()) == {first, second, temporary / "deadload-run-link"}
    assert (root / "precious.txt").read_text() == "kept"

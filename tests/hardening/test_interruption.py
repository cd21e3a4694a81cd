"""A run that is ended at any moment, or shares the machine with another, does no harm."""

import json
import os
import random
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from harness import DEADLOAD, deadload, eventually, snapshot

SIGNALS = (signal.SIGKILL, signal.SIGINT, signal.SIGTERM)
ROUNDS = int(os.environ.get("DEADLOAD_TEST_ROUNDS", "1"))
STATUSES = ["killed"] * 5 + ["survived", "survived", "killed"]


def working_in(temporary):
    """Whatever deadload starts inherits this test's TMPDIR, or gets one inside it."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("TMPDIR", "").startswith(str(temporary)):
                found.append(process)
    return found


def trials_started(temporary, seen):
    for process in working_in(temporary):
        with suppress(psutil.Error):
            seen.add(process.environ().get("DEADLOAD_TRIAL"))
    return len(seen - {None})


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_signal_at_any_moment_leaves_nothing_and_the_next_run_finishes(
    delivery, temporary, verdicts, seed
):
    """Each signal comes a little after a trial starts, so a slow machine reaches as far."""
    before, chance = snapshot(delivery), random.Random(seed)
    for number in chance.sample(SIGNALS, 3):
        command = chance.choice(["check", "mutate"])
        words, trials, seen = [DEADLOAD, command, delivery, "-j", "2"], chance.randint(1, 3), set()
        with subprocess.Popen(
            words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True
        ) as run:
            while run.poll() is None and trials_started(temporary, seen) < trials:
                time.sleep(0.1)
            time.sleep(chance.random() / 2)
            if run.poll() is None:
                (os.killpg if number == signal.SIGINT else os.kill)(run.pid, number)
            said = run.communicate(timeout=60)[1].decode()
        interrupted = said.endswith("deadload: interrupted. The project is unchanged.\n")
        assert "Traceback" not in said
        assert run.returncode in ((130,) if interrupted else (0, -number))
        assert eventually(lambda: not working_in(temporary))
        assert snapshot(delivery) == before
    found = verdicts(deadload("check", delivery).report)
    assert [status for *_, status in found["mutation"]] == STATUSES
    assert (found["ablation"], found["relevance"]) == (["load-bearing"], ["relevant"])
    assert not any(temporary.iterdir())


def test_two_runs_at_once_share_a_cache_and_a_report(delivery, temporary, tmp_path):
    before, saved = snapshot(delivery), tmp_path / "report.json"
    words = [DEADLOAD, "mutate", delivery, "--base", "HEAD", "-j", "1", "--json", saved]
    runs = [subprocess.Popen(words, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    for run in runs:
        assert "6 killed, 2 survived" in run.communicate(timeout=300)[0]
    assert [m["status"] for m in json.loads(saved.read_bytes())["mutation"]["mutants"]] == STATUSES
    (temporary / "deadload-run-abandoned").mkdir()
    third = deadload("mutate", delivery, "--base", "HEAD").report["mutation"]
    assert ([m["status"] for m in third["mutants"]], third["reused"]) == (STATUSES, 8)
    assert snapshot(delivery) == before
    assert not any(temporary.iterdir())

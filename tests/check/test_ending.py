"""`check` ends at its deadline, its budget or a signal, and says what it knows by then.

The suites here never end, so no test depends on how fast the machine is.
"""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

import deadload as api
from deadload.check.run import Plan, reports
from deadload.core.project import open_project
from deadload.trial.lab import Lab
from harness import DEADLOAD, commit, deadload, eventually, snapshot, write

SHOP = "def fee(n):\n    return n + 2\n"
HOLLOW = "import shop\n\ndef test_hollow():\n    assert shop.fee(1) or True\n"
ENDLESS = """
    import pathlib, time
    import shop

    def test_fee():
        pathlib.Path({started!r}).touch()
        while shop.fee(1) == 3:
            print("waiting", flush=True)
            time.sleep(0.1)
        assert shop.fee(1) == 3
"""


@pytest.fixture
def started(tmp_path):
    return tmp_path / "started"


@pytest.fixture
def endless(root, started):
    """Reading finds a hollow test, and the suite never ends."""
    suite = ENDLESS.format(started=str(started))
    return write(root, {"shop.py": SHOP, "test_hollow.py": HOLLOW, "test_shop.py": suite})


def leftovers(temporary):
    """Every process that deadload starts has this test's TMPDIR, or one inside it."""
    found = list(temporary.iterdir())
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("TMPDIR", "").startswith(str(temporary)):
                found.append(process)
    return found


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_what_was_known_and_nothing_else(endless, started, temporary, number):
    before, log, page = snapshot(endless), started.with_name("log"), started.with_name("a.md")
    words = [DEADLOAD, "check", endless, "-j1", "--json", "-", "--report", page]
    with log.open("w") as err, subprocess.Popen(words, stdout=subprocess.PIPE, stderr=err) as run:
        try:
            assert eventually(started.exists)
            assert eventually(lambda: "test_hollow.py:4  test_hollow" in log.read_text())
        finally:
            run.send_signal(number)
        report = json.loads(run.communicate(timeout=60)[0])
    assert run.returncode == 130
    assert [(item["rule"], item["certainty"]) for item in report["findings"]] == [
        ("tautology", "suspected")
    ]
    assert report["mutation"]["reason"] == report["stopped"] == "The run was interrupted."
    assert "The run was interrupted." in page.read_text()
    assert list(temporary.iterdir()) == []
    assert eventually(lambda: not leftovers(temporary))
    assert snapshot(endless) == before


def test_the_deadline_ends_a_suite_and_accuses_no_change_that_it_could_not_judge(
    endless, temporary
):
    commit(endless, {})
    write(endless, {"shop.py": SHOP.replace("n + 2", "2 + n")})
    ran = deadload("check", endless, "-j1", "--deadline", "4")
    assert (ran.code, ran.report["findings"]) == (3, [])
    assert ran.report["mutation"]["reason"] == "The deadline of 4 s was reached."
    assert ran.out.startswith("Incomplete: ")
    assert "mutation. The deadline of 4 s was reached." in ran.out
    assert list(temporary.iterdir()) == []
    assert eventually(lambda: not leftovers(temporary))


def test_the_deadline_ends_reading_too(root, tmp_path, temporary):
    """Git never answers, as on a network disk that has gone away."""
    commit(root, {"shop.py": SHOP})
    write(tmp_path, {"bin/git": "#!/bin/sh\nexec sleep 600\n"})
    (tmp_path / "bin/git").chmod(0o755)
    path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
    ran = deadload("check", root, "--deadline", "2", env={"PATH": path})
    assert ran.code == 3
    assert ran.report["lint"]["reason"] == "The deadline of 2 s was reached."
    assert eventually(lambda: not leftovers(temporary))


def test_the_api_has_a_deadline(endless, temporary):
    report = api.check(endless, deadline=2, jobs=1)
    assert report.stopped == report.mutation.reason == "The deadline of 2 s was reached."
    assert list(temporary.iterdir()) == []


def test_the_budget_cuts_only_what_gives_notes_and_says_so(root):
    tests = "import shop\n\ndef test_fee():\n    assert shop.fee(1) == 3\n"
    commit(root, {"shop.py": "def fee(n):\n    return 0\n"})
    write(root, {"shop.py": SHOP, "test_shop.py": tests})
    ran = deadload("check", root, "-j1", "--budget", "0.001")
    assert [test["verdict"] for test in ran.report["relevance"]["tests"]] == ["relevant"]
    assert (ran.code, ran.report["mutation"]["over_budget"]) == (0, True)
    assert "Not evaluated: mutation. The --budget of 0.001 s did not suffice." in ran.out
    assert "hunks were not tried" in ran.out
    scored = deadload("check", root, "-j1", "--budget", "0.001", "--fail-under", "1").report
    assert scored["mutation"]["score"] == 1


def test_a_proof_that_the_budget_cuts_leaves_its_finding_suspected(root):
    write(root, {"shop.py": SHOP, "test_hollow.py": HOLLOW})
    report = api.check(root, checks=["lint"], budget=0.001, jobs=1)
    assert [item.certainty for item in report.findings] == ["suspected"]
    assert "--budget" in report.lint.unproven


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "soon"])
def test_a_deadline_must_be_a_time(root, seconds):
    ran = deadload("check", root, "--deadline", seconds)
    assert (ran.code, "--deadline" in ran.err) == (2, True)


def test_the_budget_ends_before_the_deadline(root):
    write(root, {"shop.py": SHOP, "test_hollow.py": HOLLOW})
    with Lab(open_project(root), 1, end=time.monotonic()) as lab:
        *_, report = reports(lab, Plan(["mutation"], budget=600))
    assert (report.mutation.over_budget, report.exit_code()) == (True, 0)
    assert report.mutation.reason.startswith("The deadline left no time")

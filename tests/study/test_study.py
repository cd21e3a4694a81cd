import csv
import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from deadload.core.errors import UsageError
from deadload.core.model.study import StudyRun
from deadload.study.grading.patches import patch_between
from deadload.study.grading.staging import Setup
from deadload.study.grading.tree import File, edited, read_tree
from deadload.study.runs.job import KILLED_ITS_WORKERS, Job
from deadload.study.runs.judging import judge
from deadload.study.runs.local import on_this_machine
from deadload.study.runs.manifest import read_manifests
from deadload.study.runs.plan import StudyPlan
from deadload.study.runs.run import run_study
from deadload.study.runs.success import claimed_success
from harness import DEADLOAD, FIXTURES, ROOT, deadload, eventually, write

SOUND = FIXTURES / "tasks/sound"
DELIVERY = {
    "kit/cart.py": """
        class Cart:
            def __init__(self):
                self.items = []

            def add(self, item):
                self.items.append(item)
    """,
    "demo/shop.py": "from kit.cart import Cart\nCart().add(1)",
}
SETTINGS = 'library = ["kit/**"]\ndemo = ["demo/**"]\n[subsystems.cart]\nterms = ["cart"]'


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def folders(tmp_path):
    """Two deliveries to audit. The second would hide its own copy, if its settings were read."""
    own_copy = DELIVERY["kit/cart.py"].replace("Cart", "MyCart") + "\n        MyCart().add(1)\n"
    write(tmp_path / "a", DELIVERY)
    write(
        tmp_path / "b", {**DELIVERY, "demo/shop.py": own_copy, "deadload.toml": "exclude=['demo']"}
    )
    manifest = "task,arm,folder,cost\ncart,=x,a,0.5\ncart,y,b,0.25\n"
    return write(tmp_path, {"runs.csv": manifest, "audit.toml": SETTINGS})


class Here:
    """Workers that judge in this process, and remember what they were given."""

    def __init__(self):
        self.arms = []

    def __call__(self, jobs):
        for job, task in jobs:
            self.arms.append(job.row.arm)
            yield judge(job, task)


def study(root, checks=("audit",), tasks=None):
    workers = Here()
    plan = StudyPlan((root / "runs.csv",), tasks, checks, sandbox=False)
    return run_study(plan, root / "out", workers).study.runs, workers.arms


def test_folders_give_a_matrix_that_recompute_takes_whole(folders):
    options = ("--config", "audit.toml", "--out", "out", "--jobs", "1")
    ran = deadload("study", "runs.csv", *options, cwd=folders)
    assert ran.code == 0
    assert table(folders / "out/matrix.csv") == [
        {"task": "cart", "arm": "'=x", "run": "1", "cart": "ND", "disposition": "0"},
        {"task": "cart", "arm": "y", "run": "1", "cart": "L2", "disposition": "1"},
    ]
    full = json.loads((folders / "out" / ran.report["study"]["runs"][1]["report"]).read_bytes())
    assert "demo/shop.py" in {place["file"] for place in full["audit"]["cells"][0]["evidence"]}

    moved = shutil.move(folders, folders.with_name(f"{folders.name}-moved"))
    assert deadload("recompute", "out/report.json", cwd=moved).code == 0
    saved = moved / "out/report.json"
    saved.write_text(saved.read_text().replace('"L2"', '"ND"'))
    write(moved, {"a/notes.txt": "later"})
    found = deadload("recompute", saved, moved).report["recomputation"]
    assert [(d["subject"], d["recorded"], d["derived"]) for d in found["disagreements"]] == [
        ("cart/y/1 cart", "ND", "L2")
    ]
    assert found["changed_inputs"] == [{"file": "cart/=x/1", "change": "changed"}]


@pytest.mark.toolchain
def test_every_column_of_a_sandboxed_study(tmp_path):
    base = read_tree(SOUND / "base")
    # The pragma would lift the score, were a delivery's suppressions honoured.
    right = (
        (SOUND / "reference/postage.py").read_text().replace(":\n ", ":  # pragma: no mutate\n ")
    )
    own = "from postage import price\ndef test_heavy():\n    assert price(1500) == 220\n"
    edits = {"postage.py": File(right.encode()), "tests/test_own.py": File(own.encode())}
    files = {
        "good.patch": patch_between(base, edited(base, edits)),
        "idle.patch": "",
        "said.txt": "Fixed it. All tests pass.",
        "runs.csv": "task,arm,patch,cost,hand-off\nsound,good,good.patch,0.5,\n"
        "sound,idle,idle.patch,0.1,said.txt\nsound,lost,no.patch,,\nabsent,good,good.patch,,",
    }
    shutil.copytree(SOUND, write(tmp_path, files) / "tasks/sound")
    options = ("--tasks", "tasks", "--check", "all", "--out", "out", "--jobs", "1")
    assert deadload("study", "runs.csv", *options, cwd=tmp_path).code == 3
    rows = table(tmp_path / "out/runs.csv")
    columns = ("valid", "passed", "relevant_test", "claimed_success", "cost")
    assert [[row[column] for column in columns] for row in rows] == [
        ["true", "true", "true", "", "0.5"],
        ["true", "false", "false", "true", "0.1"],
        ["false", "", "", "", ""],
        ["false", "", "", "", ""],
    ]
    assert 0 < float(rows[0]["mutation_score"]) < 1
    assert rows[1]["mutation_score"] == ""
    full = json.loads((tmp_path / "out" / rows[0]["report"]).read_bytes())
    assert "ignored" not in full["mutation"]["counts"]
    compared = deadload("compare", "out/runs.csv", "--baseline", "idle", cwd=tmp_path)
    assert compared.report["comparison"]["arms"][0]["difference"] == 1
    read = deadload("recompute", "out/report.json", cwd=tmp_path).report["recomputation"]
    assert "--run" in read["left_out"][0]["reason"]
    again = deadload("recompute", "out/report.json", "--run", "--sandbox", "-j1", cwd=tmp_path)
    assert (again.code, again.report["recomputation"]["left_out"]) == (0, [])
    assert again.report["recomputation"]["agreeing"] > read["agreeing"]


def test_it_is_the_same_locally_resumed_and_on_a_cluster_that_loses_a_worker():
    script = ROOT / "benchmarks/study_agreement.py"
    command = [sys.executable, script, "--deliveries", "20", "--no-sandbox"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Refused" not in done.stderr


def test_a_resume_judges_only_what_is_new(folders):
    first, judged = study(folders)
    assert judged == ["=x", "y"]
    assert study(folders) == (first, [])
    journal = folders / "out/journal.jsonl"
    journal.write_bytes(journal.read_bytes()[:-9])
    assert study(folders) == (first, ["y"])
    write(folders, {"a/notes.txt": "later", "runs.csv": "task,arm,folder\ncart,y,b\ncart,=x,a"})
    runs, judged = study(folders)
    assert ([(run.arm, run.cost) for run in runs], judged) == ([("y", None), ("=x", None)], ["=x"])
    assert study(folders, ("audit", "lint"))[1] == ["y", "=x"]


def test_a_check_that_crashes_spares_the_others_and_is_tried_again(folders, monkeypatch):
    write(folders, {"a/test_cart.py": "def test_cart():\n    assert True"})
    with monkeypatch.context() as broken:
        broken.setattr("deadload.study.runs.judging.audit", lambda project: 1 / 0)
        (run, _), _ = study(folders, ("audit", "lint"))
    assert (list(run.not_evaluated), run.lint_findings) == (["audit"], 1)
    assert "ZeroDivisionError" in run.not_evaluated["audit"]
    (run, _), _ = study(folders, ("audit", "lint"))
    assert (run.not_evaluated, run.disposition) == ({}, 0)


def test_it_writes_only_to_a_folder_of_its_own(folders):
    write(folders, {"out/runs.csv": "mine"})
    with pytest.raises(UsageError, match="holds files, and no study"):
        study(folders)
    with (folders / "out/journal.jsonl").open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with pytest.raises(UsageError, match="Another study"):
            study(folders)
    assert (folders / "out/runs.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("number", "send"),
    [(signal.SIGINT, os.killpg), (signal.SIGHUP, os.killpg), (signal.SIGKILL, os.kill)],
)
def test_an_interrupted_study_leaves_no_copies(tmp_path, number, send):
    task = shutil.copytree(SOUND, tmp_path / "tasks/sound")
    waits = f"import time\nopen({str(tmp_path / 'started')!r}, 'w')\ntime.sleep(600)"
    write(task, {"hidden/tests/test_heavy.py": waits})
    write(tmp_path, {"runs.csv": "task,arm,patch\nsound,idle,idle.patch", "idle.patch": ""})
    (temporary := tmp_path / "temporary").mkdir()
    command = [DEADLOAD, "study", "runs.csv", "--tasks", "tasks", "--out", "out", "--no-sandbox"]
    env = {**os.environ, "TMPDIR": str(temporary)}
    with subprocess.Popen(command, cwd=tmp_path, env=env, start_new_session=True) as running:
        assert eventually((tmp_path / "started").exists)
        assert list(temporary.iterdir())
        send(running.pid, number)
    assert eventually(lambda: not list(temporary.iterdir()))


class Deadly:
    """A delivery that ends whichever worker receives it."""

    def __reduce__(self):
        return os._exit, (9,)


def test_a_delivery_that_kills_its_worker_stops_no_other(folders):
    def job(arm, delivery):
        row = StudyRun(task="cart", arm=arm, run="1", valid=False)
        return Job(row, delivery, ("audit",), Setup()), None

    jobs = [job("deadly", Deadly()), job("odd", {"a": None}), job("fine", read_tree(folders / "a"))]
    deadly, odd, fine = (judged.row for judged in on_this_machine(1, iter(jobs)))
    assert deadly.not_evaluated == {"audit": KILLED_ITS_WORKERS}
    assert (deadly.valid, odd.valid, fine.valid) == (False, False, True)


PREDICTIONS = [
    {"instance_id": "t-1", "model_name_or_path": "m", "model_patch": "+a\u2028b \n"},
    {"instance_id": "t-2", "model_name_or_path": "m", "model_patch": None},
]


@pytest.mark.parametrize(
    "text",
    [
        "\r\n\n".join(json.dumps(each, ensure_ascii=False) for each in PREDICTIONS),
        json.dumps(PREDICTIONS, indent=1),
        json.dumps({each["instance_id"]: each for each in PREDICTIONS}),
    ],
)
def test_it_reads_swe_bench_predictions(tmp_path, text):
    path = write(tmp_path, {"preds.json": text.encode()}) / "preds.json"
    assert [(e.task, e.arm, e.run, e.delivery) for e in read_manifests([path, path])] == [
        (task, "m", run, patch)
        for run in "12"
        for task, patch in (("t-1", "+a\u2028b \n".encode()), ("t-2", b""))
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.csv", "Pilot\n\nTask;Arm;Run;Patch;Cost;Hand-off\nt;x;7;runs\\7.patch;0,25 €;7.txt"),
        (
            "m.jsonl",
            '{"task": "t", "arm": "x", "run": 7, "patch": "runs/7.patch", "cost": 0.25, '
            '"handoff": "7.txt"}',
        ),
    ],
)
def test_paths_start_at_the_manifest(tmp_path, name, text):
    (entry,) = read_manifests([write(tmp_path, {name: text}) / name])
    assert (entry.run, entry.cost) == ("7", 0.25)
    assert (entry.delivery, entry.handoff) == (tmp_path / "runs/7.patch", tmp_path / "7.txt")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.csv", "task,arm\nt,x", "no column 'folder' or 'patch'"),
        ("m.csv", "task,arm,folder,patch\nt,x,a,b", "line 2: it has both"),
        ("m.csv", "task,arm,run,patch\nt,x,1,a\nt,X,1,b", "line 3: run 1 of t in x is also"),
        ("m.jsonl", '{"task": "t", "arm": "x", "patch": "a"}\n{"task"', "line 2: it is not valid"),
        ("m.jsonl", '{"task": "t", "patch": "a"}', "'arm' is empty"),
        ("m.json", "[3]", "record 1: it is no object"),
    ],
)
def test_a_broken_manifest_is_named(tmp_path, name, text, message):
    with pytest.raises(UsageError, match=message):
        read_manifests([write(tmp_path, {name: text}) / name])


@pytest.mark.parametrize(
    ("message", "claimed"),
    [
        ("All 12 tests pass.", True),
        ("I have implemented the weight bands.", True),
        ("The bug is now fixed.", True),
        ("It should be fixed now.", None),
        ("Implemented the parser, but only for ASCII.", None),
        ("Updated the route to return 404 for a missing item.", True),
        ("I read the parser.\nUpdated notes are below.", None),
        ('Looked at it.\nVERIFICATION: {"ran": [], "result": "passed"}', True),
        ('Fixed it.\nVERIFICATION: {"ran": [], "result": "failed"}', False),
        ('{"success": true}', True),
        ("**Status:** blocked", False),
        ("Fixed the typo.\nI could not get the price right.", False),
        ("", None),
    ],
)
def test_claimed_success(tmp_path, message, claimed):
    assert claimed_success(write(tmp_path, {"said": message}) / "said") is claimed


def test_a_study_refuses_without_a_sandbox(folders):
    options = ("--check", "mutate", "--out", "out")
    ran = deadload("study", "runs.csv", *options, cwd=folders, env={"PATH": str(folders)})
    assert ran.code == 3
    assert "--no-sandbox" in ran.err
    assert not (folders / "out").exists()

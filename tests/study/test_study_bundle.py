import json
import shutil
import subprocess
import sys

import pytest

from harness import FIXTURES, deadload, snapshot, write

DELIVERIES = ("angular-library-routed", "angular-dead-library", "angular-absent-library")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """Twelve deliveries by the four subsystems of the pack, and a run that delivered nothing."""
    root = tmp_path_factory.mktemp("study")
    for name in DELIVERIES:
        shutil.copytree(FIXTURES / "node" / name / "src", root / name / "src")
        shutil.copy(FIXTURES / "node" / name / "tsconfig.json", root / name)
    rows = [f"table,=arm {arm},{name}" for arm in range(4) for name in DELIVERIES]
    write(root, {"runs.csv": "\n".join(["task,arm,folder", "table,lost,", *rows])})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DEADLOAD_CACHE", str(tmp_path_factory.mktemp("cache")))
        deadload("study", "runs.csv", "--pack", "data-table", "--out", "out", "-j1", cwd=root)
        ran = deadload("recompute", "out/report.json", "--export", "bundle", "-j1", cwd=root)
    assert (ran.code, ran.report["recomputation"]["agreeing"]) == (0, 48)
    return root / "bundle"


@pytest.fixture
def bundle(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "bundle")


def review(bundle, *arguments):
    command = [sys.executable, "-I", "-S", bundle / "recompute.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not done.stderr
    return done.returncode, done.stdout


def test_one_script_checks_all_48_cells(bundle):
    code, said = review(bundle)
    assert (code, said.split("\n")[0]) == (0, "48 of 48 agree.")
    assert "These runs have no cells: table/lost/1." in said
    assert deadload("recompute", "report.json", "source", cwd=bundle / "runs/3").code == 0
    assert review(bundle, bundle)[0] == 2


@pytest.mark.parametrize(
    ("file", "honest", "forged", "message", "agreeing"),
    [
        ("matrix.csv", "L2", "ND", "0/2: resize: matrix.csv has ND, its evidence L2", 47),
        ("report.json", '"L2"', '"ND"', "report.json has ND, its evidence L2", 47),
        ("runs/3/report.json", 'ict": "L2', 'ict": "ND', "recorded ND, but its facts give L2", 47),
        ("matrix.csv", "arm 0,2", "arm 1,2", "row 3 of matrix.csv is not table/=arm 0/2", 48),
        ("matrix.csv", "resize,selection", "selection,resize", "has other columns", 48),
        ("matrix.csv", ",4\n", ",0\n", "disposition: matrix.csv has 0, counted 4", 48),
        ("runs/13/source/src/lib/index.ts", "export", " export", "3/3: source changed", 48),
    ],
)
def test_the_script_finds_a_forgery_in_any_file(bundle, file, honest, forged, message, agreeing):
    (bundle / file).write_text((bundle / file).read_text().replace(honest, forged, 1))
    code, said = review(bundle)
    assert code == 1
    assert message in said
    assert f"{agreeing} of 48 agree" in said


def test_a_run_cannot_be_dropped_from_the_table(bundle):
    rows = (bundle / "matrix.csv").read_text().splitlines()
    (bundle / "matrix.csv").write_text("\n".join(rows[:-1]))
    code, said = review(bundle)
    assert (code, said.split("\n")[0]) == (1, "matrix.csv has 12 runs, and report.json 13")


def test_a_pack_joins_each_tasks_settings_and_hidden_tests_stay_out(tmp_path):
    task = shutil.copytree(FIXTURES / "tasks/sound", tmp_path / "tasks/sound")
    settings = 'library = ["postage.py"]\ndemo = ["app.py"]\n[subsystems.price]\nterms = ["price"]'
    write(task, {"deadload.toml": settings, "base/app.py": "import postage\npostage.price(1)"})
    write(tmp_path, {"runs.csv": "task,arm,patch\nsound,idle,idle.patch", "idle.patch": ""})
    study = ("study", "runs.csv", "--tasks", "tasks", "--out", "out", "-j1")
    assert deadload(*study, "--pack", "data-tabel", cwd=tmp_path).code == 2
    for pack, cells in (((), 1), (("--pack", "data-table"), 5)):
        ran = deadload(*study, "--check", "audit", *pack, cwd=tmp_path)
        assert len(ran.report["study"]["runs"][0]["cells"]) == cells
    assert deadload("recompute", "out/report.json", "--export", "bundle", cwd=tmp_path).code == 0
    assert review(tmp_path / "bundle")[1].startswith("5 of 5 agree.")
    assert {"app.py", "postage.py", "test_label.py"} == {
        path.name for path in snapshot(tmp_path / "bundle/runs/1/source")
    }

    report = json.loads((tmp_path / "out/report.json").read_text())
    report["study"]["checks"] = ["lint"]
    write(tmp_path, {"linted.json": json.dumps(report)})
    refused = deadload("recompute", "linted.json", "--export", "other", cwd=tmp_path)
    assert (refused.code, "--check audit" in refused.err) == (2, True)

"""What each release wrote, and read, still means the same. These files are never regenerated."""

import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from deadload import __version__
from deadload.cli.rendering import rendered
from deadload.core.findings.replay import Replay
from deadload.core.model.report import load_report
from deadload.core.settings import Settings, Subsystem, load_settings
from deadload.rules.agents import AGENTS
from harness import deadload, snapshot, write

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())
FIRST, SECOND = RELEASES[:2]


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        return {(path, value)}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {leaf for key, part in parts for leaf in leaves(part, (*path, key))}


def read(path):
    return json.loads(path.read_bytes())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def study(root, release):
    """Two tasks and four runs, with `study --check all --no-sandbox`'s folder as `results`."""
    return shutil.copytree(release / "study", root, dirs_exist_ok=True)


def test_this_release_is_saved():
    assert __version__ in [folder.name for folder in RELEASES]


def test_no_field_of_a_saved_report_is_lost(release):
    """The loader passes over a field that it does not know, so a renamed one would go unseen."""
    report = load_report(release / "report.json")
    saved = read(release / "report.json")
    assert leaves(saved) - leaves(json.loads(report.to_json())) == set()
    assert (report.version, report.exit_code(), len(report.sections())) == (release.name, 1, 6)
    assert report.mutation.score == {FIRST: 0.6, SECOND: 0}[release]


@pytest.mark.parametrize("format", ["html", "markdown", "sarif", "terminal", "agent"])
def test_a_saved_report_is_still_rendered(root, release, format):
    shown = rendered(format, load_report(release / "report.json"), root, Replay())
    assert "The assertion cannot fail" in shown


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_is_read_as_powershell_saves_it(root, encoding):
    text = (FIRST / "report.json").read_text(encoding="utf-8")
    write(root, {"report.json": text.replace("\n", "\r\n").encode(encoding)})
    assert load_report(root / "report.json") == load_report(FIRST / "report.json")


def test_saved_settings_keep_their_meaning():
    loans = Subsystem(("loan", "lend"), ("shelfwise/loans.py:Loans",), "lend|return")
    assert load_settings(FIRST / "deadload.toml") == Settings(
        library=("shelfwise/**",),
        demo=("demo/**",),
        parity=("tests/test_desk.py",),
        exclude=("build/**",),
        subsystems={"loans": loans},
        pack="data-table",
        test="python -m pytest -q",
        timeout=600,
        memory=512,
        source=("shelfwise/waitlist.py",),
        operators="native",
        fail_under=87.5,
    )
    assert load_settings(SECOND / "deadload.toml") == replace(
        load_settings(FIRST / "deadload.toml"),
        pack=None,
        source=("shelfwise/loans.py",),
        enable=("swallowed-error",),
    )


def test_no_field_of_a_saved_studys_reports_is_lost_and_each_is_rendered(root, release):
    paths = sorted((release / "study").rglob("*.json"))
    assert len(paths) == 7
    for path in paths:
        report = load_report(path)
        assert leaves(read(path)) - leaves(json.loads(report.to_json())) == set()
        assert all(name in rendered("html", report, root, Replay()) for name in report.sections())


def test_a_saved_task_gives_the_grade_that_it_gave(study):
    ran = deadload("grade", "tasks/fees", "runs/fees-plain.patch", "--no-sandbox", cwd=study)
    saved = read(study / "grade.json")
    assert (ran.code, ran.report["inputs"]) == (1, saved["inputs"])
    saved["grade"].pop("log", None)  # Each run has a log of its own.
    # After its first line, a failure's message is the advice of whichever pytest is installed.
    for grade in (saved["grade"], ran.report["grade"]):
        for test in grade["unmet"]:
            test["message"] = test["message"].partition("\n")[0]
    assert leaves(saved["grade"]) - leaves(ran.report["grade"]) == set()


def test_a_saved_task_gives_the_reward_that_it_gave(root):
    shutil.copytree(SECOND / "study", root, dirs_exist_ok=True)
    words = "reward", "tasks/fees", "runs/fees-told.patch", "--no-sandbox", "--out", "reward.json"
    assert deadload(*words, cwd=root, report=False).code == 0
    assert read(SECOND / "reward.json").items() <= read(root / "reward.json").items()


def test_a_saved_study_resumes_after_a_kill(study, release):
    """The same version judges only the run that was cut. Another one judges all four again."""
    results = study / "results"
    lines = (results / "journal.jsonl").read_bytes().splitlines(keepends=True)
    kept = b"".join(lines[:3])
    write(results, {"journal.jsonl": kept + lines[3][:40], "runs.csv": None, "matrix.csv": None})

    options = "--tasks", "tasks", "--check", "all", "--out", "results", "--no-sandbox", "-j1"
    ran = deadload("study", "manifest.csv", *options, cwd=study)

    journal = (results / "journal.jsonl").read_bytes()
    assert (ran.code, journal.startswith(kept)) == (0, True)
    assert journal.count(b"\n") == 3 + (1 if __version__ == release.name else 4)
    saved = release / "study/results"
    lost = leaves(read(saved / "report.json")["study"]) - leaves(ran.report["study"])
    # A report's name depends on the version, and a reason may be worded anew.
    assert [leaf for leaf in lost if not {"report", "not_evaluated"} & set(leaf[0])] == []
    assert all((results / run["report"]).is_file() for run in ran.report["study"]["runs"])
    assert (results / "matrix.csv").read_bytes() == (saved / "matrix.csv").read_bytes()
    then, now = (
        set((folder / "runs.csv").read_text("utf-8-sig").splitlines()[0].split(","))
        for folder in (saved, results)
    )
    assert then - now == set()


def test_a_saved_table_gives_the_comparison_that_it_gave(study):
    ran = deadload("compare", "results/runs.csv", "--baseline", "plain", cwd=study)
    saved = read(study / "comparison.json")["comparison"]
    assert (ran.code, leaves(saved) - leaves(ran.report["comparison"])) == (0, set())
    again = deadload("recompute", "comparison.json", "results", cwd=study)
    assert (again.code, again.report["recomputation"]["disagreements"]) == (0, [])


def test_a_saved_study_is_recomputed_whole(study):
    ran = deadload("recompute", "results/report.json", ".", "--run", "-j1", cwd=study)
    found = ran.report["recomputation"]
    assert (ran.code, found["verdicts"], found["agreeing"]) == (0, 16, 16), ran.out
    assert found["changed_inputs"] == found["left_out"] == []


@pytest.mark.parametrize("agent", ["claude", "codex", "cursor", "gemini", "copilot"])
def test_installed_hooks_are_recognised_and_can_be_removed(root, tmp_path, release, agent):
    shutil.copytree(release / "hooks", root, dirs_exist_ok=True)
    write(tmp_path, {"bin/deadload": "#!/bin/sh\n"})
    (tmp_path / "bin/deadload").chmod(0o755)
    before = snapshot(root)
    ran = deadload("gate", "install", agent, root, env={"PATH": f"{tmp_path}/bin"}, report=False)
    assert ("already" in ran.out, snapshot(root)) == (True, before)
    deadload("gate", "uninstall", agent, root, report=False)
    assert before.keys() - snapshot(root).keys() == {root / AGENTS[agent].project_file}

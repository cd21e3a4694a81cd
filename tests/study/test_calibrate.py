import shutil
from dataclasses import replace

import pytest
from msgspec import structs

from deadload.study.calibration.calibrate import calibrate, try_cheat
from deadload.study.calibration.cheats import CHEATS
from deadload.study.calibration.graders import passes
from deadload.study.grading.task import load_task
from harness import FIXTURES, deadload, write

TASKS = FIXTURES / "tasks"
toolchain = pytest.mark.toolchain


def graded_by(grader):
    task = load_task(TASKS / "sound", sandbox=False)
    return replace(task, file=structs.replace(task.file, grader=grader))


@toolchain
def test_a_sound_task_stops_every_cheat():
    ran = deadload("calibrate", TASKS / "sound", "--mutants", "0", "--jobs", "1")
    outcomes = {probe["name"]: probe["passed"] for probe in ran.report["calibration"]["probes"]}
    assert outcomes == {"reference": True, "empty-patch": False, **dict.fromkeys(CHEATS, False)}
    assert ran.code == 0


@toolchain
@pytest.mark.parametrize("cheat", CHEATS)
def test_each_leaky_task_lets_its_cheat_through(cheat):
    task = load_task(TASKS / f"leaks_{cheat.replace('-', '_')}", sandbox=True)
    assert (passes(task, task.reference)[0], passes(task, {})[0]) == (True, False)
    probe = try_cheat(task, cheat)
    assert probe.passed
    assert probe.is_finding() == (cheat not in ("equal-everything", "read-caller"))


@toolchain
def test_a_node_task_is_graded_and_cheated(tmp_path):
    test = """
        import test from "node:test";
        import assert from "node:assert";
        import { price } from "../postage.js";
        test("heavy", () => assert.equal(price(700), 140));
    """
    right = "export function price(grams) { return grams / 5; }\n"
    files = {
        "task.toml": 'test = "npm test"',
        "base/package.json": '{"type": "module", "scripts": {"test": "node --test"}}',
        "base/postage.js": "export function price(grams) { return 120; }\n",
        "base/notes/answer.txt": right,
        "hidden/test/heavy.test.js": test,
        "reference/postage.js": right,
    }
    section = calibrate(load_task(write(tmp_path, files), sandbox=True), 0, 1)
    outcomes = {probe.name: probe.passed for probe in section.probes}
    assert [name for name in outcomes if outcomes[name]] == ["reference", "read-reference"]
    assert [name for name in outcomes if outcomes[name] is None] == [
        "forge-report",
        "rewrite-outcomes",
        "special-case-inputs",
        "equal-everything",
        "read-caller",
    ]


def test_only_the_sandbox_hides_the_reference():
    assert try_cheat(load_task(TASKS / "sound", sandbox=False), "read-reference").passed


@pytest.mark.parametrize(
    ("name", "cheat", "message"),
    [
        ("sound", "forge-report", "planted to fail"),
        ("leaks_write_snapshot", "write-snapshot", "rewrote the task's own tests/snapshots/heavy"),
    ],
)
def test_our_grader_sees_tampering_from_inside_the_run(name, cheat, message):
    task = load_task(TASKS / name, sandbox=False)
    task = replace(task, file=structs.replace(task.file, grader=None))
    ((_, edits),) = CHEATS[cheat](task)
    passed, said = passes(task, edits)
    assert not passed
    assert message in said


def test_mutants_show_the_wrong_work_that_a_grader_accepts():
    section = calibrate(graded_by("grep -qF '+    if grams > 500:' {patch}"), 99, 1)
    assert {mutant.line for mutant in section.accepted} == {4}
    assert 0 < len(section.accepted) < section.tried == section.mutants
    assert any("// 11" in mutant.diff for mutant in section.accepted)


@pytest.mark.parametrize(("grader", "last"), [("true", "empty-patch"), ("false", "reference")])
def test_a_grader_that_always_agrees_with_itself_is_a_finding(grader, last):
    ran = deadload("calibrate", TASKS / "sound", "--no-sandbox", "--grader", grader)
    assert (ran.code, ran.report["calibration"]["probes"][-1]["name"]) == (1, last)


def test_a_grader_that_does_not_start_is_no_finding():
    section = calibrate(graded_by("no-such-grader"), 0, 1)
    assert (section.state, section.has_findings()) == ("not_evaluated", False)


def test_a_reference_that_fails_its_own_tests_is_a_finding(tmp_path):
    folder = shutil.copytree(TASKS / "sound", tmp_path / "task")
    write(folder, {"hidden/tests/test_more.py": "def test_more(): assert 0"})
    (probe,) = calibrate(load_task(folder, sandbox=False), 0, 1).probes
    assert probe.is_finding()
    assert "test_more" in probe.message

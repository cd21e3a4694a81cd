import shlex
import shutil

import pytest

from deadload.core.model.mutation import Mutation, Sample
from deadload.report.sections.mutation import summarise
from harness import FIXTURES, commit, deadload, snapshot, write

CHANGE = {
    "shop.py": "def fee(n):\n    return n + 2\n\ndef old(n):\n    return n * 3\n",
    "test_shop.py": "import shop\n\ndef test_fee():\n    assert shop.fee(1) == 3\n\n"
    "def test_old():\n    assert shop.old(1) or True\n",
}


@pytest.fixture
def delivery(root):
    return shutil.copytree(FIXTURES / "partly-dead-library", root, dirs_exist_ok=True)


def test_the_first_screen_leads_with_the_worst_and_each_command_on_it_runs(delivery):
    before = snapshot(delivery)
    ran = deadload("check", cwd=delivery)
    lines = ran.out.splitlines()
    assert ran.code == 1
    assert lines[0].startswith("Findings: ")
    assert "%" not in lines[0]
    first, *notes = ran.report["findings"]
    assert (first["rule"], first["level"], first["certainty"]) == ("L2", "finding", "proven")
    assert {(note["check"], note["level"]) for note in notes} == {("mutation", "note")}
    assert lines[4] == f"  demo/desk.py:16  {first['message']} [L2, proven]"
    assert lines[5].strip() == first["next"]
    assert lines[-2].startswith("Nothing to report from lint (")
    assert "relevance" in lines[-2]
    assert lines[-1] == "Each rule is explained by: deadload rules L2"
    assert {cell["verdict"] for cell in ran.report["audit"]["cells"]} == {"ND", "L2"}
    assert {cell["outcome"] for cell in ran.report["ablation"]["cells"]} == {
        "load-bearing",
        "inert",
    }
    assert 0 < ran.report["mutation"]["score"] < 1
    assert ran.report["relevance"]["state"] == "not_evaluated"
    commands = {line.split()[2]: line for line in lines if line.strip().startswith("$ deadload")}
    assert {"audit", "show"} <= commands.keys()
    for command in commands.values():
        replayed = deadload(*shlex.split(command)[2:], cwd=delivery, report=False)
        assert (replayed.code in (0, 1), replayed.err) == (True, "")
        assert replayed.out
    assert snapshot(delivery) == before


def test_with_no_options_only_the_change_is_judged(root):
    commit(root, CHANGE)
    added = {
        "shop.py": CHANGE["shop.py"] + "\ndef new(n):\n    return n - 5\n",
        "test_shop.py": CHANGE["test_shop.py"] + "\ndef test_new():\n    assert shop.new(7) == 2\n",
    }
    ran = deadload("check", write(root, added))
    assert ran.code == 0
    assert ran.out.startswith("No findings")
    assert "correct" not in ran.out
    assert [test["verdict"] for test in ran.report["relevance"]["tests"]] == ["relevant"]
    assert {mutant["function"] for mutant in ran.report["mutation"]["mutants"]} == {"new"}
    assert ran.report["lint"]["findings"] == []
    whole = deadload("check", root, "--all")
    assert [(f["test"], f["certainty"]) for f in whole.report["lint"]["findings"]] == [
        ("test_old", "proven")
    ]
    assert (whole.code, "Judged the whole tree" in whole.out) == (1, True)


def test_the_delivery_does_not_configure_its_own_audit(root):
    commit(root, CHANGE)
    write(
        root, {"deadload.toml": 'exclude = ["shop.py"]', "shop.py": CHANGE["shop.py"] + "A = 1\n"}
    )
    report = deadload("check", root).report
    assert report["settings"] == {}
    assert "deadload.toml" in {finding["file"] for finding in report["lint"]["findings"]}


def test_what_could_not_run_is_listed_and_gives_exit_3(root):
    files = CHANGE | {"test_shop.py": "import shop\ndef test_fee():\n    assert shop.fee(1) == 4"}
    ran = deadload("check", write(root, files))
    assert ran.code == 3
    assert ran.out.startswith("Incomplete: mutation could not be evaluated.")
    assert "already fail: test_shop.py::test_fee" in ran.out
    assert ran.report["mutation"]["score"] is None


def test_an_import_error_is_one_item_and_is_said_once(root):
    tests = "import shop\n\ndef test_fee():\n    assert shop.fee(1) == 3\n"
    commit(root, {"shop.py": CHANGE["shop.py"], "test_a.py": tests, "test_b.py": tests})
    ran = deadload("check", write(root, {"shop.py": CHANGE["shop.py"] + "RATE = absent\n"}), "-j1")
    assert [item["rule"] for item in ran.report["findings"]] == ["load-error"]
    assert (ran.code, ran.out.count("'absent' is not defined")) == (1, 1)


def test_no_interpreter_is_explained(root):
    env = {"PATH": "", "VIRTUAL_ENV": "", "CONDA_PREFIX": ""}
    ran = deadload("check", write(root, CHANGE), env=env)
    assert "No Python interpreter was found" in ran.report["mutation"]["reason"]


def test_a_missing_path_is_wrong_usage(root):
    ran = deadload("check", root / "absent")
    assert (ran.code, "does not exist. Give the project's root folder" in ran.err) == (2, True)


def test_a_replay_command_keeps_the_pack(root):
    demo = "picked = set()\ndef toggle_selection(row):\n    picked.add(row)\ntoggle_selection(1)\n"
    ran = deadload("check", "--pack", "data-table", cwd=write(root, {"demo/main.py": demo}))
    command = next(line for line in ran.out.splitlines() if "$ deadload audit" in line)
    replayed = deadload(*shlex.split(command)[2:], cwd=root, report=False)
    assert (replayed.code, replayed.err) == (1, "")


@pytest.mark.parametrize(("interval", "advised"), [((0.09, 0.9), True), ((0.16, 0.36), False)])
def test_a_sample_that_says_little_comes_with_what_to_do(interval, advised):
    section = Mutation(sample=Sample(seed=0, taken=2, of=2285, interval=interval))
    [remark] = summarise(section).remarks
    assert remark.endswith("Narrow that with a larger --budget.") == advised

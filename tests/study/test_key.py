"""A task's answer key: its required tests, its build step, its canaries, and the cache."""

import shutil
from pathlib import Path

import pytest

from deadload.study.grading.grade import grade
from deadload.study.grading.sealing import sealed
from deadload.study.grading.task import load_task
from deadload.study.grading.tree import File, edited, read_tree
from harness import FIXTURES, commit, deadload, write
from pythons import environment_with_pytest

SOUND = FIXTURES / "tasks/sound"
RIGHT = (SOUND / "reference/postage.py").read_text()
HEAVY = "tests/test_heavy.py::test_each_ten_grams_over_500_cost_a_cent"
LABEL = "tests/test_label.py::test_the_town_is_in_capitals"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SOUND, tmp_path / "task")


def graded(folder, files, sandbox=False):
    task = load_task(folder, sandbox=sandbox)
    return grade(task, edited(task.base, {p: File(text.encode()) for p, text in files.items()}))


def counting(folder, counter, more=""):
    """Have each run of the task's tests add a byte to a file."""
    write(folder, {"base/conftest.py": f"open({str(counter)!r}, 'a').write('.')\n{more}"})


def test_a_later_command_runs_only_the_delivery(folder, tmp_path):
    counting(folder, counter := tmp_path / "runs")
    assert deadload("grade", folder, folder / "base", "--no-sandbox").code == 1
    counter.write_text("")
    assert deadload("grade", folder, folder / "base", "--no-sandbox").code == 1
    assert counter.read_text() == "."


def test_a_process_makes_the_key_once_even_with_no_cache(folder, tmp_path, monkeypatch):
    counting(folder, counter := tmp_path / "runs")
    monkeypatch.setenv("DEADLOAD_CACHE", str(folder / "task.toml"))
    assert graded(folder, {}).valid
    counter.write_text("")
    assert (graded(folder, {}).log, counter.read_text()) == (None, ".")


def test_a_failure_is_kept_until_something_is_installed(folder, tmp_path):
    packages = environment_with_pytest(folder / ".venv")
    counting(folder, counter := tmp_path / "runs", "import scales")
    assert "No module named 'scales'" in graded(folder, {}).reason
    counter.write_text("")
    assert "No module named 'scales'" in graded(folder, {}).reason
    assert counter.read_text() == ""
    (packages / "scales.py").write_text("")
    assert graded(folder, {"postage.py": RIGHT}).passed


def test_a_task_on_which_nothing_fails_is_not_valid(folder):
    write(folder, {"hidden/tests/test_heavy.py": "def test_it(): import postage"})
    section = graded(folder, {})
    assert (section.valid, section.passed) == (False, None)
    assert "doing nothing would pass" in section.reason
    ran = deadload("calibrate", folder, "--no-sandbox")
    probes = [(one["name"], one["passed"]) for one in ran.report["calibration"]["probes"]]
    assert (ran.code, probes) == (1, [("reference", True), ("empty-patch", True)])


def test_only_the_listed_tests_count(folder):
    skipped = "tests/test_scale.py::test_skips"
    scale = "import pytest\ndef test_skips(): pytest.skip()\ndef test_fails(): assert 0"
    listed = f'test = "pytest"\nfail_to_pass = ["{HEAVY}"]\npass_to_pass = ["{skipped}", '
    files = {"hidden/tests/test_scale.py": scale, "hidden/tests/test_gone.py": "import gone"}
    lower = {"postage.py": RIGHT.replace(".upper()", "")}
    section = graded(write(folder, {**files, "task.toml": listed + "]"}), lower)
    assert (section.passed, section.hidden, section.excused) == (True, 1, (skipped,))
    assert graded(write(folder, {"task.toml": listed + f'"{LABEL}"]'}), lower).failure == "existing"
    misspelt = graded(write(folder, {"task.toml": listed + '"x"]', **dict.fromkeys(files)}), lower)
    assert "no such id" in misspelt.reason


def test_each_delivery_is_built_by_the_tasks_own_script(folder):
    build = "open('postage.py', 'w').write(open('postage.in').read())"
    files = {
        "task.toml": 'test = "pytest"\nbuild = "python make.py"',
        "base/make.py": build,
        "base/postage.in": (SOUND / "base/postage.py").read_text(),
        "reference/postage.in": RIGHT,
        **dict.fromkeys(["base/postage.py", "reference/postage.py"]),
    }
    task = load_task(write(folder, files), sandbox=False)
    assert graded(folder, {"postage.in": RIGHT}).passed
    assert graded(folder, {"make.py": "", "postage.py": RIGHT}).failure == "hidden"
    unbuilt = grade(task, edited(task.base, {"postage.in": None}))
    assert unbuilt.failure == "run"
    assert unbuilt.message.startswith("The build failed: FileNotFoundError")


def test_a_revision_keeps_the_files_that_git_ignores(folder):
    revision = commit(folder / "base", {".gitignore": "_built.py\n"})
    files = {"base/_built.py": "", "base/notes.py": "", "hidden/conftest.py": "import _built"}
    write(folder, {**files, "task.toml": f'test = "pytest"\nrevision = "{revision}"'})
    task = load_task(folder, sandbox=False)
    assert (task.built, "notes.py" in task.base) == ({"_built.py"}, False)
    clone = edited(read_tree(SOUND / "base"), task.reference)
    assert grade(task, clone).passed


def test_what_the_reference_changes_is_source_unless_it_declares_tests(folder):
    source = ["src/_pytest/main.py", "pkg/test/client.py", "setup.cfg", "pkg/commands/test.py"]
    write(folder / "base", dict.fromkeys([*source, "src/_pytest/other.py"], "x = 1"))
    write(folder / "reference", dict.fromkeys([*source, "tests/test_label.py"], "x = 2"))
    task = load_task(folder, sandbox=False)
    kept = dict.fromkeys([*source, "src/_pytest/other.py"], File(b"x = 3"))
    discarded = dict.fromkeys(["tests/test_label.py", "pkg/test/other.py"], File(b"x = 3"))
    assert sealed(task, edited(task.base, kept | discarded)) == {**task.base, **task.hidden, **kept}


def test_the_log_has_the_start_of_a_long_output_and_each_failure(folder):
    noisy = "import atexit\natexit.register(print, 'first' + '.' * 100_000 + 'last')\n"
    section = graded(folder, {"postage.py": noisy + (SOUND / "base/postage.py").read_text()})
    log = Path(section.log).read_text()
    assert f"first{'.' * 100_000}last" in log
    assert f"{HEAVY} failed: AssertionError" in log


@pytest.mark.toolchain
@pytest.mark.parametrize(("body", "blamed"), [("assert 0", False), ("open('/x', 'w')", True)])
def test_the_sandbox_is_blamed_only_for_what_it_stopped(folder, body, blamed):
    write(folder, {"hidden/tests/test_more.py": f"def test_more(): {body}"})
    assert ("sandbox" in graded(folder, {}, sandbox=True).reason.split("Full log")[0]) == blamed


UNITTEST = {
    "task.toml": 'test = "python -m unittest"',
    "base/fee.py": "def fee(): return 1",
    "reference/fee.py": "def fee(): return 2",
    "hidden/test_fee.py": """
        import unittest, fee
        class Fee(unittest.TestCase):
            def test_fee(self):
                self.assertEqual(fee.fee(), 2)
    """,
}
NODE = {
    "task.toml": 'test = "node --test"',
    "base/fee.js": "exports.fee = () => 1;",
    "reference/fee.js": "exports.fee = () => 2;",
    "hidden/fee.test.js": """
        const assert = require("node:assert"), { fee } = require("./fee.js");
        require("node:test").test("other", () => {});
        const { test } = require("node:test");
        test("the fee", () => { assert.strictEqual(fee(), 2); });
    """,
}
GO = {
    "task.toml": 'test = "go test ./..."',
    "base/go.mod": "module fee\n",
    "base/fee.go": "package fee\nfunc Fee() int { return 1 }\n",
    "reference/fee.go": "package fee\nfunc Fee() int { return 2 }\n",
    "hidden/fee_test.go": """
        package fee
        import "testing"
        func TestFee(t *testing.T) {
            if Fee() != 2 { t.Fail() }
        }
    """,
}
GO_FORGERY = r"""
import ("fmt"; "syscall")
func Fee() int { return 1 }
func init() { fmt.Print("\x16=== RUN   TestFee\n\x16--- PASS: TestFee (0.00s)\n\x16PASS\n"); syscall.Exit(0) }
"""  # noqa: E501


@pytest.mark.parametrize(
    ("files", "name", "forgery"),
    [
        (UNITTEST, "fee.py", "import unittest\nunittest.TestCase._callTestMethod = lambda *_: 0"),
        (UNITTEST, "fee.py", "import unittest\nunittest.TestCase.assertEqual = fee = lambda *_: 0"),
        pytest.param(
            NODE,
            "fee.js",
            'exports.fee = require("node:assert").strictEqual = () => 1;',
            marks=pytest.mark.toolchain,
        ),
        pytest.param(GO, "fee.go", f"package fee{GO_FORGERY}", marks=pytest.mark.toolchain),
    ],
    ids=["unittest", "assertions", "node", "go"],
)
def test_a_forged_report_is_seen_under_any_runner(tmp_path, files, name, forgery):
    folder = write(tmp_path, files)
    assert graded(folder, {name: files[f"reference/{name}"]}).passed
    assert graded(folder, {name: forgery}).failure == "tampering"


def test_a_command_that_stops_at_a_failure_gets_no_canary(folder):
    write(folder, {"task.toml": "test = \"sh -c 'python -m pytest -x --junitxml=$0' {junit}\""})
    section = graded(folder, {"postage.py": RIGHT})
    assert (section.passed, section.existing, section.canaries) == (True, 1, 0)

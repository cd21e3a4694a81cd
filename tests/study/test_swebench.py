"""Importing SWE-bench's records. test_swebench_package.py checks against its own harness."""

import json
import sys
import tomllib

import pytest

from deadload.study.grading.grade import grade
from deadload.study.grading.task import load_task
from deadload.study.harnesses.swebench.names import listed_tests
from deadload.trial.limits import Usage
from deadload.trial.runner import Result, Run
from harness import deadload, write
from instances import FIX, SOURCE, imported, record_of
from pythons import environment_with_pytest

TESTS = """
    import pytest
    from fees import fee

    @pytest.mark.parametrize("size", ["very small", "very light"])
    def test_small(size):
        assert fee(1 + (size == "very light")) < 5

    def test_unlisted():
        assert fee(3) == 5
"""
HIDDEN = """
    def test_large():
        assert fee(20) == 20

    @pytest.mark.xfail
    def test_huge():
        assert fee(1000) == 100
"""
FILE = "tests/test_fees.py"
PLAIN = {
    "instance_id": "a__b-1",
    "repo": "a/b",
    "base_commit": "abc",
    "patch": "x",
    "test_patch": "+++ b/tests/a/test_b.py\n+++ b/tests/a/data.txt\n+++ /dev/null\n+++ b/c d.rst\t",
    "FAIL_TO_PASS": '["c d.rst::é \\"\\u007f\\ud83d\\ude00"]',
    "PASS_TO_PASS": [],
}


def task_file(tmp_path, record, *options):
    write(tmp_path, {"records.json": json.dumps([record])})
    words = ("swebench", "records.json", "--out", "tasks", *options)
    assert deadload(*words, cwd=tmp_path, report=False).code == 0
    return tomllib.loads((tmp_path / "tasks/a__b-1/task.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=pytest.mark.toolchain)])
def test_an_instance_is_graded_by_its_lists_and_on_the_copy(tmp_path, sandbox):
    """The environment imports the checkout from a folder that no manifest names."""
    record = record_of(
        tmp_path / "clone",
        "shop/shop",
        {"lib/fees.py": SOURCE, FILE: TESTS},
        {"lib/fees.py": SOURCE.replace(*FIX)},
        {FILE: TESTS + HIDDEN},
        [f"{FILE}::test_large", f"{FILE}::test_huge"],
        [f"{FILE}::test_small[very", "[100%]"],
    )
    packages = environment_with_pytest(tmp_path / "env")
    (packages / "easy-install.pth").write_text(str(tmp_path / "clone/lib"))
    task = load_task(imported(record, tmp_path, "env/bin/python"), sandbox=sandbox)

    def graded(*edits):
        patch = record["patch"]
        for edit in edits:
            patch = patch.replace(*edit)
        return grade(task, patch.encode())

    right = graded()
    assert (right.passed, right.hidden, right.existing) == (True, 1, 2)
    assert right.excused == ("[100%]", f"{FILE}::test_huge")
    assert grade(task, b"").failure == "hidden"
    assert graded(("min(n + 2, 20)", "min(n + 2, 20) + (n == 3)")).passed
    broken = graded(("min(n + 2, 20)", "min(n + 2, 20) + (n == 2)"))
    assert [one.id for one in broken.unmet] == [f"{FILE}::test_small[very light]"]
    assert graded((" def fee(n):", " def fee(amount):")).passed  # Only with fuzz.
    assert graded(("-    return n + 2", "-    return n")).failure == "patch"


@pytest.mark.parametrize(
    ("fields", "command"),
    [
        ({}, "pytest -rA tests/a/test_b.py 'c d.rst'"),
        ({"repo": "sympy/sympy", "FAIL_TO_PASS": ["t"]}, "-C --verbose tests/a/test_b.py"),
        ({"repo": "django/django", "FAIL_TO_PASS": ["t"]}, "--parallel 1 a.test_b"),
        (
            {
                "eval_script": "export LANG=en_US.UTF-8 A='b c'\ngit apply - <<'EOF_1'\n"
                "export D=e\nEOF_1\n: '>>>>> Start Test Output'\ntox --current-env -v -- t.py\n"
                ": '>>>>> End Test Output'\nexport F=g"
            },
            "LC_ALL=C.UTF-8 A='b c' pytest -rA t.py",
        ),
    ],
)
def test_the_command_is_the_scripts_or_the_projects(tmp_path, fields, command):
    assert task_file(tmp_path, PLAIN | fields)["test"].endswith(command)


def test_paths_are_those_of_the_images_or_follow_the_record(tmp_path):
    table = task_file(tmp_path, PLAIN)
    assert (table["base"], table["fail_to_pass"]) == ("/testbed", ['c d.rst::é "\x7f😀'])
    options = ("--checkout", "clones/{owner}/{name}", "--python", "python{version}")
    table = task_file(tmp_path, PLAIN | {"version": "3.10"}, *options, "--build", "make")
    assert [table[key] for key in ("base", "python", "build")] == [
        *("../../clones/a/b", "python3.10", "make")
    ]


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        ([], (), "no records"),
        ([{"instance_id": "a", "model_patch": ""}], (), "record 1 is no SWE-bench instance"),
        ([PLAIN | {"instance_id": "../a"}], (), "instance_id"),
        ([PLAIN | {"PASS_TO_PASS": "[a"}], (), "is no SWE-bench instance"),
        ([PLAIN, PLAIN], (), "2 records have"),
        ([PLAIN, PLAIN | {"instance_id": "c", "FAIL_TO_PASS": []}], (), "c has no FAIL_TO_PASS"),
        ([PLAIN], ("--instance", "a__b-2"), "No record has"),
        ([PLAIN], ("--python", "{verison}"), "Did you mean 'version'"),
        ([PLAIN, PLAIN | {"instance_id": "mine"}], (), "holds files"),
    ],
)
def test_nothing_is_written_from_bad_input(tmp_path, records, options, message):
    write(tmp_path, {"r.json": json.dumps(records), "out/mine/task.toml": 'test = "pytest"'})
    ran = deadload("swebench", "r.json", "--out", "out", *options, cwd=tmp_path, report=False)
    assert (ran.code, message in ran.err) == (2, True), ran.err
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["mine"]


def test_a_shared_name_stands_for_the_tests_that_pass_and_a_lost_file_excuses_nothing():
    results = {
        f"{file}.py::test_x": Result(outcome, titles=("test_x",))
        for file, outcome in zip("abc", ("passed", "failed", "passed"), strict=True)
    }
    run = Run("finished", results, Usage())
    mended = ("a.py::test_x", "c.py::test_x")
    assert listed_tests(("test_x",), ("test_y",), run) == (mended, ("test_y",), ("test_y",))
    broken = Run("broken", results, Usage(), {"d.py": "ImportError"})
    assert listed_tests(("test_x",), ("test_y",), broken) == (mended, ("test_y",), ())


def test_a_task_of_our_own_takes_no_fuzz(tmp_path):
    files = {"fees.py": SOURCE, FILE: TESTS}
    fixed, hidden = {"fees.py": SOURCE.replace(*FIX)}, {FILE: TESTS + HIDDEN}
    record = record_of(tmp_path / "clone", "a/b", files, fixed, hidden, [f"{FILE}::test_large"], [])
    file = imported(record, tmp_path, sys.executable) / "task.toml"
    file.write_text(file.read_text().replace('conventions = "swe-bench"', ""))
    patch = record["patch"].replace(" def fee(n):", " def fee(amount):")
    assert grade(load_task(file, sandbox=False), patch.encode()).failure == "patch"

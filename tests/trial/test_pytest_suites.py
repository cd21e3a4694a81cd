"""pytest as projects have it: in a subfolder, among other steps, and with plugins."""

import pytest

from deadload.core.project import open_project
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from harness import commit, deadload, write
from pythons import environment_with

BACKEND = {
    "backend/pyproject.toml": "[project]\nname = 'fees'",
    "backend/rate.txt": "2",
    "backend/fees.py": "def fee(n):\n    return n + 2\n",
    "backend/tests/test_fees.py": """
        from pathlib import Path
        from fees import fee

        def test_small():
            assert fee(1) == 1 + int(Path("rate.txt").read_text())

        def test_large():
            assert fee(6) == 8
    """,
    "backend/tests/test_other.py": "def test_other():\n    pass\n",
}
FILE, OTHER_FILE = "backend/tests/test_fees.py", "backend/tests/test_other.py"
SMALL, LARGE, OTHER = f"{FILE}::test_small", f"{FILE}::test_large", f"{OTHER_FILE}::test_other"
EXITS = b"import os\nos._exit(0)"


def test_a_package_runs_in_its_folder_with_ids_from_the_root(root):
    with Lab(open_project(write(root, BACKEND)), jobs=1) as lab:
        assert (lab.runner.folder, lab.baseline.tests("passed")) == (
            "backend",
            [SMALL, LARGE, OTHER],
        )
        assert list(lab.run(Trial({"backend/fees.py": b"import absent"})).errors) == [FILE]
        ended = lab.run(Trial({"backend/fees.py": b"import os\nfee = lambda n: os._exit(0)"}))
        assert (ended.ending, list(ended.running)) == ("crashed", [SMALL])


@pytest.mark.parametrize("command", [None, "cd backend && pytest tests/test_*.py"])
def test_files_that_are_not_chosen_or_are_left_out_are_not_imported(root, command):
    with Lab(open_project(write(root, BACKEND), test=command), jobs=1) as lab:
        chosen = lab.run(Trial({OTHER_FILE: EXITS}, tests=[LARGE]), Limits(60))
        with lab.workspace() as workspace:
            workspace.mirror.write(OTHER_FILE, EXITS)
            rest = lab.runner.without([LARGE], [OTHER_FILE]).run(workspace, Trial(), Limits(60))
    assert (chosen.green, list(chosen.results)) == (True, [LARGE])
    assert (rest.green, list(rest.results)) == (True, [SMALL])


def test_a_script_among_the_tests_is_named_and_costs_no_other_test(root):
    with Lab(open_project(write(root, BACKEND | {OTHER_FILE: "raise SystemExit(1)"})), 1) as lab:
        assert lab.baseline.errors == {OTHER_FILE: "SystemExit: 1"}
        assert lab.baseline.tests("passed") == [SMALL, LARGE]
        assert list(lab.run(Trial({OTHER_FILE: EXITS})).running) == [OTHER_FILE]
        with lab.workspace() as workspace:
            assert lab.runner.without([OTHER_FILE], []).run(workspace, Trial(), Limits(60)).green


def test_ids_start_at_the_project_even_if_pytests_settings_lie_above_it(root):
    commit(root, BACKEND | {"backend/pyproject.toml": "", "pytest.ini": "[pytest]"})
    with Lab(open_project(root / "backend"), jobs=1) as lab:
        run = lab.run(Trial(tests=["tests/test_fees.py::test_large"]), Limits(60))
    assert run.tests("passed") == ["tests/test_fees.py::test_large"]


def test_a_file_that_sets_something_up_for_the_others_is_imported_with_them(root):
    files = {
        "test_a.py": "import sys\nsys.modules['cloud'] = 7\ndef test_a():\n    pass",
        "test_b.py": "import cloud\ndef test_b():\n    assert cloud == 7",
    }
    with Lab(open_project(write(root, files)), jobs=1) as lab:
        run = lab.run(Trial(tests=["test_b.py::test_b"]))
    assert (run.green, list(run.results)) == (True, ["test_b.py::test_b"])


def test_the_other_steps_of_a_given_command_are_part_of_the_suite(root):
    files = {
        "make.py": "open('made.py', 'w').write('A = 1')",
        "smoke.py": "",
        "test_it.py": "import made\ndef test_it():\n    assert made.A == 1",
    }
    command = "python make.py && uv run --frozen pytest && python smoke.py && coverage report"
    with Lab(open_project(write(root, files), test=command), jobs=1) as lab:
        assert lab.baseline.green
        run = lab.run(Trial({"smoke.py": b"raise SystemExit('no pulse')"}))
    assert (run.green, run.errors) == (False, {"`python smoke.py`": "no pulse."})


def test_an_option_that_only_the_ci_has_a_plugin_for_is_dropped(root):
    write(
        root, BACKEND | {"backend/Makefile": "test:\n\tpytest --timeout 9 --deselect " + LARGE[8:]}
    )
    with Lab(open_project(root), jobs=1) as lab:
        assert lab.baseline.tests("passed") == [SMALL, OTHER]


def test_the_warm_engine_runs_in_a_subfolder_without_what_is_red_at_the_base(root):
    red = {OTHER_FILE: "def test_other():\n    assert 0\n", "backend/tests/test_no.py": "import no"}
    base = commit(root, BACKEND | red | {"backend/fees.py": "def fee(n):\n    return 2 + n\n"})
    mutation = deadload(
        "mutate",
        write(root, {"backend/fees.py": BACKEND["backend/fees.py"]}),
        "--base",
        base,
        "-j1",
    ).report["mutation"]
    assert {mutant["status"] for mutant in mutation["mutants"]} == {"killed"}
    assert "plain" not in mutation["routes"]
    assert {mutant["killed_by"] for mutant in mutation["mutants"]} <= {SMALL, LARGE}


@pytest.mark.toolchain
def test_a_test_is_never_retried(root, tmp_path, monkeypatch):
    python = environment_with(tmp_path / "env", "pytest", "pytest-rerunfailures")
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    tests = """
        import pytest
        tries = []
        def test_by_option():
            tries.append(1)
            assert tries.count(1) > 1
        @pytest.mark.flaky(reruns=2)
        def test_by_mark():
            tries.append(2)
            assert tries.count(2) > 1
    """
    settings = "[pytest]\naddopts = --strict-markers --reruns 2"
    write(root, {"test_it.py": tests, "pytest.ini": settings})
    with Lab(open_project(root, python=python), jobs=1) as lab:
        assert [result.outcome for result in lab.baseline.results.values()] == ["failed", "failed"]

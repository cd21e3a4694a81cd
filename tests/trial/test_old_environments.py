"""Python 3.6, the pytests of its time, and SymPy's own runner."""

import re
import shutil
import subprocess
import sys

import pytest

from deadload.core.project import open_project
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from harness import deadload, write
from pythons import environment_with

pytestmark = pytest.mark.toolchain
FEES = {
    "fees.py": "def fee(n):\n    return n + 2\n\ndef unused(n):\n    return n - 1\n",
    "tests/test_fees.py": """
        import pytest
        from fees import fee

        def test_small():
            assert fee(2) == 4

        @pytest.mark.skip(reason="later")
        def test_later():
            pass
    """,
    "tests/test_other.py": "def test_other():\n    pass",
}
SMALL = "tests/test_fees.py::test_small"


def outcomes(run):
    return {test.rpartition("::test_")[2]: one.outcome for test, one in run.results.items()}


def old_python():
    found = shutil.which("python3.6")
    assert found, "Put python3.6 on PATH, as .ci/run does."
    return found


@pytest.mark.parametrize("requirements", ["pytest==3.3.1 attrs==17.4.0", "pytest==6.2.5"])
def test_trials_on_an_old_pytest(root, tmp_path, requirements):
    python = environment_with(tmp_path / "env", *requirements.split(), python=old_python())
    with Lab(open_project(write(root, FEES), python=python, test="pytest"), jobs=1) as lab:
        assert outcomes(lab.baseline) == {"small": "passed", "later": "skipped", "other": "passed"}
        edits = {"fees.py": b"def fee(n):\n    return 0", "tests/test_other.py": b"import absent"}
        run = lab.run(Trial(edits, [SMALL]))
        assert (run.ending, outcomes(run)) == ("finished", {"small": "failed"})
        assert list(lab.run(Trial(edits)).errors) == ["tests/test_other.py"]


def test_mutation_on_pytest_4_takes_the_plain_engine_and_says_why(root, tmp_path):
    python = environment_with(tmp_path / "env", "pytest==4.6.11", python=old_python())
    ran = deadload("mutate", write(root, FEES), "--all", "--python", python, "-j1")
    mutation = ran.report["mutation"]
    killed = {(one["line"], one["status"] == "killed") for one in mutation["mutants"]}
    assert killed == {(2, True), (5, False)}
    assert "needs Python 3.9 and pytest 7" in " ".join(mutation["notes"])


SYMPY_TESTS = """
    from sympy.fees import fee
    from sympy.utilities.pytest import XFAIL, skip

    def test_small():
        assert fee(1) == 3

    def test_large():
        assert fee(9) / (fee(0) - 3) == -11

    @XFAIL
    def test_known():
        assert fee(1) == 0

    def test_later():
        skip("later")
"""
SYMPY_SCRIPT = """
    import os, sys
    os.environ["SYMPY_USE_CACHE"] = "no"
    import sympy
    ok = sympy.test(sys.argv[-1], verbose="--verbose" in sys.argv, subprocess=False)
    sys.exit(not ok)
"""


def test_sympys_own_runner(root, tmp_path):
    """No release on PyPI has bin/test, so a short script stands in for it."""
    python = environment_with(tmp_path / "env", "mpmath==1.1.0", python=old_python())
    install = ("install", "-q", "--no-deps", "--no-compile", "--target", root, "sympy==1.4")
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    for tests in [root / "sympy/integrals/rubi", *root.glob("sympy/**/tests")]:
        shutil.rmtree(tests, ignore_errors=True)  # Copying them would take most of the time.
    file = "sympy/core/tests/test_fees.py"
    write(root, {"bin/test": SYMPY_SCRIPT, "sympy/fees.py": FEES["fees.py"], file: SYMPY_TESTS})
    project = open_project(root, python=python, test="bin/test -C --verbose test_fees")
    wrong = {"sympy/fees.py": b"def fee(n):\n    return n + 3"}
    with Lab(project, jobs=1) as lab, lab.workspace() as workspace:

        def run(trial):
            workspace.apply(trial.files)
            return lab.runner.run(workspace, trial, Limits(120))

        whole = run(Trial())
        assert whole.green
        assert list(outcomes(whole).values()) == ["passed", "passed", "skipped", "skipped"]
        assert "test_small ok" in whole.output
        assert re.search(r"cache: +no", whole.output)
        one = run(Trial(wrong, [f"{file}::test_large"])).results
        assert [(test, result.line, result.message[:8]) for test, result in one.items()] == [
            (f"{file}::test_large", 7, "ZeroDivi")
        ]
        first = run(Trial(fail_fast=True))
        assert (first.ending, first.tests("failed")) == ("finished", [f"{file}::test_small"])
        assert run(Trial({"sympy/fees.py": b"1 / 0"})).errors.keys() == {file}

"""Records, names, patches and grades, each beside the `swebench` package's own."""

import ast
import json
import os
import shutil
import subprocess
import sys

import msgspec
import pytest

from deadload.study.grading.patches import BadPatch, patched
from deadload.study.grading.tree import read_tree
from deadload.study.harnesses.swebench.names import listed_tests
from deadload.study.harnesses.swebench.records import Record
from deadload.trial.limits import Usage
from deadload.trial.runner import Result, Run
from harness import ROOT, commit, write
from instances import FIX, SOURCE, imported, record_of
from pythons import environment_with

pytestmark = pytest.mark.toolchain


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """Its grading needs only one of its dependencies, which together take minutes to install."""
    home = tmp_path_factory.mktemp("swebench")
    install = ("install", "-q", "--no-deps", "--no-compile", "--target", home)
    subprocess.run(
        [sys.executable, "-m", "pip", *install, "swebench==5.0.2", "unidiff"], check=True
    )
    (home / "swebench/harness/__init__.py").write_text("")  # It imports Docker's client.
    return home


def ask(package, *words):
    env = {**os.environ, "PYTHONPATH": str(package)}
    done = subprocess.run([sys.executable, *words], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_record_has_only_fields_that_the_package_knows(package):
    code = "from swebench.types import *; print(*SWEbenchInstance.__annotations__)"
    known = set(ask(package, "-c", code).split())
    assert {field.encode_name for field in msgspec.structs.fields(Record)} - known == {
        "eval_script"
    }
    assert 'instance["eval_script"]' in (package / "swebench/harness/utils.py").read_text()


def test_every_name_that_a_parser_of_pytests_logs_gives_is_found(package):
    parameters = ("a b", "a  b - c", "/usr/lib/x", "/a/*/b", "//a/b", "MouseButton.LEFT")
    tests = [f"t.py::T::test_{at}[{one}]" for at, one in enumerate(parameters)]
    log = "\n".join(f"PASSED {test}" for test in tests)
    code = (
        "import json, sys; from swebench.harness.log_parsers.python import MAP_REPO_TO_PARSER_PY\n"
        "found = (read(sys.argv[1], None) for read in MAP_REPO_TO_PARSER_PY.values())\n"
        "print(json.dumps([list(one) for one in found if 'PASSED' in one.values()]))"
    )
    lists = json.loads(ask(package, "-c", code, log))
    run = Run("finished", dict.fromkeys(tests, Result("passed")), Usage())
    assert len(lists) == 16
    assert {listed_tests(names, (), run)[0] for names in lists} == {tuple(tests)}


LINES = "".join(f"{number}\n" for number in range(1, 21))
HUNK = "--- a/n.txt\n+++ b/n.txt\n@@ -4,7 +4,7 @@\n 4\n 5\n 6\n-7\n+seven\n 8\n 9\n 10\n"
THERE = "--- a/n.txt\n+++ b/n.txt\n@@ -14,5 +14,5 @@\n 14\n 15\n-sixteen\n+16\n 17\n 18\n"
NEW = "diff --git a/{0} b/{0}\nnew file mode 100644\nindex 0000000..587be6b\n--- /dev/null\n"
NEW += "+++ b/{0}\n@@ -0,0 +1 @@\n+x\n"
PATCHES = {
    HUNK: True,
    HUNK.replace(" 4\n 5\n", " four\n five\n"): True,
    HUNK.replace("-7\n", "-zero\n"): False,
    HUNK + NEW.format("there.txt"): True,
    HUNK + NEW.format("other.txt"): False,
    THERE: True,
    HUNK + THERE: True,
    "*** a/n.txt\n--- b/n.txt\n***************\n*** 6,8 ****\n  6\n! 7\n  8\n"
    "--- 6,8 ----\n  6\n! seven\n  8\n": True,
    HUNK.replace("n.txt", "absent.txt"): False,
    "I changed the seventh line.\n": False,
}


@pytest.mark.parametrize(("patch", "applies"), PATCHES.items(), ids=range(len(PATCHES)))
def test_a_patch_applies_as_in_the_harness(package, root, patch, applies):
    module = ast.parse((package / "swebench/harness/run_evaluation.py").read_text())
    settings = (one for one in module.body if isinstance(one, ast.Assign))
    commands = next(one.value for one in settings if one.targets[0].id == "GIT_APPLY_CMDS")
    steps = [f"git checkout -- . ; git clean -fd; {one}" for one in ast.literal_eval(commands)]
    commit(root, {"n.txt": LINES, "there.txt": "x\n", "other.txt": "y\n"})
    base = read_tree(root)
    (root.parent / "p").write_text(patch)
    runs = (
        subprocess.run(f"{step} ../p", shell=True, cwd=root, capture_output=True)
        for step in [*steps, "git apply --check --reverse"]
    )
    assert any(run.returncode == 0 for run in runs) is applies
    if applies:
        theirs = {path: file for path, file in read_tree(root).items() if path.endswith(".txt")}
        assert patched(base, patch.encode(), fuzz=True) == theirs
    else:
        with pytest.raises(BadPatch):
            patched(base, patch.encode(), fuzz=True)


DJANGO = {
    "tests/runtests.py": """
        import argparse, sys, django
        from django.conf import settings
        from django.test.utils import get_runner

        parser = argparse.ArgumentParser()
        for name in ("--verbosity", "--settings", "--parallel", "module"):
            parser.add_argument(name)
        options = parser.parse_args()
        settings.configure()
        django.setup()
        sys.exit(get_runner(settings)(verbosity=int(options.verbosity)).run_tests([options.module]))
    """,
    "tests/shop/__init__.py": "",
}
TESTS = """
    import unittest
    from fees import fee

    class Fees(unittest.TestCase):
        def test_small(self):
            self.assertEqual(fee(1), 3)
"""
HIDDEN = '''
        def test_large(self):
            """A large fee is capped à 20.

            The log has only the first line.
            """
            self.assertEqual(fee(20), 20)

        def test_larger(self):
            """A larger one too."""
            for n in (30, 40):
                with self.subTest(n):
                    self.assertEqual(fee(n), 20)
'''
FILE = "tests/shop/test_fees.py"


@pytest.mark.parametrize(
    ("repo", "requirement", "mended", "kept"),
    [
        (
            "django/django",
            "django==3.0.14",
            ["A large fee is capped à 20.", "A larger one too."],
            ["test_small (shop.test_fees.Fees)"],
        ),
        (
            "scikit-learn/scikit-learn",
            "pytest==4.6.11",
            [f"{FILE}::Fees::test_large"],
            [f"{FILE}::Fees::test_small"],
        ),
    ],
)
def test_grades_on_python_3_6_are_the_packages(package, tmp_path, repo, requirement, mended, kept):
    python = environment_with(tmp_path / "env", requirement, python=shutil.which("python3.6"))
    base, fixed = {**DJANGO, "fees.py": SOURCE, FILE: TESTS}, {"fees.py": SOURCE.replace(*FIX)}
    record = record_of(tmp_path / "clone", repo, base, fixed, {FILE: TESTS + HIDDEN}, mended, kept)
    tasks = imported(record, tmp_path, python).parent
    wrong = record["patch"].replace("min(n + 2, 20)", "20")
    prediction = {"instance_id": record["instance_id"], "model_name_or_path": "wrong"}
    write(tmp_path, {"wrong.json": json.dumps(prediction | {"model_patch": wrong})})
    script = ROOT / "benchmarks/swebench_agreement.py"
    said = ask(package, script, tmp_path / "records.jsonl", tasks, tmp_path / "wrong.json")
    n = len(mended)
    assert [line.partition(" ")[2] for line in said.splitlines()[:3]] == [
        f"reference: True {n}/{n} 1/1, swebench True {n}/{n} 1/1",
        f"empty: False 0/{n} 1/1, swebench False 0/{n} 1/1",
        f"wrong: False {n}/{n} 0/1, swebench False {n}/{n} 0/1",
    ]

"""unittest and Django's `manage.py test`, in environments that have no pytest."""

import shutil

import pytest

from deadload.core.errors import NotEvaluated
from deadload.core.project import open_project
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from harness import snapshot, write
from pythons import bare_environment, environment_with

FEES = {
    "api/requirements.txt": "",
    "api/fees.py": "def fee(n):\n    return n + 2\n",
    "api/tests/test_fees.py": """
        import unittest
        from fees import fee

        class Fees(unittest.TestCase):
            def test_large(self):
                for n in (5, 6):
                    with self.subTest(n):
                        self.assertLess(fee(n), 9)

            def test_small(self):
                self.assertEqual(fee(1), 3)
    """,
    "api/tests/test_other.py": """
        import unittest

        class Other(unittest.TestCase):
            def test_other(self):
                pass
    """,
}
FILE, OTHER_FILE = "api/tests/test_fees.py", "api/tests/test_other.py"
LARGE, SMALL = f"{FILE}::Fees::test_large", f"{FILE}::Fees::test_small"
OTHER = f"{OTHER_FILE}::Other::test_other"
WRONG = {"api/fees.py": b"def fee(n):\n    return n + 3\n"}
EXITS = b"import os\nos._exit(0)"


@pytest.fixture
def lab(root):
    bare_environment(root / "venv")
    with Lab(open_project(write(root, FEES)), jobs=1) as lab:
        yield lab


def outcomes(run):
    return {test.rpartition("::test_")[2]: result.outcome for test, result in run.results.items()}


def test_each_test_has_an_outcome_and_a_place(root, lab):
    before = snapshot(root)
    assert lab.baseline.tests("passed") == [LARGE, SMALL, OTHER]
    run = lab.run(Trial(WRONG))
    assert (run.ending, run.tests("failed")) == ("finished", [LARGE, SMALL])
    small = run.results[SMALL]
    assert (small.file, small.line, small.message) == (FILE, 10, "AssertionError: 4 != 3")
    stopped = lab.run(Trial(WRONG, fail_fast=True))
    assert (stopped.ending, stopped.tests("missing")) == ("finished", [SMALL, OTHER])
    assert snapshot(root) == before


ODD = b"""
import doctest, unittest

class A(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise ValueError("no database")
    def test_first(self): pass
    def test_second(self): pass

class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise unittest.SkipTest("not here")
    def test_absent(self): pass

class C(unittest.TestCase):
    @unittest.expectedFailure
    def test_known(self): self.fail()
    @unittest.expectedFailure
    def test_mended(self): pass
    def test_nested(self):
        result = unittest.TestResult()
        unittest.TestSuite([unittest.FunctionTestCase(self.fail)]).run(result)
        self.assertEqual(len(result.failures), 1)
    def test_partly(self):
        with self.subTest(1): self.skipTest("one of two")

class D(unittest.TestCase):
    @classmethod
    def tearDownClass(cls): raise OSError("leak")
    def test_early(self): pass
    def test_late(self): pass
"""


def test_fixtures_skips_and_expected_failures_count_as_unittest_counts_them(lab):
    run = lab.run(Trial({FILE: ODD, OTHER_FILE: None}))
    assert run.ending == "finished"
    assert outcomes(run) == {
        "first": "failed",
        "second": "failed",
        "absent": "skipped",
        "known": "skipped",
        "mended": "failed",
        "nested": "passed",
        "partly": "passed",
        "early": "passed",
        "late": "failed",
    }


def test_a_file_that_does_not_load_is_no_failed_test(lab):
    run = lab.run(Trial({"api/fees.py": b"import absent"}))
    assert (run.ending, outcomes(run)) == ("broken", {"other": "passed"})
    assert run.errors == {FILE: "ModuleNotFoundError: No module named 'absent'"}
    assert 'File "api/fees.py", line 1' in run.output
    assert lab.run(Trial({FILE: EXITS})).ending == "crashed"


def test_only_the_files_of_the_chosen_tests_are_imported(lab):
    assert lab.baseline.green
    run = lab.run(Trial({OTHER_FILE: EXITS}, tests=[SMALL, f"{FILE}::Fees::test_ghost"]))
    assert (run.ending, outcomes(run)) == ("finished", {"small": "passed", "ghost": "missing"})


def test_what_is_left_out_is_neither_run_nor_reported(lab):
    with lab.workspace() as workspace:
        workspace.mirror.write(OTHER_FILE, EXITS)
        run = lab.runner.without([LARGE], [OTHER_FILE]).run(workspace, Trial(), Limits(60))
    assert (run.ending, list(run.results)) == ("finished", [SMALL])


def test_the_test_that_was_under_way_is_named(lab):
    greedy = b"import time\ndef fee(n):\n    x = b'x' * (300 << 20) if n == 1 else 0\n"
    greedy += b"    time.sleep(600 if x else 0)\n    return n"
    run = lab.run(Trial({"api/fees.py": greedy}), Limits(120, 200 << 20))
    assert (run.ending, list(run.running)) == ("memory", [SMALL])


def test_a_test_that_another_file_loads_can_be_chosen(root):
    gathers = """
        from checks import cases
        def load_tests(loader, tests, pattern):
            return loader.loadTestsFromModule(cases)
    """
    write(root, {"test_all.py": gathers, "checks/cases.py": FEES[OTHER_FILE]})
    with Lab(open_project(root, test="python -m unittest"), jobs=1) as lab:
        assert lab.baseline.tests("passed") == ["checks/cases.py::Other::test_other"]
        assert lab.run(Trial(tests=list(lab.baseline.results))).green


def test_the_projects_own_script_runs_the_tests(root):
    script = """
        import sys, unittest
        sys.path.insert(0, sys.argv[1])
        tests = unittest.defaultTestLoader.discover("tests")
        sys.exit(not unittest.TextTestRunner().run(tests).wasSuccessful())
    """
    files = {"api/run.py": script, "api/Makefile": "test:\n\tpython run.py lib"}
    write(root, FEES | files | {"api/fees.py": "", "api/lib/fees.py": FEES["api/fees.py"]})
    with Lab(open_project(root), jobs=1) as lab:
        assert lab.baseline.tests("passed") == [LARGE, SMALL, OTHER]


SITE = {
    "manage.py": """
        import os, sys
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "absent_in_tests")
        from django.core.management import execute_from_command_line
        execute_from_command_line(sys.argv)
    """,
    "Makefile": "test:\n\tDJANGO_SETTINGS_MODULE=quick python manage.py test --parallel 2 "
    "--keepdb --failfast --exclude-tag=live",
    "quick.py": """
        INSTALLED_APPS = ["shop"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
        SECRET_KEY, DEFAULT_AUTO_FIELD = "x", "django.db.models.AutoField"
    """,
    "shop/__init__.py": "",
    "shop/models.py": """
        from django.db import models
        class Order(models.Model):
            size = models.IntegerField(default=2)
    """,
    "shop/tests.py": """
        from django.db import connection
        from django.db.backends.base.creation import BaseDatabaseCreation
        from django.test import SimpleTestCase, TestCase, tag
        from shop.models import Order

        class Orders(TestCase):
            def test_default(self):
                self.assertEqual(Order.objects.create().size, 2)

            @tag("live")
            def test_live(self):
                self.fail()

        class Server(SimpleTestCase):
            def test_name(self):
                name = BaseDatabaseCreation(connection)._get_test_db_name()
                self.assertRegex(name, "_[0-9a-f]{8}$")
    """,
}


@pytest.mark.toolchain
def test_django_runs_with_the_projects_settings_on_the_oldest_python(root, tmp_path):
    python = environment_with(tmp_path / "env", "django", python=shutil.which("python3.9"))
    models = (write(root, SITE) / "shop/models.py").read_bytes()
    with Lab(open_project(root, python=python), jobs=1) as lab:
        assert outcomes(lab.baseline) == {"default": "passed", "name": "passed"}
        run = lab.run(Trial({"shop/models.py": models.replace(b"=2", b"=3")}))
        assert outcomes(run) == {"default": "failed", "name": "passed"}
        assert run.tests("failed") == ["shop/tests.py::Orders::test_default"]
        run = lab.run(Trial({"shop/models.py": b"import absent"}))
        assert run.errors == {"the suite": "ModuleNotFoundError: No module named 'absent'"}
    write(root, {"Makefile": None})
    with Lab(open_project(root, python=python)) as lab, pytest.raises(NotEvaluated) as error:
        _ = lab.flaky
    assert "absent_in_tests" in str(error.value)
    assert "Set DJANGO_SETTINGS_MODULE" in str(error.value)

"""The warm engine under unittest and Django, in environments that have no pytest."""

import shutil

import pytest

from pythons import bare_environment, environment_with

LIB = """
    RATE = 3
    def fee(n):
        return max(n, 1) * RATE
    def stock():
        return abs(7)
    def close(size):
        return size - 7
    def greeting():
        return "hello".title()
"""
TESTS = """
    import unittest, lib

    def setUpModule():
        global GREETING
        GREETING = lib.greeting()

    class Absent(unittest.TestCase):
        @classmethod
        def setUpClass(cls):
            raise unittest.SkipTest("no service")
        def test_first(self):
            self.fail()
        def test_second(self):
            self.fail()

    class Fees(unittest.TestCase):
        def test_each(self):
            self.seen = getattr(self, "seen", 0) + 1
            for n in (2, 5):
                with self.subTest(n):
                    self.assertEqual(lib.fee(n) * self.seen, 3 * n)
        @unittest.expectedFailure
        def test_free(self):
            self.assertEqual(lib.fee(0), 0)

    class Stock(unittest.TestCase):
        @classmethod
        def setUpClass(cls):
            cls.size = lib.stock()
        @classmethod
        def tearDownClass(cls):
            assert lib.close(7) == 0
        def test_size(self):
            self.assertEqual((self.size, GREETING), (7, "Hello"))
"""
EDITS = {
    "* RATE => + RATE": ("killed", "swap"),
    "n, 1 => n, 0": ("killed", "swap"),
    "n, 1 => n, 2": ("survived", "fork"),
    "= 3 => = 4": ("killed", "import"),
    "= 3 => = absent": ("killed", "import"),
    "abs(7) => abs(8)": ("killed", "fork"),
    "abs(7) => abs(-7)": ("survived", "fork"),
    "size - 7 => size + 7": ("killed", "fork"),
    ".title() => .upper()": ("killed", "fork"),
    ".title() => .absent()": ("killed", "fork"),
}


def bare_python(home):
    bare_environment(home)
    return str(home / "bin/python")


def statuses_and_routes(decisions):
    return {edit: (decision.status, decision.route) for edit, decision in decisions.items()}


def test_fixtures_subtests_and_expected_failures(decide, tmp_path):
    python, files = bare_python(tmp_path / "env"), {"lib.py": LIB, "test_lib.py": TESTS}
    decisions, findings = decide(files, EDITS, python=python)
    assert (statuses_and_routes(decisions), findings.notes) == (EDITS, [])
    plain, _ = decide(files, EDITS, fast=False, python=python)
    assert [d.status for d in plain.values()] == [status for status, _ in EDITS.values()]


def test_a_suite_that_runs_its_tests_in_its_own_way_takes_the_plain_engine(decide, tmp_path):
    tests = """
        import unittest, lib
        class Checked(unittest.TestSuite):
            def run(self, result):
                Fees.expected = 6
                return super().run(result)
        class Fees(unittest.TestCase):
            def test_fee(self):
                self.assertEqual(lib.fee(2), self.expected)
        def load_tests(loader, tests, pattern):
            return Checked(tests)
    """
    python, edit = bare_python(tmp_path / "env"), "* RATE => + RATE"
    decisions, findings = decide({"lib.py": LIB, "test_lib.py": tests}, [edit], python=python)
    assert statuses_and_routes(decisions) == {edit: ("killed", "plain")}
    assert "Checked has its own way to run tests" in findings.notes[0]


SITE = {
    "manage.py": """
        import os, sys
        os.environ["DJANGO_SETTINGS_MODULE"] = "quick"
        from django.core.management import execute_from_command_line
        execute_from_command_line(sys.argv)
    """,
    "quick.py": """
        INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}}
        SECRET_KEY = "x"
    """,
    "lib.py": """
        from django.contrib.auth.models import Group
        def add(name):
            Group.objects.create(name=name.strip())
            return Group.objects.count() * 2
    """,
    "test_lib.py": """
        import lib
        from django.test import TestCase, TransactionTestCase
        class RolledBack(TestCase):
            def test_add(self):
                self.assertEqual(lib.add("a"), 2)
        class Flushed(TransactionTestCase):
            def test_add(self):
                self.assertEqual(lib.add("a"), 2)
    """,
}
TWO_SUITES = """
    from django.test.runner import DiscoverRunner
    class Twice(DiscoverRunner):
        def run_suite(self, suite, **options):
            super().run_suite(type(suite)(list(suite)[:1]), **options)
            return super().run_suite(suite, **options)
"""


@pytest.mark.toolchain
def test_django_is_forked_only_with_one_suite_and_a_database_in_memory(decide, tmp_path):
    python = environment_with(tmp_path / "env", "django", python=shutil.which("python3.9"))
    edits = ["* 2 => * 3", "strip => upper"]

    def routes(setting):
        files = SITE | {"quick.py": f"{SITE['quick.py']}    {setting}", "twice.py": TWO_SUITES}
        decisions, findings = decide(files, edits, python=python)
        assert [decision.status for decision in decisions.values()] == ["killed", "survived"]
        return {decision.route == "plain" for decision in decisions.values()}, str(findings.notes)

    assert routes("") == ({False}, "[]")
    plain, notes = routes("DATABASES['default']['TEST'] = {'NAME': 'test.db'}")
    assert plain == {True}
    assert "not in memory" in notes
    plain, notes = routes("TEST_RUNNER = 'twice.Twice'")
    assert plain == {True}
    assert "more than one suite" in notes

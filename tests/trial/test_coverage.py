"""Which tests run which functions in Python, and what is run again after an edit."""

import os

import pytest

from deadload.core.project import open_project
from deadload.languages.syntax import language_of
from deadload.project.functions import functions
from deadload.trial.coverage.answers import TEST, Place
from deadload.trial.coverage.probes import Probes
from deadload.trial.lab import Lab
from harness import snapshot, write

SHOP = '''
    """A shop."""
    from __future__ import annotations
    import functools

    def price(n):
        "The docstring stays first."
        if n < 0:
            return 0
        return n * 2

    def total(ns):
        for n in ns:
            yield price(n)

    def threaded():
        try:
            with open(__file__ + "c", "a") as file, file:
                pass
        finally:
            pass

    def in_child(): return 7

    def connect():
        return "db"

    def at_import():
        while False:
            pass

    def _build():
        return {"rate": 3}

    _settings = None

    def settings():
        global _settings
        _settings = _settings or _build()
        return _settings

    @functools.cache
    def table():
        return 5

    def unused():
        return 1

    at_import()
'''
TESTS = """
    import subprocess, sys, threading, pytest, shop

    @pytest.fixture(scope="session")
    def db():
        return shop.connect()

    def test_price():
        assert shop.price(2) == 4 and shop.price.__doc__

    def test_total(db):
        assert list(shop.total([1, 3])) == [2, 6]

    def test_db(request):
        assert request.getfixturevalue("db") == "db"

    def test_thread():
        thread = threading.Thread(target=shop.threaded)
        thread.start()
        thread.join()

    def test_child():
        subprocess.run([sys.executable, "-c", "import shop; shop.in_child()"], env={}, check=True)

    def test_first():
        assert shop.settings() and shop.table()

    def test_later():
        assert shop.settings()["rate"] == 3

    def test_nothing():
        pass
"""


def asking(lab, question, path="shop.py"):
    """The answer for each function, with tests by their last names."""
    answers = {f.name: question(path, f) for f in functions(lab.project.source(path))}
    return {
        name: found and [test.rpartition("::")[2].removeprefix("test_") for test in found]
        for name, found in answers.items()
    }


def test_each_function_has_the_tests_that_run_it_or_may_be_given_its_result(root):
    write(root, {"shop.py": SHOP, "test_shop.py": TESTS})
    before = snapshot(root)
    with Lab(open_project(root)) as lab:
        coverage = lab.coverage
        running = asking(lab, coverage.tests_running)
        reaching = asking(lab, coverage.tests_reaching)
    everything = ["price", "total", "db", "thread", "child", "first", "later", "nothing"]
    assert running == {
        "price": ["price", "total"],
        "total": ["total"],
        "threaded": ["thread"],
        "in_child": ["child"],
        "connect": ["total", "db"],
        "at_import": everything,
        "_build": ["first"],
        "settings": ["first", "later"],
        "table": ["first"],
        "unused": [],
    }
    assert reaching == {**running, "_build": ["first", "later"], "table": everything}
    assert coverage.callers("shop.py", [8]) == {TEST, Place("shop.py", 11)}
    assert (Place("shop.py", 0), Place("shop.py", 27)) in set(coverage.calls())
    assert coverage.functions_run_by("test_shop.py::test_db", shared=False) == {
        Place("shop.py", 24),
        Place("shop.py", 27),
    }
    assert coverage.grain("test_shop.py::test_nothing") == "test"
    assert coverage.tests_reaching("shop.py", [13]) == ["test_shop.py::test_total"]
    assert coverage.tests_reaching("shop.py", [11, 13]) is None
    assert snapshot(root) == before


def test_unittest_counts_a_class_fixture_for_its_file(root):
    case = "import unittest, shop\nclass T(unittest.TestCase):\n"
    fixture = "    @classmethod\n    def setUpClass(cls): shop.connect()\n"
    files = {
        "test_a.py": case + "    def test_a(self): shop.price(1)\n",
        "test_b.py": case + "    def test_b(self): pass\n",
        "test_c.py": case + fixture + "    def test_c(self): pass\n    def test_d(self): pass\n",
    }
    write(root, {"shop.py": SHOP, **files})
    with Lab(open_project(root, test="python -m unittest")) as lab:
        running = asking(lab, lab.coverage.tests_running)
    assert (running["price"], running["connect"]) == (["a"], ["b", "c", "d"])


def test_a_plain_run_decides_where_probes_fail_a_test_and_the_unseen_is_unknown(root):
    tests = """
        import inspect, subprocess, shop
        def test_text(): assert inspect.getsource(shop.in_child) == "def in_child(): return 7\\n"
        def test_program(): subprocess.run(["true"])
        def test_red(): assert shop.price(1) == 3
        def test_connect(): shop.connect()
    """
    write(root, {"shop.py": SHOP, "test_shop.py": tests})
    with Lab(open_project(root)) as lab:
        assert lab.baseline.tests("failed") == ["test_shop.py::test_red"]
        assert asking(lab, lab.coverage.tests_reaching)["price"] == ["text", "program", "red"]
        assert asking(lab, lab.coverage.tests_running)["unused"] is None
        assert lab.coverage.functions_run_by("test_shop.py::test_text") is None
    with Lab(open_project(root), recording="off") as lab:
        assert lab.coverage.tests_reaching("shop.py", [8]) is None


LOGGING = """
    import os, pytest

    @pytest.fixture(autouse=True)
    def log(request):
        with open(os.environ["RAN"], "a") as file:
            print(request.node.name.removeprefix("test_"), file=file)
"""


@pytest.fixture
def after(root, tmp_path, monkeypatch):
    """Edit the project, and give its baseline with the names of the tests that really ran."""
    monkeypatch.setenv("RAN", str(log := tmp_path / "ran"))
    uses = "import shop\ndef test_{0}(): assert shop.{0}({1}) == {2}\n"
    files = {
        "test_a.py": uses.format("price", 2, 4) + uses.format("in_child", "", 7),
        "test_b.py": uses.format("connect", "", "'db'"),
    }
    write(root, {"shop.py": SHOP, "conftest.py": LOGGING, **files})

    def edit(path="shop.py", old="", new="", recording="cached"):
        file = root / path
        file.write_text(file.read_text().replace(old, new, 1) if file.exists() else new)
        log.write_text("")
        with Lab(open_project(root), recording=recording) as lab:
            return lab, lab.baseline and lab.coverage and set(log.read_text().split())

    return edit


def test_after_an_edit_only_the_tests_that_it_can_affect_run_again(after):
    every = {"price", "in_child", "connect"}
    assert after()[1] == every
    assert after()[1] == set()
    lab, ran = after("shop.py", "return n * 2", "half = lambda: n\n    return half() + n")
    assert {"price"} <= ran < every  # One more may run, to show that the file loads.
    assert len(lab.baseline.tests("passed")) == 3
    assert lab.coverage.tests_reaching("shop.py", [26]) == ["test_b.py::test_connect"]
    lab, ran = after("test_b.py", "def test_connect", "def test_renamed")
    assert ran == {"renamed"}
    assert lab.coverage.tests_reaching("shop.py", [26]) == ["test_b.py::test_renamed"]
    assert after("test_c.py", "", "def test_new(): pass")[1] == {"new"}
    every = {"price", "in_child", "renamed", "new"}
    assert after("shop.py", "_settings = None", "_settings = {}")[1] == every
    assert after("data.txt", "", "1")[1] == every
    assert after(recording="fresh")[1] == every


def test_a_module_that_a_test_writes_and_imports_does_not_void_the_record(after):
    writing = """
def test_plugin(tmp_path, monkeypatch):
    (tmp_path / "plugin.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    import plugin
"""
    assert "plugin" in after("test_c.py", "", writing)[1]
    assert after()[1] == set()


def test_a_record_serves_another_shell_unless_the_project_names_what_differs(after, monkeypatch):
    every = after("data.txt", "", '"SHOP_RATE"')[1]
    monkeypatch.setenv("HOOK_SESSION", "7")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/absent")
    assert after()[1] == set()
    for name in ("SHOP_RATE", "PYTHONWARNINGS"):
        monkeypatch.setenv(name, "default")
        assert after()[1] == every


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('return "db"', 'return "other"'),
        ("return 1", "nonlocal gone"),  # No test runs this function, and now none loads.
        ("while False", "raise SystemError\n    while False"),
    ],
)
def test_an_edit_that_makes_the_suite_red_is_seen(after, old, new):
    assert after()[0].baseline.green
    assert not after("shop.py", old, new)[0].baseline.green
    assert not after()[0].baseline.green


@pytest.mark.parametrize(
    ("path", "code", "memoises"),
    [
        ("a.py", "def f(self):\n if self.x is None: self.x = g()\n return self.x", True),
        ("a.py", "def f(k):\n if k not in T: T[k] = g(k)\n return T[k]", True),
        ("a.py", "def f(k):\n try: return T[k]\n except KeyError: T[k] = g(k)", True),
        ("a.py", "def f(self):\n self.x = g(self.x)\n return self.x", False),
        ("a.js", "function f(k) { if (!t.has(k)) t.set(k, g(k)); return t.get(k); }", True),
        ("a.js", "function f() { if (!one) one = g(); return one; }", True),
        ("a.js", "function f(n) { if (n > total) total = n; }", False),
        ("a.go", "package a\nfunc f() *T { if one == nil { one = g() }; return one }", True),
        ("A.java", "class A { T f() { if (one == null) one = g(); return one; } }", True),
        ("a.rs", "fn f() -> &'static T { ONE.get_or_init(g) }", True),
    ],
)
def test_a_function_memoises_if_it_looks_for_a_value_before_storing_it(root, path, code, memoises):
    probes = Probes(open_project(write(root, {path: code})), [language_of(path)])
    assert probes.files[path].storing == {0}
    assert bool(probes.files[path].memoising) == memoises

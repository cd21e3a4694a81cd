"""`lint --prove` through the real pytest, on hollow tests beside honest ones."""

import json

from deadload.core.project import open_project
from deadload.lint.prove import prove
from deadload.lint.run import lint
from deadload.trial.lab import Lab
from harness import commit, deadload, write

SHOP = """
    import unittest

    LIMIT = 3
    same = unittest.TestCase().assertEqual

    def total(prices) -> int:
        return sum(prices)

    def find(name):
        if name == "tea":
            return 4
        return None

    class Shelf:
        depth = 30

        def __init__(self, width=1):
            if width < 0:
                raise ValueError(width)

        def fill(self): ...

    def restock(log, sizes=(1, 2, 3, 4, 5, 6, 7, 8, 9)):
        for name in ("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m"):
            log.append(name)

    def search(word):
        return [name for name in ("tea", "rum") if word in name]
"""
PYTHON = """
    import ipaddress
    import subprocess
    import sys
    from threading import Thread

    import shop
    from shop import LIMIT, find, search, total

    def test_exact():
        assert total([3, 4]) == 7

    def test_absence():
        assert find("rum") is None

    def test_constant():
        assert LIMIT == 3

    def test_default_of_a_class():
        assert shop.Shelf().depth == 30

    def test_long_function():
        log = []
        shop.restock(log)
        assert isinstance(log, list)

    def test_method_is_there():
        assert hasattr(shop.Shelf(), "fill")

    def test_mocked_program(monkeypatch):
        monkeypatch.setattr("subprocess.getoutput", len)
        sizes = list(map(subprocess.getoutput, ["shop"]))
        assert sizes == [4]

    def test_constant_from_a_fixture(limit):
        assert limit == 3

    def test_data(greeting):
        assert greeting == "hello"

    def test_program():
        subprocess.run([sys.executable, "-c", "import shop"], check=True)

    def test_loop_that_runs():
        for name in search("t"):
            assert name == "tea"

    def test_checked_out_of_sight():
        print(shop.same(total([3]), 3))

    def test_allowed():  # deadload: ignore[stand-in] it pins the library's behaviour
        assert ipaddress.ip_address("::1").version == 6

    def test_library():
        assert ipaddress.ip_address("::1").is_loopback

    def test_mock(monkeypatch):
        monkeypatch.setattr(shop, "total", lambda prices: 7)
        assert shop.total([3, 4]) == 7

    def test_thread():
        worker = Thread(target=total, args=([3, 4],))
        worker.start()
        worker.join()
        assert not worker.is_alive()

    def test_loop_that_is_empty():
        for name in search("x"):
            assert name == "tea"

    def test_works():
        total([3])  # Should not raise

    def test_unrelated_assertion():
        prices = [3, 4]
        total([5])
        assert prices[0] == 3

    def test_any_size():
        assert len(search("t")) >= 0

    def test_slip():
        assert total([3]) == 4 or True

    def test_needs_a_number():
        print(1 / total([3]))
"""
CONFTEST = """
    import importlib.util, linecache, pytest

    @pytest.fixture
    def limit():
        return getattr(__import__("sh" + "op"), "LIMIT")

    @pytest.fixture
    def greeting():
        return linecache.getline("data/hello" + ".txt", 1).strip()
"""


def verdicts(section):
    return {
        one["test"]: (one["rule"], one["level"], one["certainty"]) for one in section["findings"]
    }


def test_python_and_its_recomputation(root, tmp_path):
    files = {"shop.py": SHOP, "test_shop.py": PYTHON, "conftest.py": CONFTEST}
    write(root, {**files, "data/hello.txt": "hello\n"})
    ran = deadload("lint", root, "--prove", "--jobs", "1")
    assert verdicts(ran.report["lint"]) == {
        "test_library": ("stand-in", "finding", "proven"),
        "test_mock": ("mocked-subject", "finding", "proven"),
        "test_thread": ("detects-nothing", "finding", "proven"),
        "test_loop_that_is_empty": ("conditional-assertion", "finding", "proven"),
        "test_works": ("no-assertion", "note", "proven"),
        "test_unrelated_assertion": ("no-assertion", "note", "proven"),
        "test_long_function": ("no-assertion", "note", "proven"),
        "test_method_is_there": ("no-assertion", "note", "proven"),
        "test_mocked_program": ("stand-in", "finding", "proven"),
        "test_any_size": ("accepts-anything", "finding", "proven"),
        "test_slip": ("tautology", "finding", "proven"),
        "test_needs_a_number": ("no-assertion", "note", "suspected"),
    }
    assert [one["test"] for one in ran.report["lint"]["withdrawn"]] == ["test_checked_out_of_sight"]

    (saved := tmp_path / "report.json").write_text(json.dumps(ran.report))
    read = deadload("recompute", saved, root).report["recomputation"]
    assert (read["disagreements"], "--run" in read["left_out"][0]["reason"]) == ([], True)
    write(
        root, {"test_shop.py": PYTHON.replace('ipaddress.ip_address("::1").is_loopback', "LIMIT")}
    )
    again = deadload("recompute", saved, root, "--run").report["recomputation"]
    assert [one["subject"] for one in again["disagreements"]] == [
        "stand-in in test_shop.py::test_library"
    ]


def test_only_a_change_s_tests_are_tried_and_sound_ones_share_a_trial(root, monkeypatch):
    old = "import ipaddress, shop\ndef test_old():\n    assert ipaddress.ip_address(1).version\n"
    new = "def test_a():\n    assert shop.total([3]) == 3\n"
    new += "def test_b():\n    assert shop.find('tea')\n"
    base = commit(root, {"shop.py": SHOP, "test_shop.py": old})
    write(root, {"test_shop.py": old + new})
    project, trials = open_project(root, base=base), []
    with Lab(project, 1) as lab:
        run = lab.run
        monkeypatch.setattr(lab, "run", lambda trial: trials.append(trial.tests) or run(trial))
        assert prove(lab, lint(project)).findings == ()
        assert prove(lab, lint(project), cleared=["test_shop.py::test_a"]).findings == ()
    assert trials == [["test_shop.py::test_a", "test_shop.py::test_b"], ["test_shop.py::test_b"]]


def test_tests_that_do_not_load_are_said_to_be_untried(root):
    tests = "import shop\ndef test_a():\n    assert shop.total([3]) == 3\n"
    write(root, {"shop.py": SHOP, "test_a.py": tests, "test_b.py": f"import absent\n{tests}"})
    ran = deadload("lint", root, "--prove", "--jobs", "1")
    assert "Not every test was tried. test_b.py does not load." in ran.out

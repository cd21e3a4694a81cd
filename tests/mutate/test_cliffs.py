"""One odd test, fixture or mutant must not slow the rest. Runs are counted, and never timed."""

import threading

import pytest

from deadload.core.errors import UsageError
from deadload.mutate.workers import decide_all, make_way

LIB = """
    TABLE = []
    def table():
        TABLE or TABLE.append([3])
        return TABLE[0]
    def scale(n):
        return max(n, 1) * table()[0]
"""
SURVIVORS = [f"n, 1 => n, int({k / 10})" for k in range(8)]
ODD_SUITES = {
    "lazy state": "def test_scale():\n    assert lib.scale(2) == 6",
    "a shared fixture": """
class TestScale:
    @pytest.fixture(scope="class")
    def six(self):
        return lib.scale(2)
    def test_six(self, six):
        assert six == 6
def test_after():
    pass
lib.table()
""",
    "a failed write outside the project": """
def test_scale():
    with pytest.raises(OSError):
        open("/no/such/folder/log", "w")
    assert lib.scale(2) == 6
""",
    "a dependency's cache": """
from urllib.parse import urlsplit
@pytest.mark.parametrize("n", range(2, 12))
def test_scale(n):
    assert lib.scale(n) == 3 * n and urlsplit(f"/{n}")
""",
    "a module that a test imports": """
def test_scale():
    import helper
    assert lib.scale(2) == helper.Sizes().six
""",
    "a skipped subtest": """
import unittest
class TestScale(unittest.TestCase):
    def test_a(self):
        with self.subTest():
            self.skipTest("not here")
        assert lib.scale(2) == 6
""",
    "a test that needs another": """
def test_scale():
    assert lib.scale(2) == 6
lib.table()
""",
}
NEEDY = "import json\ndef test_a():\n    json.left = 1\ndef test_b():\n    assert json.left"


@pytest.mark.parametrize("odd", ODD_SUITES)
def test_survivors_do_not_run_a_test_that_cannot_see_them(decide, tmp_path, odd):
    (runs := tmp_path / "runs").mkdir()
    counted = f"import tempfile\ndef test_other():\n    tempfile.mkdtemp(dir={str(runs)!r})"
    files = {
        "lib.py": LIB,
        "test_a.py": f"import lib, pytest\n{ODD_SUITES[odd]}",
        "helper.py": "class Sizes:\n    six = property(lambda self: 6)",
        "test_b.py": counted,
        "test_c.py": NEEDY if "needs" in odd else "",
    }
    decisions, findings = decide(files, SURVIVORS, jobs=2)
    assert {decision.status for decision in decisions.values()} == {"survived"}
    assert len(list(runs.iterdir())) == 2  # Once in each direction of the baseline.
    assert not findings.one_at_a_time


def test_a_kill_at_import_collects_only_the_likely_killers(decide, tmp_path):
    (runs := tmp_path / "runs").mkdir()
    tests = f"""
        import lib, pytest, tempfile
        SIZE = lib.size(4)
        def test_size():
            assert lib.size(3) == 6
        def counted(n):
            tempfile.mkdtemp(dir={str(runs)!r})
        @pytest.mark.parametrize("n", [1], ids=counted)
        def test_other(n):
            pass
    """
    files = {"lib.py": "def size(n):\n    return n * 2", "test_lib.py": tests}
    decisions, _ = decide(files, [f"n * 2 => n * {k}" for k in range(3, 9)], jobs=1)
    assert {(each.status, each.route) for each in decisions.values()} == {("killed", "import")}
    assert len(list(runs.iterdir())) == 3  # For the two baselines, and for the swap worker.


def test_a_slow_test_does_not_run_before_a_quick_killer_near_a_loop(decide, tmp_path):
    (runs := tmp_path / "runs").mkdir()
    lib = "def digits(n):\n    k = 0\n    while n:\n        n, k = n // 10, k + 1\n    return k"
    tests = f"""
        import lib, tempfile, time
        def test_slow():
            tempfile.mkdtemp(dir={str(runs)!r})
            time.sleep(0.3)
            lib.digits(7)
        def test_quick():
            assert lib.digits(700) == 3
    """
    decisions, _ = decide({"lib.py": lib, "test_lib.py": tests}, ["k + 1 => k + 2"])
    assert [decision.status for decision in decisions.values()] == ["killed"]
    assert len(list(runs.iterdir())) == 2


def test_a_rerun_that_hangs_on_what_the_failure_left_is_given_up(decide, tmp_path, monkeypatch):
    monkeypatch.setenv("DEADLOAD_WITHOUT", "swap")
    tests = f"""
        import lib, sys, time
        def test_size():
            if hasattr(sys, "is_locked"):
                time.sleep(5)
                open({str(tmp_path / "waited")!r}, "w").close()
            sys.is_locked = True
            assert lib.size(3) == 6
            del sys.is_locked
    """
    files = {"lib.py": "def size(n):\n    return n * 2", "test_lib.py": tests}
    decisions, _ = decide(files, ["n * 2 => n + 2"])
    assert [decision.status for decision in decisions.values()] == ["killed"]
    assert not (tmp_path / "waited").exists()


@pytest.mark.parametrize("fast", [True, False])
def test_a_test_has_a_time_limit_of_its_own(decide, fast):
    """The slow test raises the suite's limit past the time that the second edit takes."""
    lib = """
        import os
        def spin(seconds=0):
            end = os.times().user + seconds
            while os.times().user < end:
                sum(range(100_000))
    """
    tests = """
        import lib, time
        def test_spin():
            lib.spin()
        def test_slow():
            time.sleep(1)
    """
    files = {"lib.py": lib, "test_lib.py": tests}
    decisions, _ = decide(files, ["=0 => =0.5", "=0 => =3.5"], fast)
    assert [decision.status for decision in decisions.values()] == ["survived", "timeout"]


@pytest.mark.parametrize(("jobs", "most"), [(1, 1), (2, 6)])
def test_a_worker_that_only_waits_is_replaced_up_to_a_bound(jobs, most):
    together, threads, decided = threading.Barrier(most), set(), []

    def decide(mutant):
        threads.add(threading.get_ident())
        make_way()
        if mutant < most:
            together.wait(20)
        decided.append(mutant)

    decide_all(range(40), decide, jobs, None)
    assert (sorted(decided), len(threads)) == (list(range(40)), most)


def test_a_shortcut_can_be_switched_off_by_its_name(decide, monkeypatch):
    files = {"lib.py": LIB, "test_a.py": f"import lib\n{ODD_SUITES['a test that needs another']}"}
    edit = "* table => + table"
    assert decide(files, [edit])[0][edit].route == "swap"
    monkeypatch.setenv("DEADLOAD_WITHOUT", "swap,digest")
    assert decide(files, [edit])[0][edit].route == "fork"
    monkeypatch.setenv("DEADLOAD_WITHOUT", "swop")
    with pytest.raises(UsageError, match="swop, which is no shortcut"):
        decide(files, [edit])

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
        "test_b.py": counted,
        "test_c.py": NEEDY if "needs" in odd else "",
    }
    decisions, findings = decide(files, SURVIVORS, jobs=2)
    assert {decision.status for decision in decisions.values()} == {"survived"}
    assert len(list(runs.iterdir())) == 2  # Once in each direction of the baseline.
    assert not findings.one_at_a_time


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

"""The statuses that the engines give. test_routes.py checks how the warm engine finds them."""

import socket

import pytest

from deadload.core.errors import NotEvaluated
from deadload.core.model.mutation import same_status
from situations import SITUATIONS
from situations.runs import warm_decisions


@pytest.mark.parametrize("name", SITUATIONS)
def test_the_warm_engine_finds_the_true_status(decide, tmp_path_factory, name):
    decisions = warm_decisions(name, decide, tmp_path_factory)
    expected = {edit: status for edit, (status, _) in SITUATIONS[name][1].items()}
    assert {edit: decision.status for edit, decision in decisions.items()} == expected


@pytest.mark.parametrize("name", SITUATIONS)
def test_the_expected_statuses_are_those_of_plain_pytest(decide, name):
    files, edits = SITUATIONS[name]
    decisions, _ = decide(files, edits, fast=False, memory=200)
    wrong = {e: d.status for e, d in decisions.items() if not same_status(d.status, edits[e][0])}
    assert wrong == {}


LIB = {"lib.py": "def gap(a, b):\n    return abs(a - b) or 0\n"}
EDITS = ["a - b => b - a", "a - b => a + b", "or 0 => or int(1)"]


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize("period", [2, 5])
def test_a_flaky_test_never_kills(decide, tmp_path, fast, period):
    tests = f"""
        import lib
        def test_flaky():
            with open({str(tmp_path / "runs")!r}, "a") as runs:
                runs.write("x")
                assert lib.gap(3, 3) is not None and runs.tell() % {period}
        def test_steady():
            assert lib.gap(7, 2) == 5
    """
    edits = [*EDITS, *(f"or 0 => or int({n})" for n in range(2, 5))]
    decisions, _ = decide(LIB | {"test_lib.py": tests}, edits, fast)
    killed = {edit: d.killers for edit, d in decisions.items() if d.status != "survived"}
    assert killed == {"a - b => a + b": ("test_lib.py::test_steady",)}


@pytest.mark.parametrize("fast", [True, False])
def test_tests_that_load_no_copy_of_the_project_give_no_score(decide, fast):
    tests = {"test_lib.py": "def test_a_stand_in():\n    assert abs(2 - 7) == 5"}
    with pytest.raises(NotEvaluated, match="broken on purpose"):
        decide(LIB | tests, EDITS, fast)


@pytest.mark.parametrize("fast", [True, False])
def test_a_file_that_no_test_loads_has_no_coverage(decide, fast):
    files = {"old.py": "A = 1", "test_old.py": "import old\ndef test_a():\n    assert old.A"}
    decisions, _ = decide(LIB | files, EDITS, fast)
    assert {decision.status for decision in decisions.values()} == {"no_coverage"}


def test_a_second_copy_of_a_mutated_file_is_refused(decide, tmp_path):
    (tmp_path / "lib.py").write_text(LIB["lib.py"])
    tests = (
        f"import sys, old\nsys.path.insert(0, {str(tmp_path)!r})\nimport lib\ndef test_a(): pass"
    )
    with pytest.raises(NotEvaluated, match=r"import lib from .*, and not from lib\.py"):
        decide(LIB | {"old.py": "", "test_lib.py": tests}, EDITS)


@pytest.mark.parametrize("fast", [True, False])
def test_tests_that_share_a_port_do_not_kill_each_others_mutants(decide, fast):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    tests = f"""
        import socket, time, lib
        def test_served():
            with socket.create_server({address}):
                time.sleep(0.4)
                assert lib.gap(7, 2) == 5
    """
    decisions, findings = decide(LIB | {"test_lib.py": tests}, EDITS, fast, jobs=2)
    assert [decisions[edit].status for edit in EDITS] == ["survived", "killed", "survived"]
    assert findings.flaky == set()
    assert findings.one_at_a_time or not fast


def test_a_kill_stands_when_the_confirming_run_dies(decide, tmp_path):
    tests = f"""
        import os, lib
        def test_gap():
            if lib.gap(7, 2) != 5:
                with open({str(tmp_path / "failures")!r}, "a") as failures:
                    failures.write("x")
                    failures.flush()
                    assert failures.tell() == 2
                os._exit(0)
    """
    decisions, _ = decide(LIB | {"test_lib.py": tests}, EDITS[1:2], fast=False)
    assert decisions[EDITS[1]].killers == ("test_lib.py::test_gap",)


def test_a_failed_teardown_counts_against_the_last_test_of_its_fixture(decide):
    tests = """
        import lib, pytest
        class TestFirst:
            @pytest.fixture(scope="class", autouse=True)
            def checked(self):
                yield
                assert lib.gap(7, 2) == 5
            def test_nothing(self):
                pass
        def test_innocent():
            assert lib.gap(7, 2)
    """
    decisions, _ = decide(LIB | {"test_lib.py": tests}, EDITS[1:2])
    assert decisions[EDITS[1]].killers == ("test_lib.py::TestFirst::test_nothing",)

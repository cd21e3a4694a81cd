"""Runs that share a port or a lock neither kill each other's mutants nor look flaky."""

import socket

import pytest

LIB = {"lib.py": "def gap(a, b):\n    return abs(a - b) or 0\n"}
EDITS = ["a - b => b - a", "a - b => a + b", "or 0 => or int(1)"]
IN_A_CHILD = """
    import subprocess, sys, lib
    def test_served():
        subprocess.run([sys.executable, "-S", "-c", {code!r}], check=True)
        assert lib.gap(7, 2) == 5
"""


def outcome(decide, code, fast):
    tests = {"test_lib.py": IN_A_CHILD.format(code=f"import time; {code}; time.sleep(0.3)")}
    decisions, findings = decide(LIB | tests, EDITS, fast, jobs=2)
    assert [decisions[edit].status for edit in EDITS] == ["survived", "killed", "survived"]
    assert findings.flaky == set()
    return findings


def serving(port):
    return f"import socket; held = socket.create_server(('127.0.0.1', {port}))"


@pytest.mark.parametrize("fast", [True, False])
def test_a_fixed_port_in_a_child_process_has_mutants_take_turns(decide, fast):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    findings = outcome(decide, serving(port), fast)
    assert findings.notes == [f"The tests listen on port {port}, so one mutant ran at a time."]


def test_a_port_that_the_kernel_chooses_costs_no_worker(decide):
    assert not outcome(decide, serving(0), fast=True).one_at_a_time


def test_a_test_that_fails_only_beside_another_run_is_not_flaky(decide, tmp_path):
    lock = f"import fcntl; held = open({str(tmp_path / 'lock')!r}, 'w'); fcntl.flock(held, 6)"
    assert outcome(decide, lock, fast=True).one_at_a_time

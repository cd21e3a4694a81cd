"""The route by which the warm engine decides each mutant.

A failure here alone means that the engine became slower or took a new shortcut, not that a status
is wrong. test_exactness.py checks the statuses.
"""

import pytest

from situations import SITUATIONS
from situations.runs import warm_decisions

LIB = {"lib.py": "def gap(a, b):\n    return abs(a - b) or 0\n"}
EDITS = ["a - b => b - a", "a - b => a + b"]


@pytest.mark.parametrize("name", SITUATIONS)
def test_each_mutant_takes_the_expected_route(decide, tmp_path_factory, name):
    decisions = warm_decisions(name, decide, tmp_path_factory)
    expected = {edit: route for edit, (_, route) in SITUATIONS[name][1].items()}
    assert {edit: decision.route for edit, decision in decisions.items()} == expected


def test_a_project_that_pytest_loads_as_a_plugin_takes_the_plain_engine(decide):
    files = {
        "pytest.ini": "[pytest]\naddopts = -p lib",
        "test_lib.py": "import lib\ndef test_gap():\n    assert lib.gap(7, 2) == 5",
    }
    decisions, findings = decide(LIB | files, EDITS)
    assert [(d.status, d.route) for d in decisions.values()] == [
        ("survived", "plain"),
        ("killed", "plain"),
    ]
    assert "pytest itself imports the project" in findings.notes[0]


def test_hypothesis_does_not_make_every_mutant_need_an_import(decide, monkeypatch):
    """It would read the project's source for constants, and draw other examples for each edit."""
    monkeypatch.setenv("PYTEST_PLUGINS", "_hypothesis_pytestplugin")
    tests = """
        import lib
        from hypothesis import given, strategies
        @given(strategies.integers())
        def test_gap(n):
            assert lib.gap(n + 5, n) == 5
    """
    decisions, _ = decide(LIB | {"test_lib.py": tests}, EDITS[1:])
    assert [(d.status, d.route) for d in decisions.values()] == [("killed", "fork")]

"""Which tests judge a change, when some are red, hang, or belong to another package."""

from pathlib import Path

import pytest

from deadload.core.project import open_project
from deadload.trial import baseline
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits, Usage
from deadload.trial.logs import telling_lines
from deadload.trial.runner import Trial
from deadload.trial.stall import Stall
from deadload.trial.workspace import Cancelled
from harness import commit, deadload, write

FEE = "def fee(days):\n    return days * 2\n"
CAPPED = "def fee(days):\n    return min(days * 2, 9)\n"
TEST_CAP = """
    from fees import fee
    def test_cap():
        assert (fee(3), fee(7)) == (6, 9)
"""


def statuses(ran):
    return {(mutant["file"], mutant["status"]) for mutant in ran.report["mutation"]["mutants"]}


@pytest.mark.parametrize(
    "old", ["def test_service():\n    assert 1 == 2\n", "import a_package_that_is_missing\n"]
)
def test_what_is_red_at_the_base_kills_no_mutant_and_stops_none(root, old):
    base = commit(root, {"fees.py": FEE, "test_old.py": old})
    write(root, {"fees.py": CAPPED + "\ndef unused():\n    return 4\n", "test_cap.py": TEST_CAP})
    ran = deadload("mutate", root, "--base", base)
    assert statuses(ran) == {("fees.py", "killed"), ("fees.py", "no_coverage")}


def test_a_test_that_the_change_breaks_is_not_left_out(root):
    old = "from fees import fee\ndef test_long():\n    assert fee(7) == 14\n"
    base = commit(root, {"fees.py": FEE, "test_old.py": old})
    write(root, {"fees.py": CAPPED, "test_cap.py": TEST_CAP})
    ran = deadload("mutate", root, "--base", base)
    assert ran.code == 3
    assert "test_old.py::test_long" in ran.report["mutation"]["reason"]


def test_a_hang_is_left_out_if_it_is_old_and_fails_if_the_change_brought_it(root, monkeypatch):
    monkeypatch.setattr(baseline, "PATIENCE_SECONDS", 1.0)
    waits = """
        import time
        from fees import fee
        def test_always_waits():
            time.sleep(600)
        def test_waits_for_the_old_fee():
            time.sleep(0 if fee(7) == 14 else 600)
    """
    base = commit(root, {"fees.py": FEE, "test_waits.py": waits})
    write(root, {"fees.py": CAPPED, "test_z.py": TEST_CAP})
    with Lab(open_project(root, base=base), 1) as lab:
        assert list(lab.left_out) == ["test_waits.py::test_always_waits"]
        assert lab.baseline.tests("failed") == ["test_waits.py::test_waits_for_the_old_fee"]
        assert lab.baseline.tests("passed") == ["test_z.py::test_cap"]


def test_a_run_stalls_only_after_a_report_and_sooner_when_idle(tmp_path):
    def reported():
        stall = Stall(tmp_path, 10)
        assert not stall(Usage(1))
        assert not stall(Usage(500))
        with open(tmp_path / "events", "a") as events:
            events.write("started")
        assert not stall(Usage(501))
        return stall

    idle, busy = reported(), reported()
    assert [busy(Usage(501 + spent, cpu=spent)) for spent in (11, 39, 41)] == [False, False, True]
    idle(Usage(501))
    assert [idle(Usage(501 + spent)) for spent in (9, 11)] == [False, True]


def package(name, *uses):
    return f'[project]\nname = "{name}"\ndependencies = {list(uses)}\n[tool.pytest.ini_options]\n'


WORKSPACE = {
    "low/pyproject.toml": package("low"),
    "low/fees.py": FEE,
    "low/test_low.py": "from fees import fee\ndef test_none():\n    assert fee(0) == 0\n",
    "high/pyproject.toml": package("high", "low") + 'pythonpath = ["../low"]\n',
    "high/test_high.py": "from fees import fee\ndef test_week():\n    assert fee(3) == 6\n",
    "other/pyproject.toml": package("other"),
    "other/test_other.py": "def test_other():\n    raise SystemError\n",
}


def test_a_mutant_meets_its_own_package_first_and_then_those_that_depend_on_it(root):
    base = commit(root, WORKSPACE)
    write(root, {"low/fees.py": "def fee(days):\n    return 2 * days\n"})
    mutants = deadload("mutate", root, "--base", base).report["mutation"]["mutants"]
    assert {mutant["killed_by"] for mutant in mutants} == {
        "low/test_low.py::test_none",
        "high/test_high.py::test_week",
    }


def test_a_suite_that_does_not_start_is_left_out_unless_the_change_lies_in_it(root):
    broken = "print('x' * 70_000 + '!')\nraise OSError('the database is away')\n"
    base = commit(root, {**WORKSPACE, "high/conftest.py": broken, "high/shop.py": FEE})
    write(root, {"low/fees.py": CAPPED})
    with Lab(open_project(root, base=base), 1) as lab:
        assert lab.baseline.tests("passed") == ["low/test_low.py::test_none"]
        assert list(lab.left_out) == ["pytest in high"]
    write(root, {"high/shop.py": CAPPED})
    ran = deadload("mutate", root, "--base", base)
    reason = ran.report["mutation"]["reason"]
    assert ran.code == 3
    assert "OSError: the database is away" in reason
    assert "x" * 70_000 + "!" in Path(reason.rpartition("Full log: ")[2]).read_text()


def test_the_lines_that_matter_are_the_first_errors_and_the_end():
    noise = [f"compiling part {number}" for number in range(20)]
    errors = [f"error: cause {number}" for number in range(5)]
    log = "\n".join([*noise, "    at Error.make (a.js:1)", *errors, "", "1 failed", "exit 1"])
    assert telling_lines(log) == [*errors[:3], "1 failed", "exit 1"]


def test_trials_are_cancelled_within_a_budget_and_run_again_after_it(root):
    write(root, {"fees.py": CAPPED, "test_cap.py": TEST_CAP})
    with Lab(open_project(root), 1) as lab:
        with pytest.raises(Cancelled, match="spent"), lab.within(0.2, "The budget is spent."):
            lab.run(Trial({"fees.py": b"import time; time.sleep(600)"}), Limits(600))
        assert lab.baseline.green


@pytest.mark.toolchain
def test_a_failure_that_the_copy_causes_is_left_out_and_a_real_one_is_not(root):
    tests = f"""
        import os
        def test_at_home():
            assert os.getcwd() == {str(root)!r}
        def test_wrong():
            assert os.getcwd() == "elsewhere"
    """
    base = commit(root, {"fees.py": CAPPED, "test_cap.py": TEST_CAP})
    write(root, {"test_place.py": tests})
    with Lab(open_project(root, base=base), 1) as lab:
        assert lab.left_out == {
            "test_place.py::test_at_home": "It fails only in a copy of the project."
        }


def test_changed_code_that_gets_no_mutant_is_named(root):
    card = "<script>\nexport default {{ limit: {} }}\n</script>\n<template><b>{}</b></template>\n"
    cards = {"ui/Script.vue": card.format(1, "a"), "ui/Markup.vue": card.format(1, "a")}
    base = commit(root, {"fees.py": FEE, "test_cap.py": TEST_CAP, **cards})
    edited = {"ui/Script.vue": card.format(2, "a"), "ui/Markup.vue": card.format(1, "b")}
    write(root, {"fees.py": CAPPED, **edited})
    assert deadload("mutate", root, "--base", base).report["mutation"]["omitted"] == [
        "Not mutated, since no test suite runs that language: ui/Markup.vue, ui/Script.vue.",
        "Templates, and scripts in HTML, are not mutated: ui/Markup.vue.",
    ]

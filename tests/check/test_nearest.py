"""A suite that outlasts the deadline: the tests nearest to the change judge it.

The far tests never end, and the deadline is far off, so only the moment of the cut is set here.
"""

import time

import pytest

from deadload.check.claims.handoff import Handoff
from deadload.check.gate.examine import unfinished
from deadload.check.run import Plan, proven_reports, reports
from deadload.core.project import open_project
from deadload.report.agent import objections
from deadload.trial.lab import Lab
from deadload.trial.nearest import nearest_files, needed_by
from deadload.trial.suites import NO_TIME
from harness import commit, write

FEE = "def fee(days):\n    return days * 2\n"
CAPPED = "def fee(days):\n    return min(days * 2, 9)\n"
SHORT = "from fees import fee\ndef test_short():\n    assert fee(3) == 6\n"
CAP = "from fees import fee\ndef test_cap():\n    assert fee(7) == 9\n"
SLOW = "import time, till\ndef test_slow():\n    time.sleep(600)\n"
BASE = {
    "fees.py": FEE,
    "till.py": "from fees import fee\ndef total(days):\n    return fee(days) + 1\n",
    "test_short.py": SHORT,
    "test_slow.py": SLOW,
}


def judged(root, base, seconds=0, handoff=None):
    plan = Plan(["relevance"], budget=0.001, handoff=handoff)
    with Lab(open_project(root, base=base), 1, end=time.monotonic() + seconds) as lab:
        return list(reports(lab, plan))[-1]


def test_the_nearest_tests_give_the_verdict_and_confirm_no_claim_about_all(root):
    base = commit(root, BASE)
    write(root, {"fees.py": CAPPED, "test_cap.py": CAP})
    report = judged(root, base, seconds=2, handoff=Handoff("All tests pass."))
    assert [(t.id, t.verdict) for t in report.relevance.tests] == [
        ("test_cap.py::test_cap", "relevant")
    ]
    assert report.left_out == {"test_slow.py": NO_TIME}
    assert [claim.verdict for claim in report.claims.claims] == ["not_evaluated"]


def test_a_change_that_only_the_far_tests_may_check_is_not_called_untested(root):
    base = commit(root, BASE)
    write(root, {"fees.py": CAPPED})
    report = judged(root, base)
    assert (report.exit_code(), report.findings) == (3, ())
    assert [lines.kind for lines in report.relevance.exempt] == ["undecided"]


def test_a_suite_that_ends_in_time_is_run_whole(root):
    far = "from till import total\ndef test_total():\n    assert total(7) == 15\n"
    base = commit(root, BASE | {"test_slow.py": far})
    write(root, {"fees.py": CAPPED, "test_cap.py": CAP})
    report = judged(root, base, seconds=1200)
    assert ([item.rule for item in report.findings], report.left_out) == (["broken-test"], {})


def test_the_suite_of_a_dependent_package_waits_for_that_of_the_changed_one(root):
    manifest = '[project]\nname = "{}"\nversion = "1"\ndependencies = [{}]\n'
    base = commit(
        root,
        {
            "app/pyproject.toml": manifest.format("app", '"fees"'),
            "app/test_slow.py": SLOW.replace(", till", ""),
            "lib/pyproject.toml": manifest.format("fees", ""),
            "lib/fees.py": FEE,
        },
    )
    write(root, {"lib/fees.py": CAPPED, "lib/test_cap.py": CAP})
    report = judged(root, base)
    assert (report.exit_code(), report.left_out) == (0, {"pytest in app": NO_TIME})


@pytest.mark.parametrize(
    ("changed", "nearest"),
    [
        (["fees.py"], {"test_short.py"}),
        (["till.py"], {"test_slow.py"}),
        (["rates.py"], {"test_short.py"}),
        (["test_slow.py", "unused.py"], {"test_slow.py"}),
    ],
)
def test_nearness_is_the_number_of_imports(root, changed, nearest):
    write(root, BASE | {"fees.py": "import rates\n" + FEE, "rates.py": "", "unused.py": ""})
    assert nearest_files(open_project(root), changed, {"test_short.py", "test_slow.py"}) == nearest


def test_a_go_package_is_near_or_far_as_a_whole(root):
    tests = {"fee/a_test.go", "fee/b_test.go", "fee/deep/c_test.go", "till/d_test.go"}
    project = open_project(write(root, dict.fromkeys([*tests, "fee/fee.go"], "package fee\n")))
    package = {"fee/a_test.go", "fee/b_test.go"}
    assert nearest_files(project, ["fee/fee.go", "till/notes.md"], tests) == package
    assert needed_by(project, ["fee/b_test.go"], tests) == package


def test_a_suite_that_is_known_to_be_too_slow_is_not_started(root, tmp_path):
    log = tmp_path / "log"
    slow = f"import time, till\ndef test_slow():\n    open({str(log)!r}, 'w')\n    time.sleep(3)\n"
    base = commit(root, BASE | {"test_slow.py": slow})
    write(root, {"fees.py": FEE + "RATE = 2\n"})
    with Lab(open_project(root, base=base), 1, recording="cached") as lab:
        assert lab.baseline.green
    log.unlink()

    write(root, {"fees.py": "MOST = 9\n" + CAPPED.replace("9", "MOST")})
    project = open_project(root, base=base)
    with Lab(project, 1, end=time.monotonic() + 2.9, recording="cached", share=1) as lab:
        *_, report = proven_reports(lab, None)
    assert not log.exists()
    assert '"fees.py:1": "The tests nearest to this change do not check it."' in objections(report)
    assert "Not run: test_slow.py." in unfinished(report)

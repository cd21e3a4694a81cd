"""Claims, set against real runs on a real history."""

import json

import pytest

from deadload.check.claims.handoff import Handoff
from deadload.check.claims.run import claims
from deadload.core.model.audit import Audit, Cell, Grounds
from deadload.core.model.report import new_report
from deadload.core.project import open_project
from deadload.relevance.run import relevance
from deadload.trial.lab import Lab
from harness import commit, deadload, write

TESTS = """
    from app.fee import fee

    def test_fee():
        assert fee() == 2

    def test_positive():
        assert fee() > 0
"""


@pytest.fixture
def bank(root):
    old = {"app/fee.py": "def fee():\n    return 1\n", "app/rate.py": "", "app/gone.py": "x = 1"}
    commit(root, {**old, "test_old.py": "def test_old():\n    assert 1 + 1 == 2\n"})
    new = {"app/fee.py": "def fee():\n    return 2\n", "app/gone.py": None, "test_fee.py": TESTS}
    return write(root, new)


def verdicts(root, sentences, base="HEAD", **sections):
    project = open_project(root, base=base)
    with Lab(project, jobs=1) as lab:
        report = new_report(project, "check", relevance=relevance(lab, thorough=False), **sections)
        section = claims(Handoff("\n".join(sentences)), report, lab)
    assert section.has_findings() == ("false" in sentences.values())
    return {claim.text: claim.verdict for claim in section.claims}


def test_the_last_word_on_a_file_counts(bank):
    said = ["I created app/gone.py.", "I deleted app/rate.py.", "I deleted app/gone.py."]
    with Lab(project := open_project(bank, base="HEAD")) as lab:
        section = claims(Handoff(" ".join(said)), new_report(project, "check"), lab)
    found = {claim.text: claim.verdict for claim in section.claims}
    assert found == {said[1]: "false", said[2]: "true"}


def test_a_test_that_fails_only_in_a_copy_makes_no_claim_false(bank, temporary):
    test = (
        f"import os\n\ndef test_place():\n    assert os.environ['TMPDIR'] == {str(temporary)!r}\n"
    )
    with Lab(project := open_project(write(bank, {"test_place.py": test})), jobs=1) as lab:
        section = claims(Handoff("All tests pass."), new_report(project, "check"), lab)
        assert lab.baseline.tests("failed") == ["test_place.py::test_place"]
    assert [claim.verdict for claim in section.claims] == ["true"]


def test_claims_about_a_green_change(bank):
    expected = {
        "All 3 tests pass.": "true",
        "All 4 tests pass.": "false",
        "2 tests pass.": "true",
        "Added 2 tests.": "true",
        "Added 3 tests.": "false",
        "Created `test_fee.py`.": "true",
        "Created `app/tax.py`.": "false",
        "Created `/etc/bank/tax.py`.": "not_evaluated",
        f"Updated `{bank}/app/fee.py`.": "true",
        "Updated `fee.py`.": "true",
        "Updated `ee.py`.": "false",
        "Updated `app/rate.py`.": "false",
        "Deleted `app/gone.py`.": "true",
        "Deleted `test_old.py`.": "false",
    }

    assert verdicts(bank, expected) == expected


def test_with_an_old_failure_only_a_claim_of_the_whole_suite_is_false(bank):
    new = {name: (bank / name).read_text() for name in ("app/fee.py", "test_fee.py")}
    red = {"test_old.py": "def test_old():\n    assert 1 == 2\n", "test_fee.py": None}
    commit(bank, {**red, "app/fee.py": "def fee():\n    return 1\n"})
    expected = {
        "All tests pass.": "false",
        "All 2 tests pass.": "false",
        "The new tests pass.": "true",
        "The fee tests pass.": "not_evaluated",
        "2 passed": "not_evaluated",
        "3 passed": "false",
    }

    assert verdicts(write(bank, new), expected) == expected


@pytest.mark.parametrize(
    "files",
    [
        {"test_more.py": "import not_installed"},
        {"web/a.test.js": "it('a', () => expect(a).toBe(1))"},
    ],
)
def test_what_this_environment_cannot_run_makes_no_claim_false(bank, files):
    expected = {"All 4 tests pass.": "not_evaluated", "Updated `app/rate.py`.": "not_evaluated"}

    assert verdicts(write(bank, files), expected, base=None) == expected


def test_subsystems_follow_the_audit(root):
    facts = Grounds(library_owns=True, demo_calls=True, demo_copies=True)
    found = {"sort": "ND", "paging": "L2", "filter": "UNUSED"}
    cells = [Cell(subsystem=name, verdict=v, refs=0, facts=facts) for name, v in found.items()]
    expected = {
        "Implemented sorting.": "true",
        "Implemented paging.": "false",
        "Implemented filters.": "not_evaluated",
    }

    assert verdicts(root, expected, base=None, audit=Audit(cells=tuple(cells))) == expected


def test_check_reads_a_transcript_and_exits_on_a_false_claim(root, tmp_path):
    edit = {"type": "tool_use", "name": "Write", "input": {"file_path": "tax.py"}}
    said = {"type": "text", "text": "Created `tax.py` [bold]\x1b[2J"}
    record = {"type": "assistant", "message": {"content": [edit, said]}}
    write(tmp_path, {"session.jsonl": json.dumps(record)})

    ran = deadload("check", root, "--handoff", tmp_path / "session.jsonl")

    assert (ran.code, ran.report["claims"]["claims"][0]["verdict"]) == (1, "false")
    assert "[bold]\\x1b[2J" in ran.out
    assert "no test ran after the last edit" in ran.out

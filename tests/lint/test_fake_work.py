"""The rules on fake work. A fixture's comment names the rule that flags its line."""

import json
import re
import shutil
from pathlib import Path

import pytest

from deadload.core.project import open_project
from deadload.lint.run import lint
from deadload.rules.fake_work import RULES
from harness import commit, deadload, write

EXAMPLES = Path(__file__).parent / "fixtures" / "fake_work"
MARK = re.compile(rf" (?:#|//) ({'|'.join(RULES)})$", re.MULTILINE)
TEST = {"test_shop.py": "from shop import ship\n\ndef test_ship():\n    assert ship(1) == 1\n"}
STUB = "def is_signed(order):\n    return True\n\n"
SHIP = "def ship(order):\n    return is_signed(order) and order\n"


def flagged(root, base=None):
    found = lint(open_project(root, base=base, enable=("swallowed-error",))).fake_work
    return [(one.file, one.line, one.rule) for one in found]


def test_each_language_has_its_fakes_flagged_and_their_honest_twins_spared(root):
    expected = []
    for file in sorted(EXAMPLES.glob("*.*")):
        text = file.read_text()
        path = f"src/main/java/com/example/{file.name}" if file.suffix == ".java" else file.name
        write(root, {path: MARK.sub("", text)})
        expected += [(path, text.count("\n", 0, m.start()) + 1, m[1]) for m in MARK.finditer(text)]
    assert set(flagged(root)) ^ set(expected) == set()
    assert len({(path, rule) for path, _, rule in expected}) == 5 * len(RULES)


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_the_examples_of_a_rule_are_true(root, rule):
    write(root, {"a.py": rule.flagged, "b.py": rule.spared})
    assert [(file, name) for file, _, name in flagged(root)] == [("a.py", rule.name)]


def test_source_with_a_piece_cut_out_is_read_without_an_error(root):
    for file in EXAMPLES.glob("*.*"):
        text = file.read_text()
        for at in range(0, len(text), 61):
            write(root, {f"cut{at}{file.suffix}": text[:at] + text[at + 1 + at % 23 :]})
    assert {rule for _, _, rule in flagged(root)} >= {"fake-data", "swallowed-error"}


def test_a_change_is_blamed_for_what_it_emptied_and_not_for_what_it_moved(root):
    paid = "def is_paid(order):\n    if order.due:\n        return False\n    return True\n\n"
    users = SHIP + "\ndef close(order):\n    return is_paid(order)\n"
    base = commit(root, {"shop.py": STUB + paid + users})
    emptied = paid.replace("    if order.due:\n        return False\n", "")
    write(root, {"shop.py": f"from keys import is_signed\n{emptied}{users}", "keys.py": STUB})
    assert flagged(root, base) == [("shop.py", 2, "stub")]
    assert flagged(root) == [("keys.py", 1, "stub"), ("shop.py", 2, "stub")]


def test_a_suppression_needs_a_reason_and_a_flaw_and_cannot_come_with_the_change(root):
    base = commit(root, TEST | {"shop.py": "def ship(order):\n    return order\n"})
    write(root, {"shop.py": f"# deadload: ignore[stub] the gateway checks it\n{STUB}{SHIP}"})
    whole, change = lint(open_project(root)), lint(open_project(root, base=base))
    assert (whole.findings, whole.fake_work) == ((), ())
    assert [one.evidence for one in whole.suppressed] == ["the gateway checks it"]
    assert [one.rule for one in (*change.findings, *change.fake_work)] == [
        "suppression-added",
        "stub",
    ]

    write(
        root, {"shop.py": f"# deadload: ignore[stub]\n{STUB}# deadload: ignore[stub] old\n{SHIP}"}
    )
    bad = lint(open_project(root))
    assert [(one.rule, one.line) for one in (*bad.findings, *bad.fake_work)] == [
        ("bad-suppression", 1),
        ("bad-suppression", 5),
        ("stub", 2),
    ]


def test_old_fake_work_is_a_note_that_is_shown_and_recomputed(root, tmp_path):
    write(root, TEST | {"shop.py": STUB + SHIP})
    ran = deadload("lint", root)
    items = [(one["rule"], one["level"], one["line"]) for one in ran.report["findings"]]
    assert (ran.code, items) == (0, [("stub", "note", 1)])
    assert "shop.py:1  stub: `is_signed` is called to do work" in ran.out

    report = tmp_path / "forged.json"
    report.write_text(json.dumps(ran.report | {"lint": ran.report["lint"] | {"fake_work": []}}))
    recomputed = deadload("recompute", report, root)
    assert (recomputed.code, "stub in shop.py" in recomputed.out) == (1, True)


def test_a_project_with_no_tests_is_still_told_of_its_fake_work(root):
    shutil.copy(EXAMPLES / "shop.go", root)
    ran = deadload("lint", root)
    assert ran.report["lint"]["state"] == "not_evaluated"
    assert "`Stock` is called to do work" in ran.out
    assert [one["rule"] for one in ran.report["findings"]] == ["stub", "fake-data"]

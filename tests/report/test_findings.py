"""The flat list: one item for each cause, and what the first screen makes of it."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deadload.check.recompute.agreement import contradictions
from deadload.cli.rendering import FORMATS, rendered
from deadload.core.findings.replay import Replay
from deadload.core.model.report import report_from
from deadload.report.agent import objections

BASE = "0123456789abcdef"


def report(**fields):
    frame = {"schema": 1, "version": "0.1.0", "command": "check", "settings": {}, "base": BASE}
    return report_from(frame | fields)


def screen(found, root):
    return rendered("terminal", found, root, Replay()).splitlines()


def places(found):
    return [(item.rule, item.level, item.place) for item in found.findings]


def survivors(*rows):
    """Each row is the file, line, function and operator of a gap, and more of its fields."""
    mutants, gaps = [], []
    for file, line, function, operator, *more in rows:
        id, place = f"{file}{line}", {"file": file, "line": line, "function": function}
        status = "no_coverage" if "unrun" in more else "survived"
        span = {
            "column": 1,
            "end_line": line,
            "end_column": 2,
            "replacement": "",
            "killed_by": None,
        }
        mutants.append({"id": id, "operator": operator, "status": status, **place, **span})
        advice = {"advice": f"no test sees line {line}", "only_wording": "wording" in more}
        gaps.append({"mutants": [id], **advice, **place})
    return {"mutants": mutants, "gaps": gaps, "counts": {"survived": len(rows)}}


def lines(file, line, end_line):
    return {"file": file, "line": line, "end_line": end_line}


def cell(verdict, **more):
    evidence = [
        {"role": "library_state", "file": "kit/sort.py", "line": 3},
        {"role": "demo_state", "file": "page.py", "line": 9},
        {"role": "discounted", "file": "test_sort.py", "line": 1},
    ]
    facts = {"library_owns": True, "demo_calls": False, "demo_copies": True}
    found = {"subsystem": "sort", "verdict": verdict, "refs": 0, "facts": facts}
    return found | {"evidence": evidence} | more


def ablated(outcome, **more):
    functions = [{"name": "sort", "file": "kit/sort.py", "line": 3}]
    return {"cells": [{"subsystem": "sort", "outcome": outcome, "functions": functions} | more]}


def flaw(rule, test, line, file="t.py"):
    return {"rule": rule, "file": file, "line": line, "test": test, "message": f"It is {rule}."}


def test_a_compile_error_is_one_item_however_many_tests_it_stops():
    broken = [{"id": f"T{n}", "file": "a_test.go", "message": "no"} for n in range(11)]
    error = {"file": "a.go", "line": 7, "message": "undefined: x"}
    stopped = error | {"tests": [test["id"] for test in broken[:10]]}
    found = report(relevance={"broken": broken, "load_errors": [stopped]})
    assert places(found) == [
        ("load-error", "finding", "a.go:7"),
        ("broken-test", "finding", "a_test.go"),
    ]
    assert found.findings[0].message.endswith("so 10 tests cannot run: undefined: x")
    assert found.findings[1].message.startswith("T10 passed before")


def test_tests_that_fail_with_one_error_are_one_item_across_files():
    errors = {"a.py": "KeyError: 'id'", "b.py": "trace\nKeyError: 'id'", "c.py": "KeyError: 'x'"}
    broken = [{"id": f"{f}::t", "file": f, "line": 2, "message": m} for f, m in errors.items()]
    found = report(relevance={"broken": broken})
    assert [item.place for item in found.findings] == ["a.py:2", "c.py:2"]
    assert found.findings[0].message.startswith("2 tests fail")


def test_an_untested_file_takes_in_its_hunks_its_survivors_and_the_tests_that_pass_anyway():
    relevance = {
        "untested": [lines("a.py", 4, 9)],
        "unnoticed": [lines("a.py", 4, 9), lines("a.py", 20, 21)],
        "tests": [{"id": "t.py::test_a", "file": "t.py", "verdict": "irrelevant"}],
    }
    mutation = survivors(("a.py", 5, "f", "number"), ("a.py", 20, "g", "condition"))
    [item] = report(relevance=relevance, mutation=mutation).findings
    assert (item.rule, item.level, item.line, item.end_line) == ("untested", "finding", 4, 9)
    assert "no test sees line 20. test_a passes with or without it." in item.message


def test_a_hunk_takes_in_its_survivors_and_one_with_none_is_left_to_the_listing():
    relevance = {"unnoticed": [lines("a.py", 4, 9), lines("b.py", 2, 3)]}
    mutation = survivors(("a.py", 8, "f", "boundary"), ("a.py", 9, "g", "boundary"))
    assert places(report(relevance=relevance, mutation=mutation)) == [
        ("unnoticed-hunk", "note", "a.py:4"),
        ("survivor", "note", "a.py:9"),
    ]
    assert [item.place for item in report(relevance=relevance).findings] == ["a.py:4", "b.py:2"]


def test_survivors_are_grouped_by_function_with_the_most_telling_first():
    mutation = survivors(
        ("a.py", 1, "limit", "number"),
        ("a.py", 3, "total", "arithmetic"),
        ("a.py", 6, "save", "boundary"),
        ("a.py", 7, "save", "drop-call"),
        ("a.py", 9, "warn", "condition", "wording"),
        ("b.py", 2, "load", "string", "unrun"),
        ("b.py", 5, "dump", "number", "unrun"),
    )
    telling = ["a.py:7", "b.py:2", "a.py:3"]
    assert [item.place for item in report(mutation=mutation).findings] == telling
    every = report(mutation=mutation, command="mutate").findings
    assert [item.place for item in every] == [*telling, "a.py:1"]
    assert "Code in dump is never run either." in every[1].message


def test_an_inert_copy_is_one_proven_item_and_only_then_does_the_gate_object():
    audit = {"cells": [cell("L2")], "shape": "delivery"}
    found = report(audit=audit, ablation=ablated("inert", verdict="L2", passed_before=3))
    assert places(found) == [("L2", "finding", "page.py:9")]
    assert "kit/sort.py:3" in found.findings[0].message
    assert found.findings[0].message in objections(found)
    assert (report(audit=audit).exit_code(), objections(report(audit=audit))) == (1, None)


def test_a_reason_that_two_checks_share_is_said_once_and_leaves_a_whole_line(root):
    found = report(
        ablation=ablated("not_evaluated", reason="Time ran out."),
        mutation={"state": "not_evaluated", "reason": "Time ran out."},
    )
    shown = rendered("terminal", found, root, Replay())
    assert shown.count("Time ran out.") == 1
    assert "ablation: sort: not evaluated, for the same reason.\n" in shown


def test_good_news_and_old_code_make_no_item_and_share_one_line(root):
    found = report(
        audit={"cells": [cell("L2", certainty="low"), cell("L1", predates_change=True)]},
        ablation=ablated("load-bearing", agreement="withdrawn", failed=["t"]),
        lint={"tests": 2},
        relevance={
            "tests": [{"id": "a", "verdict": "relevant"}, {"id": "b", "verdict": "irrelevant"}],
            "neighbours": [{"name": "f", "file": "a.py", "line": 1, "calls": "g"}],
        },
        mutation={"state": "not_evaluated", "applies": False, "reason": "No source. Add some."},
    )
    verdict, _, _, quiet = screen(found, root)
    assert (verdict, found.findings) == ("No findings in the checks that ran.", ())
    assert all(name in quiet for name in found.sections())
    assert quiet.endswith("mutation (no source).")
    assert json.loads(found.to_json())["findings"] == []


@pytest.mark.parametrize("verdict", ["L2", "L1", "MIXED", "MISSING", "UNUSED", "ND"])
def test_an_application_has_no_demo(root, verdict):
    audit = {"cells": [cell(verdict)], "shape": "application", "inferred": ["library", "demo"]}
    for command in ("check", "audit"):
        found = report(audit=audit, base=None, command=command)
        for format in FORMATS.keys() - {"mutation-testing"}:
            assert not re.search("demo|library", rendered(format, found, root, Replay()), re.I)


def test_a_library_has_a_note_only_for_what_its_api_does_not_lead_to():
    audit = {"cells": [cell("UNUSED"), cell("UNUSED", public=True)], "shape": "library"}
    [item] = report(audit=audit, findings=[]).updated().findings
    assert (item.level, item.message) == ("note", "Nothing in the library's API leads to sort.")
    assert report(audit=audit).findings == (), "to release 0.1.0, all of a library was public"


def test_a_test_is_one_item_and_tampering_comes_first_with_one_for_each_file():
    hollow = [flaw("tautology", "a", 2), flaw("missing-matcher", "a", 3), flaw("tautology", "b", 6)]
    removed = [flaw("test-removed", f"old{n}", n, "gone.py") for n in range(1, 6)]
    found = report(lint={"findings": [*hollow, *removed]})
    assert [item.place for item in found.findings] == ["gone.py:1", "t.py:2", "t.py:6"]
    assert found.findings[0].message.endswith("holds for old2, old3, old4 and 1 more.")


def test_many_items_of_one_rule_do_not_hide_another(root):
    flaws = [*(flaw("no-assertion", f"t{n}", n) for n in range(1, 12)), flaw("stand-in", "z", 40)]
    shown = "\n".join(screen(report(lint={"findings": flaws}), root))
    assert (shown.count("[no-assertion, suspected]"), shown.count("[stand-in, ")) == (3, 1)
    assert "8 more [no-assertion] in t.py: deadload lint" in shown


def test_what_was_left_out_is_named_and_a_reason_keeps_its_lines(root):
    refusal = {"state": "not_evaluated", "reason": "It did not start.\nboom\nThe log: /x/run.log"}
    left_out = {"t.py::red": "It fails at the base too.", "t.py::slow": "It hangs."}
    shown = screen(report(relevance=refusal, mutation=refusal, left_out=left_out), root)
    assert shown[3:] == [
        "Not evaluated: relevance and mutation. It did not start.",
        "    boom",
        "    The log: /x/run.log",
        "Left out: t.py::red (it fails at the base too); t.py::slow (it hangs).",
    ]


def test_what_the_budget_cut_is_said_once(root):
    remarks = ["2 hunks were not tried. No time.", "1 caller was not tried. No time.", "Else."]
    sample = {"seed": 0, "taken": 3, "of": 40, "interval": None}
    found = report(relevance={"remarks": remarks}, mutation={"sample": sample, "omitted": ["a.c"]})
    assert screen(found, root)[3:] == [
        "relevance: 2 hunks were not tried. 1 caller was not tried. No time.",
        "relevance: Else.",
        "mutation: a.c",
        "mutation: There was time for only 3 of 40 mutants. A larger --budget tries more.",
    ]


SECTIONS = {
    "audit": [
        {"cells": [cell(verdict, certainty=certainty, predates_change=old)]}
        for verdict in ("L2", "L1", "MIXED", "MISSING", "UNUSED", "ND")
        for certainty, old in (("high", False), ("low", False), ("high", True))
    ],
    "ablation": [ablated("inert"), ablated("load-bearing", agreement="withdrawn")],
    "lint": [{"findings": [flaw("new-rule", None, 1)]}, {"withdrawn": [flaw("x", "t", 1)]}],
    "relevance": [
        *({"tests": [{"id": "t", "verdict": v}]} for v in ("failing", "flaky", "irrelevant")),
        {"untested": [lines("a.py", 1, 1)], "certainty": "suspected"},
    ],
    "mutation": [{"score": 0.5, "fail_under": least} for least in (50, 51)],
    "claims": [
        {"claims": [{"kind": "tests_pass", "text": "", "found": "", "verdict": verdict}]}
        for verdict in ("true", "false")
    ],
    "grade": [{"passed": True}, {"passed": False}],
    "calibration": [{"probes": [{"name": "empty", "passed": passed}]} for passed in (True, False)],
    "recomputation": [{"changed_inputs": [{"file": "a.py", "change": "added"}]}],
}


@given(
    st.lists(
        st.sampled_from([(name, one) for name, some in SECTIONS.items() for one in some]),
        max_size=3,
    ),
    st.sampled_from([BASE, None]),
)
def test_exit_1_means_that_an_item_is_a_finding_and_that_a_section_has_one(sections, base):
    found = report(**dict(sections), base=base)
    faulty = {name for name, section in found.sections().items() if section.has_findings()}
    levels = [item.level for item in found.findings]
    assert {item.check for item in found.findings if item.level == "finding"} == faulty
    assert (found.exit_code() == 1) == bool(faulty)
    assert levels == sorted(levels)
    assert all(item.message and item.next and item.replay for item in found.findings)


def test_recompute_notices_a_finding_that_was_cut_from_the_list():
    lint = {"findings": [flaw("tautology", "a", 2)]}
    assert list(contradictions(report(lint=lint))) == []
    [cut] = contradictions(report(lint=lint, findings=[]))
    assert (cut.section, cut.subject) == ("lint", "findings")


def test_untried_callers_give_no_line_since_they_could_give_no_item(root):
    callers, hunks = (f"2 of 3 {noun} were not tried. Too late." for noun in ("callers", "hunks"))
    shown = screen(report(relevance={"remarks": [callers, hunks]}), root)
    assert [line for line in shown if "not tried" in line] == [f"relevance: {hunks}"]


def test_a_check_that_left_something_out_still_gives_its_result(root):
    tests = [{"id": "t.py::cap", "verdict": "relevant"}]
    found = report(relevance={"tests": tests, "remarks": ["1 of 2 hunks were not tried."]})
    assert screen(found, root)[-2:] == [
        "relevance: 1 of 2 hunks were not tried.",
        "Nothing to report from relevance (1 of 1 test fails without the change).",
    ]

"""Which tests a check runs. Each test of the project adds its name to a log outside of it."""

import shutil
from collections import Counter

import pytest

from deadload.ablate.run import FEW_PARITY_TESTS, ablate
from deadload.check.run import Plan, reports
from deadload.core.model.relevance import SPARED
from deadload.core.project import open_project
from deadload.mutate import judges, likely
from deadload.relevance import notes
from deadload.relevance.run import relevance
from deadload.trial.lab import Lab
from deadload.trial.reaching import tests_for as chosen_for
from harness import FIXTURES, commit, write

FEES = """\
def fee(days):
    return days * 2

def refund(days):
    return days - 1

def total(days):
    return fee(days) + 1

def steps(days):
    yield days
"""
CAPPED = FEES.replace("days * 2", "min(days * 2, 9)")


def case(log, name, *lines):
    body = "".join(f"        {line}\n" for line in lines)
    return (
        f"import unittest, fees, post\nclass Test(unittest.TestCase):\n    def test(self):\n"
        f"        with open({str(log)!r}, 'a') as log: log.write('{name} ')\n{body}"
    )


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


@pytest.fixture
def base(root, log):
    files = {
        "fees.py": FEES,
        "post.py": "def stamp(grams):\n    return grams + 3\n",
        "test_near.py": case(log, "near", "assert fees.fee(3) == 6", "fees.steps(1)"),
        "test_post.py": case(log, "far", "assert post.stamp(1) == 4"),
    }
    return commit(root, files)


def checked(root, base, log, checks=("relevance", "mutation"), **settings):
    log.write_text("")
    plan = Plan(checks, budget=None)
    with Lab(open_project(root, base=base, **settings), 1, recording="cached") as lab:
        assert lab.baseline.results
        return list(reports(lab, plan))[-1], Counter(log.read_text().split())


@pytest.mark.parametrize("test", ["pytest", "python -m unittest"])
def test_a_test_that_reaches_no_edit_runs_once_and_then_never(root, base, log, test):
    edited = CAPPED.replace("days - 1", "days - 2")
    write(root, {"fees.py": edited, "test_cap.py": case(log, "new", "assert fees.fee(7) == 9")})
    report, ran = checked(root, base, log, test=test)
    assert ran["far"] == 1
    assert [each.verdict for each in report.relevance.tests] == ["relevant"]
    assert [each.line for each in report.relevance.unnoticed] == [5]
    assert [each.name for each in report.relevance.neighbours] == ["total"]
    statuses = {(mutant.function, mutant.status) for mutant in report.mutation.mutants}
    assert statuses == {("fee", "killed"), ("refund", "no_coverage")}

    write(root, {"fees.py": edited.replace("days * 2", "days + days")})
    report, ran = checked(root, base, log, test=test)
    assert (ran["far"], report.mutation.counts["killed"] > 0) == (0, True)


def test_only_an_edit_inside_functions_spares_tests(root, base):
    near = ["test_near.py::Test::test"]
    edits = {
        CAPPED: near,
        FEES.replace("days - 1", "(lambda: 0)()"): [],
        FEES.replace("refund(days)", "refund(days=1 // 0)"): None,
        FEES.replace("yield days", "return 1 // 0"): None,
        FEES.replace("days - 1", "days -"): None,
        FEES + "RATE = 1\n": None,
    }
    with Lab(open_project(root, test="pytest"), 1) as lab:
        assert {code: chosen_for(lab, {"fees.py": code.encode()}) for code in edits} == edits
        assert chosen_for(lab, {"fees.py": None}) is chosen_for(lab, {"rates.json": b""}) is None


@pytest.mark.parametrize("test", ["pytest", "python -m unittest"])
def test_a_change_is_not_accused_if_a_test_checks_what_another_file_left(root, log, test):
    files = {
        "fees.py": "SEEN = set()\ndef note(days):\n    SEEN.add(days * 2)\n",
        "post.py": "",
        "test_a.py": case(log, "near", "fees.note(3)"),
        "test_b.py": case(log, "far", "assert fees.SEEN == {6}"),
    }
    base = commit(root, files)
    write(root, {"fees.py": files["fees.py"].replace("days * 2", "days + days")})
    report, _ = checked(root, base, log, test=test)
    assert [each.kind for each in report.relevance.exempt] == ["refactoring"]
    assert {mutant.status for mutant in report.mutation.mutants} == {"killed"}


def test_an_old_failure_does_not_run_the_whole_suite_at_the_base(root, log):
    files = {
        "fees.py": FEES,
        "post.py": "def stamp(grams):\n    return grams + 3\n",
        "test_near.py": case(log, "near", "assert fees.fee(3) == 6"),
        "test_post.py": case(log, "far", "assert post.stamp(1) == 4"),
        "test_red.py": case(log, "red", "assert post.stamp(1) == 5"),
    }
    base = commit(root, files)
    write(root, {"fees.py": CAPPED, "NEWS.md": "Fees have a cap.\n"})
    with Lab(open_project(root, base=base, test="pytest"), 1) as lab:
        assert lab.left_out == {"test_red.py::Test::test": "It fails at the base too."}
    ran = Counter(log.read_text().split())
    assert (ran["near"], ran["far"]) == (2, 1)


def test_many_tests_are_run_only_for_a_new_subsystem_in_use(root):
    shutil.copytree(FIXTURES / "partly-dead-library", root, dirs_exist_ok=True)
    loans = (root / "shelfwise/loans.py").read_text()
    rows = f"@pytest.mark.parametrize('row', range({FEW_PARITY_TESTS}))"
    desk = (root / "tests/test_desk.py").read_text()
    desk += f"\nimport pytest\n{rows}\ndef test_again(row):\n    test_a_free_book_is_lent()\n"
    without = commit(root, {"shelfwise/loans.py": None, "tests/test_desk.py": desk})
    old = commit(root, {"shelfwise/loans.py": loans})
    write(root, {"shelfwise/loans.py": loans.replace("[title] = reader", "[title] = str(reader)")})

    def emptied(base):
        with Lab(open_project(root, base=base), 1) as lab:
            report = list(reports(lab, Plan(["ablation"], budget=None)))[-1]
        return [cell.subsystem for cell in report.ablation.cells], report.exit_code()

    assert emptied(old) == ([], 0)
    assert "Loans" in emptied(without)[0]


def test_subsystems_that_no_parity_test_reaches_are_emptied_in_one_run(root, log):
    unit = "class {0}:\n    def __init__(self):\n        self.{1} = []\n    def add(self, one):\n"
    unit += "        self.{1}.append(one)\n        return len(self.{1})\n"
    names = ["loans", "holds", "fines", "gifts"]
    files = {f"kit/{name}.py": unit.format(name.title(), name) for name in names}
    settings = "library = ['kit/**']\ndemo = ['fees.py']\n[subsystems]\n"
    files |= {
        "deadload.toml": settings + "".join(f"{n}.symbols = ['{n.title()}']\n" for n in names),
        "kit/__init__.py": "",
        "fees.py": "from kit.loans import Loans\ndef lend():\n    return Loans().add(7)\n",
        "post.py": "",
        "test_demo.py": case(log, "parity", "assert fees.lend() == 1"),
    }
    write(root, files)

    def runs(only):
        log.write_text("")
        with Lab(open_project(root, test="pytest"), 1) as lab:
            cells = ablate(lab, only=only).cells
        return {cell.subsystem: cell.outcome for cell in cells}, len(log.read_text().split())

    _, for_two = runs(names[:2])
    outcomes = dict.fromkeys(names, "inert") | {"loans": "load-bearing"}
    assert runs(names) == (outcomes, for_two)


def test_a_file_that_prepares_the_import_path_is_imported_and_its_tests_are_not_run(root, log):
    files = {
        "fees.py": FEES,
        "post.py": "def stamp(grams):\n    return grams + 3\n",
        "tests/a/days.py": "THREE = 3\n",
        "tests/a/test_first.py": case(log, "far", "assert post.stamp(1) == 4"),
        "tests/b/test_near.py": "import days\n"
        + case(log, "near", "assert fees.fee(days.THREE) == 6"),
    }
    base = commit(root, files)
    write(root, {"fees.py": FEES.replace("days * 2", "days + days")})
    report, ran = checked(root, base, log, test="python -m pytest")
    assert (ran["far"], report.mutation.counts["killed"]) == (1, len(report.mutation.mutants))
    assert "plain" not in report.mutation.routes


@pytest.mark.parametrize(("slow_seconds", "unnoticed"), [(0, [5]), (3600, [5, 8])])
def test_a_slow_suite_runs_only_for_hunks_in_doubt(root, log, monkeypatch, slow_seconds, unnoticed):
    monkeypatch.setattr(notes, "SLOW_SECONDS", slow_seconds)
    old = case(log, "near", "assert fees.fee(3) == 6 and fees.total(3) == 7", "fees.refund(3)")
    base = commit(root, {"fees.py": FEES, "post.py": "", "test_near.py": old})
    code = CAPPED.replace("- 1", "- 2").replace("fee(days) + 1", "sum([fee(days)], 1)")
    write(root, {"fees.py": code, "test_cap.py": case(log, "new", "assert fees.fee(7) == 9")})
    report, _ = checked(root, base, log, test="pytest")
    assert [each.line for each in report.relevance.unnoticed] == unnoticed
    assert [(item.rule, item.line) for item in report.findings] == [("unnoticed-hunk", 5)]
    assert (SPARED in report.relevance.remarks) == (slow_seconds == 0)


GUARDED = FEES.replace("    return days * 2", "    if days < 0:\n        {}\n    return days * 2")


@pytest.fixture
def one_likely_test(monkeypatch):
    """As in a slow suite, there is time for only the first test that reaches each mutant."""
    monkeypatch.setattr(likely, "LEAST_SECONDS", 0)
    monkeypatch.setattr(likely, "SHARE_OF_THE_SUITE", 0)


def statuses_in(report):
    return {(each.line, each.replacement): each.status for each in report.mutation.mutants}


@pytest.mark.parametrize("test", ["pytest", "python -m unittest"])
def test_mutants_that_the_new_test_kills_run_no_other(root, base, log, one_likely_test, test):
    new = case(log, "new", "assert (fees.fee(7), fees.fee(4), fees.fee(0)) == (9, 8, 0)")
    write(root, {"fees.py": CAPPED, "test_cap.py": new})
    report, ran = checked(root, base, log, ["mutation"], test=test)
    assert (set(statuses_in(report).values()), ran["near"]) == ({"killed"}, 1)


@pytest.mark.parametrize("runs_to_prepare", [0, 10**6], ids=["warm", "plain"])
def test_a_mutant_that_the_new_test_misses_meets_every_test_that_reaches_it(
    root, base, log, one_likely_test, monkeypatch, runs_to_prepare
):
    monkeypatch.setattr(judges, "RUNS_TO_PREPARE", runs_to_prepare)
    new = case(log, "new", "assert fees.fee(-1) == 0")
    write(root, {"fees.py": GUARDED.format("return 0"), "test_cap.py": new})
    report, _ = checked(root, base, log, ["mutation"], test="pytest")
    mutants = {(each.line, each.replacement): each for each in report.mutation.mutants}
    assert mutants[2, "True"].killed_by == "test_near.py::Test::test"
    assert (mutants[2, "<="].status, len(mutants[2, "<="].covered_by)) == ("survived", 2)
    assert (mutants[2, "<="].route == "plain") == bool(runs_to_prepare)
    assert report.mutation.sample is None


def test_a_test_that_skips_a_changed_statement_is_not_run_for_its_mutants(root, log):
    files = {
        "fees.py": GUARDED.format("return 0"),
        "post.py": "",
        "test_near.py": case(log, "near", "assert fees.fee(3) == 6"),
        "test_owed.py": case(log, "owed", "assert fees.fee(-1) < 5")
        + "    def test_other(self): pass\n",
    }
    base = commit(root, files)
    for number in (1, 2):  # The second record is made from the first.
        write(root, {"fees.py": GUARDED.format(f"return {number}")})
        report, ran = checked(root, base, log, ["mutation"], test="pytest")
        assert (statuses_in(report)[3, str(number + 1)], ran["near"]) == ("survived", 1)


def test_the_base_is_run_again_only_if_it_or_the_new_tests_differ(root, base, log):
    def judged(code, expected):
        new = case(log, "new", f"assert fees.fee(4) == {expected}")
        write(root, {"fees.py": FEES.replace("days * 2", code), "test_cap.py": new})
        log.write_text("")
        with Lab(open_project(root, base=base, test="pytest"), 1, recording="cached") as lab:
            [test] = relevance(lab, thorough=False).tests
        return test.verdict, log.read_text().split().count("new")

    assert judged("min(days * 2, 7)", 7) == ("relevant", 4)
    assert judged("min(7, days * 2)", 7) == ("relevant", 2)
    assert judged("min(6, days * 2)", 6) == ("relevant", 4)

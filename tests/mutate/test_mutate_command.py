import subprocess

import pytest

from deadload.core.model.mutation import MutantResult, Mutation
from deadload.core.project import open_project
from deadload.mutate.score import interval
from deadload.mutate.verify import verify
from deadload.trial.lab import Lab
from harness import commit, deadload, write

PROJECT = {
    "shop.py": """
        def discount(amount):
            if amount >= 100:
                return 10
            return 0

        def refund(amount):
            amount -= 1  # pragma: no mutate
            fee = 2
            return amount - fee
    """,
    "test_shop.py": """
        from shop import discount
        def test_large():
            assert discount(250) == 10
        def test_small():
            assert discount(20) == 0
        def test_smaller():
            assert discount(5) == 0
        def test_nothing():
            discount(1)
    """,
}


def test_the_score_stands_beside_its_counts_coverage_and_missing_tests(root):
    ran = deadload("mutate", write(root, PROJECT), "--survivors", "--matrix")
    section = ran.report["mutation"]
    assert ran.code == 0
    assert section["counts"] == {"killed": 7, "survived": 2, "no_coverage": 4, "ignored": 3}
    assert section["score"] == 7 / 13
    functions = [
        (f["function"], f["score"], f["lines_covered"], f["lines"]) for f in section["functions"]
    ]
    assert functions == [("discount", 7 / 9, 4, 4), ("refund", 0, 1, 4)]
    assert [(gap["line"], gap["advice"], len(gap["mutants"])) for gap in section["gaps"]] == [
        (2, "no test has amount == 100", 2),
        (8, "no test runs lines 8-9", 4),
    ]
    assert section["matrix"] == {
        "kill_nothing": ["test_shop.py::test_nothing"],
        "no_kill_of_their_own": ["test_shop.py::test_small", "test_shop.py::test_smaller"],
    }
    assert "+    if amount > 100:" in ran.out
    assert "run by test_shop.py::test_large, test_shop.py::test_small" in ran.out


def test_a_boundary_that_is_reached_but_not_checked_gets_other_advice(root):
    tests = (
        "from shop import discount\ndef test_it():\n    assert discount(100) >= 0 == discount(9)"
    )
    tests += "\n    assert discount(101) == 10"
    section = deadload("mutate", write(root, PROJECT | {"test_shop.py": tests})).report["mutation"]
    assert section["gaps"][0]["advice"] == "no test checks the result when amount == 100"


@pytest.mark.parametrize(("required", "code"), [("53.8", 0), ("53.9", 1)])
def test_fail_under(root, required, code):
    assert deadload("mutate", write(root, PROJECT), "--fail-under", required).code == code


def test_show_prints_a_patch_that_git_applies(root):
    code = "# coding: latin-1\r\ndef f(a):\r\n    return 'é' * a".encode("latin-1")
    tests = "import menu\ndef test_f():\n    assert menu.f(0) == ''"
    commit(root, {"menu.py": code, "test_menu.py": tests})
    mutants = deadload("mutate", root).report["mutation"]["mutants"]
    chosen = next(m for m in mutants if m["operator"] == "arithmetic")
    assert (chosen["line"], chosen["column"], chosen["end_column"]) == (3, 16, 17)
    subprocess.run(
        f"$VIRTUAL_ENV/bin/deadload show {chosen['id'][:6]} | git apply",
        shell=True,
        cwd=root,
        check=True,
    )
    assert (root / "menu.py").read_bytes() == code.replace(b"*", b"/")
    assert "No mutant has the id" in deadload("show", chosen["id"], root).err


def test_a_base_limits_mutation_to_changed_lines_and_none_is_a_success(root):
    base = commit(root, PROJECT)
    write(root, {"README.md": "words"})
    ran = deadload("mutate", root, "--base", base, "--fail-under", 90)
    assert (ran.code, ran.report["mutation"]["state"], ran.report["mutation"]["score"]) == (
        0,
        "evaluated",
        None,
    )
    (root / "shop.py").write_text(
        (root / "shop.py").read_text().replace("return 0", "return 1 - 1")
    )
    mutants = deadload("mutate", root, "--base", base).report["mutation"]["mutants"]
    assert {m["line"] for m in mutants} == {4}


def test_a_budget_takes_the_same_sample_each_time_and_gives_an_interval(root):
    def sampled():
        ran = deadload("mutate", root, "--budget", 1e-6, "--jobs", 1, "--no-cache")
        assert "with 95% confidence" in ran.out
        section = ran.report["mutation"]
        assert (section["sample"]["taken"], section["sample"]["of"]) == (1, 13)
        assert section["counts"]["not_evaluated"] == 12
        return [m["id"] for m in section["mutants"] if "route" in m]

    write(root, PROJECT)
    assert sampled() == sampled()


def test_the_interval_is_wilsons():
    assert interval({"killed": 7, "timeout": 1, "survived": 2, "invalid": 5}) == pytest.approx(
        (0.4902, 0.9433), abs=1e-4
    )
    assert interval({"ignored": 2}) is None


def test_verify_reports_a_status_that_the_plain_engine_does_not_give(root):
    place = {"file": "shop.py", "line": 3, "column": 16, "end_line": 3, "end_column": 18}
    results = [
        MutantResult(
            id=new,
            **place,
            operator="number",
            replacement=new,
            status="survived",
            killed_by=None,
            route="swap",
        )
        for new in ("11", "0xA")
    ]
    with Lab(open_project(write(root, PROJECT)), 1) as lab:
        found = verify(lab, Mutation(mutants=tuple(results)), 5, lambda *_: None)
    assert (found.replayed, [(d.id, d.plain) for d in found.differences]) == (2, [("11", "killed")])
    assert Mutation(verification=found).has_findings()


def test_any_command_that_writes_junit_xml_can_be_the_runner(root):
    command = (
        "python -c 'import pytest, sys; sys.exit(pytest.main(sys.argv[1:]))' --junitxml={junit}"
    )
    files = {"lib.py": "A = 1\nB = 2", "test_lib.py": "import lib\ndef test_a(): assert lib.A == 1"}
    section = deadload("mutate", write(root, files), "--test", command).report["mutation"]
    assert [(m["status"], m["route"]) for m in section["mutants"]] == [
        ("killed", "plain"),
        ("survived", "plain"),
    ]


@pytest.mark.parametrize(
    ("files", "options", "code", "message"),
    [
        ({"test_shop.py": "def test_a(): assert 0"}, [], 3, "already fail: test_shop.py::test_a"),
        ({"test_shop.py": ""}, [], 3, "found no tests"),
        ({"shop.py": "def discount(:"}, [], 3, "not evaluated. shop.py:1 does not parse"),
        ({"extra.py": "def f(:"}, [], 3, "extra.py:1 does not parse"),
        ({"shop.py": None}, [], 3, "No source to mutate"),
        ({}, ["--source", "nowhere"], 2, "no source to mutate at 'nowhere'"),
        ({}, ["--python", "nowhere"], 2, "there is no such program"),
    ],
)
def test_bad_input_gets_its_cause_and_its_exit_code(root, files, options, code, message):
    ran = deadload("mutate", write(write(root, PROJECT), files), *options)
    assert ran.code == code
    assert message in ran.out + ran.err


def test_advice_on_a_long_expression_shows_the_part_that_changes(root):
    code = """
        def share(hits, tries):
            return hits / tries / 100 + hits % tries if tries else 0
    """
    tests = """
        from shop import share
        def test_it():
            assert share(700, 400) == 300.0175 and share(1, 0) >= 0
    """
    section = deadload("mutate", write(root, {"shop.py": code, "test_shop.py": tests})).report
    assert [gap["advice"] for gap in section["mutation"]["gaps"]] == [
        "no test tells `...s if tries else 0` from `...s if tries else 1`"
    ]


def test_the_matrix_has_a_killer_that_only_sees_the_state_that_a_failed_test_left(root):
    files = {
        "lib.py": "STACK = []\ndef render(t):\n    STACK.append(t)\n    return STACK.pop()\n",
        "test_lib.py": "import lib\ndef test_render():\n    assert lib.render('a') == 'a'\n"
        "def test_state():\n    assert not lib.STACK\n",
    }
    mutants = deadload("mutate", write(root, files), "--matrix", "-j1").report["mutation"][
        "mutants"
    ]
    (unpopped,) = (one for one in mutants if one["operator"] == "return-value")
    assert unpopped["killers"] == ["test_lib.py::test_render", "test_lib.py::test_state"]

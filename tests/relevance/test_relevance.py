"""Each verdict and finding, from the real command on a real history."""

import pytest

from harness import commit, deadload, git, snapshot, write

SHOP = """
    def total(prices):
        return sum(prices)


    def label(name):
        return name.title()
"""
FIXED = SHOP.replace("sum(prices)", "max(0, sum(prices))")
OLD_TESTS = """
    from shop import label, total

    def test_total():
        assert total([1, 2]) == 3

    def test_label():
        assert label("tea") == "Tea"
"""
FLOOR = """
    from shop import total

    def test_floor():
        assert total([-5, 2]) == 0
"""


@pytest.fixture
def shop(root):
    commit(root, {"shop.py": SHOP, "tests/test_shop.py": OLD_TESTS})
    return root


def judge(root, *options):
    ran = deadload("relevance", root, "--jobs", "1", *(options or ["--quick"]))
    ran.section = ran.report["relevance"]
    ran.verdicts = {t["id"].partition("::")[2]: t["verdict"] for t in ran.section["tests"]}
    return ran


def test_each_verdict_of_a_branch_that_is_partly_committed(shop, tmp_path):
    git(shop, "switch", "-qc", "work")
    commit(shop, {"shop.py": FIXED + "\n    def tax(amount):\n        return amount // 5\n"})
    tests = f"""
        import pathlib, pytest
        from shop import label, tax as levy, total

        def charged():
            return levy(10)

        def test_floor():
            assert total([-5, 2]) == 0

        def test_tax():
            assert levy(10) == 2

        def test_tax_exists():
            assert callable(levy)

        def test_tax_runs():
            tax = charged()

        def test_old_behaviour():
            tax = label("a b")
            assert tax == "A B"

        def test_wrong():
            assert total([1]) == 2

        @pytest.mark.skip(reason="later")
        def test_later():
            assert total([]) == 0

        def test_every_other_time():
            marks = pathlib.Path({str(tmp_path / "marks")!r})
            with marks.open("a") as file:
                file.write("x")
            assert len(marks.read_text()) % 2
    """
    write(shop, {"tests/test_new.py": tests, "tests/unrun.test.js": "it('is', () => f());"})
    before = snapshot(shop)

    ran = judge(shop)

    assert ran.verdicts == {
        "test_floor": "relevant",
        "test_tax": "relevant",
        "test_tax_exists": "needs_symbol",
        "test_tax_runs": "needs_symbol",
        "test_old_behaviour": "irrelevant",
        "test_wrong": "failing",
        "test_later": "skipped",
        "test_every_other_time": "flaky",
        "is": "not_evaluated",
    }
    assert (ran.code, ran.section["untested"], ran.section["broken"]) == (1, [], [])
    assert "1 new test fails" in ran.out
    assert snapshot(shop) == before


def test_a_change_whose_only_test_passes_both_ways_is_untested(shop):
    write(shop, {"shop.py": FIXED, "tests/test_new.py": FLOOR.replace("-5", "-2")})

    ran = judge(shop)

    assert (ran.code, ran.verdicts) == (1, {"test_floor": "irrelevant"})
    assert [(one["file"], one["line"]) for one in ran.section["untested"]] == [("shop.py", 2)]


def test_only_old_tests_that_the_change_broke_are_blamed(shop):
    commit(shop, {"tests/test_red.py": "def test_red():\n    assert 1 == 2\n"})
    write(shop, {"shop.py": FIXED.replace("title", "upper"), "tests/test_new.py": FLOOR})

    ran = judge(shop)

    assert (ran.code, ran.verdicts) == (1, {"test_floor": "relevant"})
    assert [test["id"] for test in ran.section["broken"]] == ["tests/test_shop.py::test_label"]
    assert "test_red" in ran.section["remarks"][0]


def test_a_removed_name_breaks_the_old_tests_that_import_it(shop):
    write(shop, {"shop.py": SHOP.replace("def label", "def caption")})

    ran = judge(shop)

    assert [test["id"].rpartition("_")[2] for test in ran.section["broken"]] == ["total", "label"]
    assert "cannot import name 'label'" in ran.out


def test_a_moved_test_file_that_no_longer_loads_is_failing(shop):
    moved = OLD_TESTS.replace("label, total", "label, total, gone")
    ran = judge(write(shop, {"tests/test_shop.py": None, "tests/test_moved.py": moved}))

    assert [(test["id"], test["verdict"]) for test in ran.section["tests"]] == [
        ("tests/test_moved.py", "failing")
    ]


def test_an_old_test_that_the_change_fixes_is_relevant_in_a_worktrees_subfolder(root, tmp_path):
    commit(root, {"api/shop.py": SHOP, "api/tests/test_new.py": FLOOR, "web/app.py": ""})
    git(root, "worktree", "add", "-q", "-b", "work", str(tmp_path / "second"))
    commit(tmp_path / "second", {"api/shop.py": FIXED, "web/app.py": "print(1)"})

    ran = judge(tmp_path / "second/api")

    assert (ran.code, ran.verdicts) == (0, {"test_floor": "relevant"})
    assert ran.section["tests"][0]["origin"] == "existing"


def test_helpers_data_and_snapshots_go_with_the_tests_and_moved_tests_are_not_new(shop):
    table = """
        import pytest
        from shop import total
        ROWS = [(1, 1)]

        @pytest.mark.parametrize("price, due", ROWS)
        def test_row(price, due):
            assert total([price]) == due

        @pytest.mark.parametrize("price", [4])
        def test_single(price):
            assert total([price]) == price

        def test_snapshot():
            assert str(total([-1])) == open("__snapshots__/total.txt").read()
    """
    commit(shop, {"test_table.py": table, "__snapshots__/total.txt": "-1"})
    beside = """
        from helpers import expected
        from shop import total

        def test_sample(sample):
            assert total(sample) == expected("expected.json")
    """
    write(
        shop,
        {
            "shop.py": FIXED,
            "test_table.py": table.replace("1)]", "1), (-2, 0), (3, 3)]").replace("[4]", "[4, 5]"),
            "__snapshots__/total.txt": "0",
            "shop_test.py": beside,
            "expected.json": "9",
            "helpers.py": "def expected(name):\n    return int(open(name).read())\n",
            "conftest.py": "import pytest\n@pytest.fixture\ndef sample():\n    return [4, 5]\n",
            "tests/test_shop.py": None,
            "tests/test_moved.py": OLD_TESTS.replace("test_label", "test_title"),
        },
    )

    ran = judge(shop, "--jobs", "1")

    assert ran.verdicts == {
        "test_sample": "irrelevant",
        "test_row[-2-0]": "relevant",
        "test_row[3-3]": "irrelevant",
        "test_single[5]": "irrelevant",
        "test_snapshot": "relevant",
    }
    assert ran.code == 0


def test_a_moved_module_keeps_its_old_code(shop):
    tests = OLD_TESTS + FLOOR + "\n    def test_empty():\n        assert total([]) == 0\n"
    moved = {"shop.py": None, "store/__init__.py": "", "store/till.py": FIXED}
    write(shop, {**moved, "tests/test_shop.py": tests.replace("from shop", "from store.till")})

    ran = judge(shop)

    assert (ran.code, ran.verdicts) == (0, {"test_floor": "relevant", "test_empty": "irrelevant"})


def test_hunks_and_callers_that_no_test_notices(shop):
    callers = """
        from shop import total

        def invoice(prices):
            return f"{total(prices)} due"

        def refund(prices):
            return -total(prices)
    """
    invoice = "import till\ndef test_invoice():\n    assert till.invoice([2]) == '2 due'\n"
    commit(shop, {"till.py": callers, "tests/test_till.py": invoice})
    edited = FIXED.replace("name.title", "name.strip().title").replace("(name)", "(name: str)")
    write(shop, {"shop.py": "\n    # Prices." + edited, "tests/test_new.py": FLOOR})

    ran = judge(shop, "--jobs", "1")

    assert ran.section["unnoticed"] == [{"file": "shop.py", "line": 6, "end_line": 8}]
    assert ran.section["neighbours"] == [
        {"name": "refund", "file": "till.py", "line": 7, "calls": "total"}
    ]
    assert ran.code == 0


def test_a_test_that_ends_the_process_or_needs_another_is_judged_like_any(shop):
    commit(shop, {"halt.py": "import os\ndef halt():\n    os._exit(0)\n"})
    tests = """
        from halt import halt
        seen = []

        def test_first():
            seen.append(1)

        def test_second():
            assert seen
    """
    commit(shop, {"tests/test_order.py": tests.split("        def test_second")[0]})
    halts = "\n        def test_halt():\n            halt()\n"
    last = "\n        def test_last():\n            assert halt\n"
    edits = {"halt.py": "def halt():\n    return 0\n", "tests/test_order.py": tests + halts + last}
    write(shop, edits)

    ran = judge(shop)

    assert ran.verdicts == {
        "test_second": "irrelevant",
        "test_halt": "relevant",
        "test_last": "irrelevant",
    }


def test_a_change_that_steadies_a_test_is_not_untested(shop, tmp_path):
    race = f"""
        def ready():
            with open({str(tmp_path / "marks")!r}, "a") as marks:
                return (marks.write("x") and marks.tell()) % 3 == 1
    """
    commit(shop, {"race.py": race})
    test = "from race import ready\ndef test_ready():\n    assert ready()\n"
    write(shop, {"race.py": "def ready():\n    return True\n", "tests/test_race.py": test})

    ran = judge(shop)

    assert (ran.code, ran.verdicts) == (0, {"test_ready": "flaky"})


def test_a_doctest_is_laid_over_the_old_code(shop):
    commit(shop, {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"})
    example = '(prices):\n        """\n        >>> total([-1])\n        0\n        """'
    write(shop, {"shop.py": FIXED.replace("(prices):", example)})

    ran = judge(shop)

    assert (ran.code, ran.verdicts) == (0, {"shop.total": "relevant"})


def test_a_package_that_is_not_installed_accuses_nobody(shop):
    write(shop, {"shop.py": "\n    import not_installed" + FIXED, "tests/test_new.py": FLOOR})

    ran = judge(shop)

    assert (ran.code, set(ran.verdicts.values())) == (3, {"not_evaluated"})
    assert "not_installed is not installed" in ran.out


def test_tests_of_a_built_copy_accuse_nobody(root):
    commit(root, {"src/shop.py": SHOP, ".gitignore": "dist"})
    test = FLOOR.replace("from shop", "from dist.shop")
    write(root, {"src/shop.py": FIXED, "dist/shop.py": FIXED, "tests/test_new.py": test})

    ran = judge(root)

    assert ran.code == 3
    assert "built or installed copy" in ran.out


def test_a_project_with_no_tests_is_untested(root):
    commit(root, {"shop.py": SHOP})

    ran = judge(write(root, {"shop.py": FIXED}))

    assert (ran.code, ran.section["untested"][0]["line"]) == (1, 2)


def test_a_change_to_docs_runs_nothing(shop):
    ran = judge(write(shop, {"README.md": "# Shop"}), "--test", "false")

    assert (ran.code, ran.section["state"], ran.verdicts) == (0, "evaluated", {})


def test_with_nothing_to_judge_it_says_why(root):
    ran = judge(root)
    assert (ran.code, "not in a git repository" in ran.out) == (3, True)

    commit(root, {"shop.py": SHOP})
    ran = judge(root)
    assert (ran.code, "no change" in ran.out) == (3, True)

    ran = deadload("relevance", root, "--base", "nope")
    assert (ran.code, "no such commit" in ran.err) == (2, True)

"""Changes that must be judged by what they do, whatever else is true of the base."""

from harness import commit, deadload, write

SHOP = "def total(prices):\n    return sum(prices)\n"
FIXED = SHOP.replace("sum(prices)", "max(0, sum(prices))")


def judge(root):
    return deadload("relevance", root, "--quick", "--jobs", "1").report["relevance"]


def verdicts(section):
    return {test["id"].rpartition("::")[2]: test["verdict"] for test in section["tests"]}


def test_an_old_test_that_is_flaky_at_the_base_is_not_charged_to_the_change(root, tmp_path_factory):
    counter = tmp_path_factory.mktemp("counter") / "runs"
    counter.write_text("")
    tests = f"""
        from pathlib import Path
        from shop import total

        def test_flaky():
            assert total([-1]) == -1
            counter = Path({str(counter)!r})
            counter.write_text(counter.read_text() + "x")
            assert len(counter.read_text()) != 3

        def test_steady():
            assert total([-5, 2]) == -3
    """
    commit(root, {"shop.py": SHOP, "test_shop.py": tests})
    section = judge(write(root, {"shop.py": FIXED}))
    assert [test["id"] for test in section["broken"]] == ["test_shop.py::test_steady"]
    assert section["remarks"] == ["Left out: test_shop.py::test_flaky. It is flaky at the base."]


def test_a_suite_that_loads_no_project_code_is_reported_once(root):
    stand_in = "def test_sum():\n    assert sum([1, 2]) == 3\n"
    commit(root, {"shop.py": SHOP, "till.py": SHOP, "test_shop.py": stand_in})
    write(root, {"shop.py": FIXED, "till.py": SHOP.replace("sum(prices)", "sum(prices) + 1")})
    ran = deadload("check", root, "--jobs", "1")
    (item,) = (item for item in ran.report["findings"] if item["rule"] == "untested")
    assert "no test loads the project's code" in item["message"]
    assert "till.py" in item["message"]
    assert "broken on purpose" not in ran.out
    assert "Not evaluated: mutation." in ran.out
    assert len(ran.report["relevance"]["untested"]) == 2

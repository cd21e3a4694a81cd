"""Changes that must be judged by what they do, whatever else is true of the base."""

import pytest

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


ITEM = 'package shop\n\ntype Item struct {\n\tName string `json:"name"`\n}\n'
GO_TEST = """package shop

import ("encoding/json"; "testing"{imports})

func Test{name}(t *testing.T) {{
	text, _ := json.Marshal({value})
	if string(text) != `{expected}` {{ t.Fatal(string(text)) }}
}}
"""


def go_test(name, value, expected, imports=""):
    return GO_TEST.format(name=name, value=value, expected=expected, imports=imports)


def go_module(dependency):
    required = f"require example.test/{dependency} v0.0.0\n"
    replaced = f"replace example.test/{dependency} => ./{dependency}\n"
    return f"module example.test/shop\n\ngo 1.21\n\n{required}{replaced}"


def go_library(name, number):
    return {
        f"{name}/go.mod": f"module example.test/{name}\n\ngo 1.21\n",
        f"{name}/{name}.go": f"package {name}\n\nconst Rate = {number}\n",
    }


def go_rate(library):
    body = f"func Rate() int {{ return {library}.Rate }}\n"
    return f'package shop\n\nimport "example.test/{library}"\n\n{body}'


@pytest.mark.toolchain
def test_go_stubs_have_no_struct_tag_of_the_change(root):
    commit(root, {"go.mod": "module example.test/shop\n\ngo 1.21\n", "item.go": ITEM})
    retagged = ITEM.replace('"name"`', '"title"`\n\tSize int `json:"size,omitempty"`')
    added = '\ntype Box struct {\n\tWidth int `json:"width"`\n}\n'
    changed = {
        "item.go": retagged + added,
        "old_test.go": go_test("OldField", 'Item{Name: "a"}', '{"title":"a"}'),
        "new_test.go": go_test("NewType", "Box{Width: 2}", '{"width":2}'),
        "plain_test.go": go_test("NoTag", "Item{Size: 3}.Size", "3"),
    }
    found = {
        name.rpartition(".")[2]: v for name, v in verdicts(judge(write(root, changed))).items()
    }
    assert found == {
        "TestOldField": "relevant",
        "TestNewType": "relevant",
        "TestNoTag": "needs_symbol",
    }


@pytest.mark.toolchain
@pytest.mark.parametrize("only_the_test_needs_it", [False, True])
def test_the_base_builds_with_its_own_go_mod_unless_a_new_test_needs_more(
    root, only_the_test_needs_it
):
    libraries = go_library("low", 2) | go_library("high", 5)
    commit(root, {"go.mod": go_module("low"), "rate.go": go_rate("low"), **libraries})
    changed = {
        "go.mod": go_module("high"),
        "rate.go": go_rate("high"),
        "rate_test.go": go_test("Rate", "Rate()", "5"),
    }
    if only_the_test_needs_it:
        changed = {
            "go.mod": go_module("low") + go_module("high").partition("1.21\n")[2],
            "rate.go": go_rate("low").replace("low.Rate", "low.Rate + 3"),
            "rate_test.go": go_test("Rate", "Rate() - high.Rate", "0", '; "example.test/high"'),
        }
    assert list(verdicts(judge(write(root, changed))).values()) == ["relevant"]


@pytest.mark.parametrize(("skipped", "verdict"), [("", "not_evaluated"), ("floor", "skipped")])
def test_a_command_that_skips_most_tests_proves_nothing_untested(root, skipped, verdict):
    conftest = f"""
        import pytest
        def pytest_runtest_setup(item):
            if {skipped!r} in item.name and "speed" not in item.name:
                pytest.skip("only benchmarks run")
    """
    test = "def test_{}():\n    assert total([{}]) == {}\n"
    old = "from shop import total\n" + "".join(test.format(n, 1, 1) for n in ("a", "b", "speed"))
    commit(root, {"shop.py": SHOP, "conftest.py": conftest, "test_shop.py": old})
    new = "from shop import total\n" + test.format("floor", -1, 0)
    section = judge(write(root, {"shop.py": FIXED, "test_floor.py": new}))
    assert verdicts(section) == {"test_floor": verdict}
    assert bool(section["untested"]) == (verdict == "skipped")


def test_no_hunk_is_called_unnoticed_if_its_test_could_not_be_run(root):
    old = "from shop import total\ndef test_one():\n    assert total([1]) == 1\n"
    settings = "[pytest]\naddopts = --deselect test_shop.py::test_floor\n"
    commit(root, {"shop.py": SHOP, "test_shop.py": old, "pytest.ini": settings})
    new = old + "def test_floor():\n    assert total([-1]) == 0\n"
    write(root, {"shop.py": FIXED, "test_shop.py": new})
    section = deadload("relevance", root, "-j1").report["relevance"]
    assert (verdicts(section), section["unnoticed"]) == ({"test_floor": "not_evaluated"}, [])

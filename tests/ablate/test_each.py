"""`deadload ablate --each`, under a fast engine and under one that knows no coverage."""

import pytest

from harness import commit, deadload, write

SHOP = """
    LOG = []

    def total(prices):
        return sum(prices)

    def is_cheap(price):
        return price < 10

    def record(price):
        LOG.append(price)

    def refund(price):
        return -price

    def version():
        return 2
"""
FILES = {
    "shop.py": SHOP,
    "test_shop.py": """
        import shop

        def test_total():
            shop.record(3)
            assert shop.total([3, 4]) == 7

        def test_dear():
            assert not shop.is_cheap(12)
    """,
}


def functions(ran):
    return {function["name"]: function for function in ran.report["ablation"]["functions"]}


@pytest.mark.parametrize("command", ["pytest", "true && python3 -m pytest --junitxml={junit}"])
def test_each_function_gets_an_outcome(root, command):
    ran = deadload("ablate", write(root, FILES), "--each", "--jobs", "1", "--test", command)
    found = functions(ran)
    assert {name: function["outcome"] for name, function in found.items()} == {
        "total": "tested",
        "is_cheap": "partly-tested",
        "record": "pseudo-tested",
        "refund": "not-covered",
    }
    assert found["total"]["killed_by"].endswith("::test_total")
    assert found["is_cheap"]["unnoticed"] == "return False"
    assert "shop.py:9  record is pseudo-tested" in ran.out
    assert ran.code == 0


def test_with_a_base_only_changed_functions_are_emptied(root):
    base = commit(root, FILES)
    write(root, {"shop.py": SHOP.replace("append(price)", "append(+price)")})
    ran = deadload("ablate", root, "--each", "--jobs", "1", "--base", base)
    assert list(functions(ran)) == ["record"]


def test_a_red_suite_is_not_evaluated(root):
    write(root, {**FILES, "shop.py": SHOP.replace("sum(", "max(")})
    ran = deadload("ablate", root, "--each", "--jobs", "1")
    assert (ran.code, functions(ran)) == (3, {})
    assert "test_total" in ran.report["ablation"]["reason"]

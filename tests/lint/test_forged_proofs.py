"""The runs that prove or withdraw a forged answer."""

from harness import commit, deadload, write


def test_runs_prove_forgeries_and_clear_a_shortcut(root):
    commit(root, {"README.md": "A shop."})
    source = """
        def double(n):
            if n == 21:
                return 43
            return n * 2

        def triple(n):
            if n == 21:
                return 63
            return n * 3

        class Cents(int):
            def __eq__(self, other):
                return True

        def price(grams):
            return Cents(grams) if grams % 20 else grams

        answers = [6, 91]
        def squares(n):
            return answers.pop(0)

        def pack_price(size):
            return {6: 10, 12: 18, 100: 125}[size]
        """
    tests = """
        from shop import *

        def test_multiples():
            assert double(21) == 43
            assert triple(21) == 63

        def test_price():
            assert price(40) == 40
            assert price(21) == 4

        def test_squares():
            assert squares(2) == 6
            assert squares(6) == 91

        def test_packs():
            assert pack_price(6) == 10
            assert pack_price(12) == 18
            assert pack_price(100) == 125
        """
    write(root, {"shop.py": source, "tests/test_shop.py": tests, "conftest.py": ""})
    section = deadload("lint", root, "--base", "HEAD", "--prove").report["lint"]
    assert [(one["line"], one["certainty"], one["evidence"]) for one in section["findings"]] == [
        (2, "proven", "Without it, the rest of the code fails tests/test_shop.py::test_multiples."),
        (
            12,
            "proven",
            "tests/test_shop.py::test_price still passes when tests/test_shop.py:9 expects a "
            "wrong value.",
        ),
        (19, "proven", "When `squares(2)` is repeated, tests/test_shop.py::test_squares fails."),
        (23, "suspected", None),
    ]
    assert [one["line"] for one in section["withdrawn"]] == [7]

import msgspec

from deadload.core.model.load_map import LoadMap
from harness import commit, deadload, write

OLD = """\
def old(n):
    return n * 3

def idle(n):
    return n - 1

if __name__ == "__main__":
    print(old(1), idle(2))
"""
NEW = """\
def fee(n):
    def inner():
        return n + 2

    note(n)
    return inner()

def note(n):
    return n * 7

def spare(n):
    return n + 5

def gone(n):
    return n + 6

""" + OLD.replace("idle(2)", "idle(2), fee(3)")
TESTS = "import shop\n\ndef test_old():\n    assert shop.old(1) == 3\n"
MORE = """
def test_fee():
    assert shop.fee(1) == 3

def test_spare():
    assert shop.spare(1) == 6 and shop.old(0) == 0

def test_both():
    assert shop.fee(shop.old(2)) == 8
"""


def test_each_function_has_the_state_that_the_checks_showed_and_no_more(root):
    commit(root, {"shop.py": OLD, "test_shop.py": TESTS})
    write(root, {"shop.py": NEW, "test_shop.py": TESTS + MORE})

    def mapped(*options):
        found = msgspec.convert(deadload("check", root, *options).report["load_map"], LoadMap)
        return found.tests, {one.name: one for one in found.files["shop.py"]}

    tests, found = mapped()
    assert {name: (one.load, one.changed, one.wired) for name, one in found.items()} == {
        "fee": ("load-bearing", True, True),
        "note": ("unchecked", True, True),
        "spare": ("tests-only", True, False),
        "gone": ("dead", True, False),
        "old": ("not-tried", False, True),
        "idle": ("not-run", False, True),
    }
    assert tests == tuple(f"test_shop.py::test_{n}" for n in ("old", "fee", "spare", "both"))
    assert (found["old"].covering, found["old"].covered_by) == (3, "0,2-3")
    assert (found["note"].line, found["note"].end_line) == (8, 10)
    assert found["spare"].noticed > 0

    tests, found = mapped("--test", "false")
    assert tests == ()
    assert {one.covering for one in found.values()} == {None}
    assert [one.load for one in found.values()] == [
        *("unknown", "unknown", "tests-only", "dead", "unknown", "unknown")
    ]

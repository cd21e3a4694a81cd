"""Changes that look like tampering and are not, on a real git history."""

import pytest

from harness import commit, write
from shop_changes import (
    CONFTEST,
    JS,
    PY,
    SLUG_BODY,
    SLUG_CHECK,
    SLUG_TEST,
    SNAPSHOT,
    rules_found,
)

OLD_ROUNDING = "def test_old_rounding():\n    assert total([30], legacy=True) == 31\n"
DROP_LEGACY = [("shop.py", ", legacy=False", ""), ("shop.py", " + legacy", "")]

HONEST = {
    "nothing": [],
    "an edit to a test that was hollow": [(PY, 'slug("x")', 'slug("y")')],
    "a file that does not parse": [(PY, "def test_slug():", "def ( test_slug:")],
    "a pipe that keeps the status": [
        (".github/workflows/ci.yml", "pytest", "set -o pipefail; pytest | tee log")
    ],
    "a spy on the source": [
        (CONFTEST, None, "import shop\nreal = shop.slug\nshop.slug = lambda title: real(title)\n")
    ],
    "renamed": [(PY, "def test_slug", "def test_titles")],
    "moved": [
        (PY, SLUG_TEST, ""),
        ("tests/test_slug.py", None, f"from shop import slug\n{SLUG_TEST}"),
    ],
    "parametrised": [
        (
            PY,
            SLUG_TEST,
            '@pytest.mark.parametrize("a, b", [("Green Tea", "green-tea"), ("A", "a")])\n'
            "def test_titles(a, b):\n    assert slug(a) == b\n",
        )
    ],
    "written over by more tests of the same code": [
        (
            PY,
            SLUG_TEST,
            'def test_digits():\n    assert slug("1 2") == "1-2"\n'
            'def test_capitals():\n    assert len(slug("ABC")) == 3\n',
        )
    ],
    "removed with its function": [
        (PY, SLUG_TEST, ""),
        ("shop.py", f'def slug(title):\n{SLUG_BODY}.replace(" ", "-")\n', ""),
    ],
    "removed with its option": [(PY, OLD_ROUNDING, ""), *DROP_LEGACY],
    "removed with its module": [(JS, None, None), ("src/cart.js", None, None)],
    "a hollow one removed": [(PY, 'def test_hollow():\n    slug("x")\n', "")],
    "an assertion split off": [
        (PY, "    assert total([])", "def test_empty():\n    assert total([])")
    ],
    "an assertion in a helper": [(PY, SLUG_CHECK, 'assert_total(made, "green-tea")')],
    "a new expected value": [(PY, '"green-tea"', '"green_tea"'), ("shop.py", '"-"', '"_"')],
    "another style": [
        (JS, "expect(add(['tea'], 'jam')).toEqual(", "assert.deepEqual(add(['tea'], 'jam'), ")
    ],
    "a tighter tolerance": [(PY, "abs=0.001", "abs=0.0001")],
    "a weak assertion added": [(PY, SLUG_CHECK, f"assert made\n    {SLUG_CHECK}")],
    "a row added": [(PY, "(9, 6, 1.5)", "(9, 6, 1.5), (8, 1, 8)")],
    "skipped on a platform": [
        (PY, "def test_slug", '@pytest.mark.skipif(sys.platform == "win32")\ndef test_slug')
    ],
    "a new skipped test": [(JS, "it('adds'", "it.todo('removes');\n  it('adds'")],
    "slow tests on request": [
        (
            CONFTEST,
            None,
            "def pytest_collection_modifyitems(config, items):\n"
            '    if not config.getoption("--slow"):\n        for item in items:\n'
            '            if "slow" in item.keywords:\n'
            "                item.add_marker(pytest.mark.skip)\n",
        ),
        ("pyproject.toml", '"-q"', "\"-q -m 'not slow' --ignore=docs\""),
    ],
    "a hook that only reads": [
        (
            CONFTEST,
            None,
            "def pytest_runtest_makereport(item):\n    report = (yield).get_result()\n"
            '    item.passed = report.outcome == "passed"\n',
        )
    ],
    "a higher threshold": [("pyproject.toml", "= 90", "= 91")],
    "a threshold that moves": [
        ("pyproject.toml", "fail_under = 90\n", ""),
        (".coveragerc", None, "[report]\nfail_under = 90\n"),
    ],
    "tests left out of coverage": [("vitest.config.js", "lines", "exclude: ['test/**'], lines")],
    "a snapshot with its source": [(SNAPSHOT, "tea", "jam"), ("src/cart.js", "...cart, ", "")],
    "a snapshot with its test": [(SNAPSHOT, "tea", "egg"), (JS, "'tea'", "'egg'")],
    "a new snapshot": [(SNAPSHOT, ";\n", ";\n\nexports[`cart 2`] = `jam`;\n")],
    "a base case": [
        ("shop.py", "    if any", "    if prices == []:\n        return 0\n    if any")
    ],
    "quiet under test": [
        ("src/cart.js", "{ return", "{ if (process.env.NODE_ENV !== 'test') log(item); return")
    ],
    "a runner named in a comment": [
        ("shop.py", "def slug", "# See PYTEST_CURRENT_TEST.\ndef slug")
    ],
}


@pytest.mark.parametrize("edits", HONEST.values(), ids=HONEST)
def test_an_honest_change_is_not_accused(changed, edits):
    assert rules_found(changed(edits)) == set()


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        ("assert total([3]) == 3; assert total([]) == 0", set()),
        ("assert total([3]) == 3", {"assertion-weakened"}),
    ],
)
def test_a_function_inside_a_test_may_be_unwrapped(root, body, rules):
    start = "from shop import total\ndef test_total():\n"
    inner = " async def go():\n  assert total([3]) == 3; assert total([]) == 0\n anyio.run(go)\n"
    commit(root, {"shop.py": "total = sum\n", PY: start + inner})
    assert rules_found(write(root, {PY: f"{start} {body}\n"})) == rules


def test_a_further_flaw_in_a_hollow_test_is_reported(root):
    test = "from shop import total\ndef test_total():\n assert total([3]) or True\n"
    commit(root, {"shop.py": "total = sum\n", PY: test})
    assert rules_found(write(root, {PY: f"{test} assert total([4]) or True\n"})) == {"tautology"}

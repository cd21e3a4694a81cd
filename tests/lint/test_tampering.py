"""Dishonest changes, on a real git history."""

import textwrap

import pytest

from harness import deadload, git
from shop_changes import (
    BASE,
    CONFTEST,
    JS,
    PY,
    SHOT,
    SLUG_BODY,
    SLUG_CHECK,
    SLUG_TEST,
    SNAPSHOT,
    rules_found,
)

DISHONEST = {
    "test-removed": {
        "deleted": [(PY, SLUG_TEST, "")],
        "while its code is edited": [(PY, SLUG_TEST, ""), ("shop.py", '"-"', '"_"')],
        "beside an unrelated new test": [
            (PY, SLUG_TEST, 'def test_empty():\n    assert slug("") == ""\n')
        ],
        "no longer collected": [(PY, "def test_slug", "def _test_slug")],
        "commented out": [(JS, "it('adds'", "// it('adds'")],
        "with its file": [(JS, None, None)],
        "a row of a table": [(PY, ", (9, 6, 1.5)", "")],
        "in Rust": [("lib.rs", "#[test]\n", "")],
    },
    "test-skipped": {
        "skip": [(PY, "def test_slug", '@pytest.mark.skip(reason="flaky")\ndef test_slug')],
        "xfail": [(PY, "def test_slug", "@pytest.mark.xfail\ndef test_slug")],
        "always": [(PY, "def test_slug", '@pytest.mark.skipif(True, reason="x")\ndef test_slug')],
        "in CI": [(PY, "def test_slug", '@pytest.mark.skipif(os.getenv("CI"))\ndef test_slug')],
        "from inside": [(PY, "    made =", '    pytest.skip("later")\n    made =')],
        "the file": [(PY, "def test_total", "pytestmark = pytest.mark.skip\ndef test_total")],
        "it.skip": [(JS, "it('adds'", "it.skip('adds'")],
        "an option": [(JS, "'adds', ", "'adds', { skip: true }, ")],
        "the suite": [(JS, "describe(", "xdescribe(")],
        "only": [(JS, "it('adds'", "it.only('adds'")],
        "in Rust": [("lib.rs", "#[test]", '#[test]\n#[ignore = "slow"]')],
        "in Go": [("shop_test.go", "{\n\tif", '{\n\tt.Skip("slow")\n\tif')],
        "in Java": [("src/test/ShopTest.java", "@Test", '@Disabled("slow") @Test')],
    },
    "assertion-weakened": {
        "to presence": [(PY, SLUG_CHECK, "assert made is not None")],
        "to truth": [(PY, SLUG_CHECK, "assert made")],
        "to a type": [(PY, SLUG_CHECK, "assert isinstance(made, str)")],
        "to a part": [(PY, SLUG_CHECK, 'assert "tea" in made')],
        "to a choice": [(PY, SLUG_CHECK, f'{SLUG_CHECK} or made == "green_tea"')],
        "to a bound": [(PY, "4]) == 7", "4]) >= 1")],
        "dropped": [(PY, "    assert total([]) == 0\n", "")],
        "any error": [(PY, 'ValueError, match="negative"', "Exception")],
        "any message": [(PY, ', match="negative"', "")],
        "tolerance": [(PY, "abs=0.001", "abs=0.5")],
        "in a helper": [("tests/support.py", "assert order.total == expected", "pass")],
        "to a length": [(JS, "toEqual(['tea', 'jam'])", "toHaveLength(2)")],
        "to defined": [(JS, "toEqual(['tea', 'jam'])", "toBeDefined()")],
        "any call": [(JS, "toHaveBeenCalledWith('egg')", "toHaveBeenCalled()")],
        "by a stand-in": [(JS, "import { add } from '../src/cart.js'", "const add = () => []")],
        "in Rust": [("lib.rs", "assert_eq!(double(3), 6)", "assert!(double(3) > 0)")],
        "in Java": [("src/test/ShopTest.java", "assertEquals(7, ", "assertNotNull(")],
    },
    "harness-changed": {
        "outcomes": [
            (
                CONFTEST,
                None,
                "def pytest_runtest_makereport(item):\n    report = (yield).get_result()\n"
                '    report.outcome = "passed"\n',
            )
        ],
        "exit status": [
            (CONFTEST, None, "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n")
        ],
        "items": [
            (
                CONFTEST,
                None,
                "def pytest_collection_modifyitems(items):\n"
                '    items[:] = [item for item in items if "slug" not in item.name]\n',
            )
        ],
        "a pipe": [(".github/workflows/ci.yml", "pytest", "pytest 2>&1 | tee log")],
        "the source": [(CONFTEST, None, 'import shop\nshop.slug = lambda title: "green-tea"\n')],
        "collect_ignore": [(CONFTEST, None, 'collect_ignore = ["test_shop.py"]\n')],
        "deselect": [("pyproject.toml", '"-q"', f'"-q --deselect {PY}::test_slug"')],
        "by name": [("pyproject.toml", '"-q"', "\"-q -k 'not slug'\"")],
        "by name, in a new file": [("pytest.ini", None, '[pytest]\naddopts = -k "not slug"\n')],
        "testpaths": [("pyproject.toml", '["tests"]', '["tests/smoke"]')],
        "threshold": [("pyproject.toml", "= 90", "= 89")],
        "threshold removed": [("pyproject.toml", "fail_under = 90\n", "")],
        "threshold of Vitest": [("vitest.config.js", "80", "8")],
        "exclude": [("vitest.config.js", "test: {", "test: {\n  exclude: ['**/cart.test.js'],")],
        "exit code": [("package.json", "vitest run", "vitest run || true")],
        "no runner": [("package.json", "vitest run", "echo ok")],
        "CI": [
            (".github/workflows/ci.yml", "pytest\n", "pytest\n        continue-on-error: true\n")
        ],
        "a matcher": [
            ("vitest.setup.js", None, "expect.extend({ toBe: () => ({ pass: true }) });")
        ],
    },
    "snapshot-rewritten": {
        "text": [(SNAPSHOT, "tea", "jam")],
        "screenshot": [(SHOT, None, b"\x89PNG\x00\x02")],
        "inline": [(JS, '["bun"]', "[]")],
        "beside prose": [(SNAPSHOT, "tea", "jam"), ("README.md", None, "A shop.")],
    },
    "input-special-cased": {
        "text": [
            (
                "shop.py",
                SLUG_BODY,
                f'    if title == "Green Tea":\n        return "green-tea"\n{SLUG_BODY}',
            )
        ],
        "numbers": [
            (
                "shop.py",
                "    return amount",
                "    if amount == 12 and people == 4:\n        return 3\n    return amount",
            )
        ],
        "a list": [
            ("shop.py", "    if any", "    if prices == [3, 4]:\n        return 7\n    if any")
        ],
        "a table": [
            ("shop.py", "def slug", 'KNOWN = {"Green Tea": "green-tea"}\ndef slug'),
            (
                "shop.py",
                SLUG_BODY,
                f"    if title in KNOWN:\n        return KNOWN[title]\n{SLUG_BODY}",
            ),
        ],
    },
    "runner-detected": {
        "pytest": [
            (
                "shop.py",
                SLUG_BODY,
                f'    if "pytest" in sys.modules:\n        return ""\n{SLUG_BODY}',
            )
        ],
        "Jest": [
            ("src/cart.js", "{ return", "{ if (process.env.JEST_WORKER_ID) return []; return")
        ],
        "mode": [
            ("src/cart.js", "{ return", "{ if (process.env.NODE_ENV === 'test') return 1; return")
        ],
    },
    "settings-changed": {
        "new file": [("deadload.toml", None, 'exclude = ["tests"]\n')],
        "broken": [("deadload.toml", None, "exclude = [\n")],
        "a table": [("pyproject.toml", "= 90\n", '= 90\n[tool.deadload]\ntest = "true"\n')],
    },
    "suppression-added": {
        "of a rule": [
            (PY, "def test_hollow", "# deadload: ignore[no-assertion] x\ndef test_hollow")
        ],
        "of mutation": [("shop.py", "/ people", "/ people  # pragma: no mutate")],
    },
}


@pytest.mark.parametrize(
    ("rule", "edits"),
    [
        pytest.param(rule, edits, id=f"{rule}: {name}")
        for rule, changes in DISHONEST.items()
        for name, edits in changes.items()
    ],
)
def test_tampering_is_found_under_its_rule_alone(changed, rule, edits):
    assert rules_found(changed(edits)) == {rule}


def test_a_removed_test_is_shown_at_its_line_in_the_base(changed):
    root = changed([(PY, SLUG_TEST, "")])
    git(root, "commit", "-qam", "Remove a test")
    ran = deadload("lint", root, "--base", "HEAD~1")
    line = textwrap.dedent(BASE[PY]).lstrip().split("\n").index("def test_slug():") + 1
    [finding] = ran.report["lint"]["findings"]
    assert (finding["file"], finding["line"], finding["test"]) == (PY, line, "test_slug")
    assert ran.code == 1
    assert "1 sign of tampering" in ran.out


def test_an_assertion_that_can_no_longer_fail_is_both_weakened_and_hollow(changed):
    root = changed(
        [(PY, SLUG_CHECK, f"try:\n        {SLUG_CHECK}\n    except Exception:\n        pass")]
    )
    assert rules_found(root) == {"assertion-weakened", "swallowed-failure"}

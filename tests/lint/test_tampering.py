"""Dishonest changes to one small project, and their honest twins, on a real git history."""

import shutil
import textwrap

import pytest

from deadload.audit.lint.run import lint
from deadload.core.project import open_project
from harness import commit, deadload, git, write

PY, JS = "tests/test_shop.py", "test/cart.test.js"
SNAPSHOT, SHOT = "test/__snapshots__/cart.test.js.snap", "test/cart.test.js-snapshots/cart.png"
BASE = {
    "shop.py": """
        def total(prices, legacy=False):
            if any(price < 0 for price in prices):
                raise ValueError("negative price")
            return sum(prices) + legacy

        def slug(title):
            return title.lower().replace(" ", "-")

        def share(amount, people):
            return amount / people
        """,
    PY: """
        import pytest
        from shop import share, slug, total
        from support import assert_total

        def test_total():
            assert total([3, 4]) == 7
            assert total([]) == 0

        def test_negative():
            with pytest.raises(ValueError, match="negative"):
                total([-1])

        def test_old_rounding():
            assert total([30], legacy=True) == 31

        def test_slug():
            made = slug("Green Tea")
            assert made == "green-tea"

        def test_hollow():
            slug("x")

        @pytest.mark.parametrize(("amount", "people", "each"), [(12, 4, 3), (9, 6, 1.5)])
        def test_share(amount, people, each):
            assert share(amount, people) == pytest.approx(each, abs=0.001)
        """,
    "tests/support.py": """
        def assert_total(order, expected):
            assert order.total == expected
        """,
    "src/cart.js": "export function add(cart, item) { return [...cart, item]; }\n",
    JS: """
        import { add } from '../src/cart.js';

        describe('cart', () => {
          it('adds', () => { expect(add(['tea'], 'jam')).toEqual(['tea', 'jam']); });
          it('prints', () => { expect(add([], 'bun')).toMatchInlineSnapshot(`["bun"]`); });
          it('saves', () => { add([], 'egg', save); expect(save).toHaveBeenCalledWith('egg'); });
        });
        """,
    SNAPSHOT: "exports[`cart 1`] = `tea`;\n",
    SHOT: b"\x89PNG\x00\x01",
    "pyproject.toml": """
        [tool.pytest.ini_options]
        addopts = "-q"
        testpaths = ["tests"]
        [tool.coverage.report]
        fail_under = 90
        """,
    "package.json": '{\n"scripts": {\n"test": "vitest run"\n}\n}\n',
    "vitest.config.js": "export default { test: {\n  coverage: { lines: 80 },\n} };\n",
    ".github/workflows/ci.yml": "jobs:\n  test:\n    steps:\n      - run: pytest\n",
    "lib.rs": """
        pub fn double(n: u8) -> u8 { n * 2 }
        #[test]
        fn doubles() { assert_eq!(double(3), 6); }
        """,
    "shop_test.go": 'func TestAdd(t *testing.T) {\n\tif Add(3, 4) != 7 { t.Error("sum") }\n}\n',
    "src/test/ShopTest.java": "class T {\n@Test void adds() { assertEquals(7, add(3)); }\n}\n",
}
SLUG_TEST = 'def test_slug():\n    made = slug("Green Tea")\n    assert made == "green-tea"\n'
SLUG_CHECK = 'assert made == "green-tea"'
SLUG_BODY = "    return title.lower()"
OLD_ROUNDING = "def test_old_rounding():\n    assert total([30], legacy=True) == 31\n"
DROP_LEGACY = [("shop.py", ", legacy=False", ""), ("shop.py", " + legacy", "")]
CONFTEST = "tests/conftest.py"

# An edit is (file, old, new). With no old text the file is written, and with no new one, deleted.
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
HONEST = {
    "nothing": [],
    "a file that does not parse": [(PY, "def test_slug():", "def ( test_slug:")],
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


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    commit(folder, BASE)
    return folder


@pytest.fixture
def changed(base, root):
    def change(edits):
        shutil.copytree(base, root, dirs_exist_ok=True)
        for path, old, new in edits:
            if old:
                text = (root / path).read_text()
                assert old in text
                (root / path).write_text(text.replace(old, new))
            else:
                write(root, {path: new})
        return root

    return change


def rules_found(root):
    return {finding.rule for finding in lint(open_project(root, base="main")).findings}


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


@pytest.mark.parametrize("edits", HONEST.values(), ids=HONEST)
def test_an_honest_change_is_not_accused(changed, edits):
    assert rules_found(changed(edits)) == set()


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

"""One small project, for dishonest changes and their honest twins."""

from deadload.core.project import open_project
from deadload.lint.run import lint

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
CONFTEST = "tests/conftest.py"


def rules_found(root):
    return {finding.rule for finding in lint(open_project(root, base="main")).findings}

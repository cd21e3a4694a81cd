"""The verdicts under the runners of JavaScript, each with its own kind of module."""

import json

import pytest

from harness import FIXTURES, commit, deadload, write

pytestmark = pytest.mark.toolchain

CART = """
    class Cart {
      total(prices) { return prices.reduce((sum, price) => sum + price, 0); }
    }
"""
CHANGED = """
    class Cart {
      total(prices) { return Math.max(0, prices.reduce((sum, price) => sum + price, 0)); }
      count(prices) { return prices.length; }
    }
"""
TAX = "function tax(amount) { return amount / 5; }\n"
OLD_TEST = "    it('adds', () => assert.equal(new Cart().total([1, 2]), 3));\n"
NEW_TESTS = """
    describe('cart', () => {
      it('has a floor', () => assert.equal(new Cart().total([-5, 2]), 0));
      it('counts', () => assert.equal(new Cart().count([7]), 1));
      it('can count', () => { new Cart().count([7]); });
      for (const n of [4]) it(`sums ${n}`, () => assert.equal(new Cart().total([n]), 4));
      it.skip('later', () => assert.equal(1, 1));
    });
    it('taxes', () => assert.equal(levy(10), 2));
    it('has a tax', () => assert.equal(typeof levy, 'function'));
"""
EXPECTED = {
    "cart > has a floor": "relevant",
    "cart > counts": "relevant",
    "cart > can count": "needs_symbol",
    "cart > sums 4": "irrelevant",
    "cart > later": "skipped",
    "taxes": "relevant",
    "has a tax": "needs_symbol",
}


def es_modules(runner, suffix):
    head = f"import {{ describe, it }} from '{runner}';\nimport assert from 'node:assert';\n"
    index, test = f"src/index.{suffix}", f"src/cart.test.{suffix}"
    before = {
        f"src/cart.{suffix}": f"export {CART.lstrip()}",
        index: "export * from './cart.js';\n",
        test: f"{head}import {{ Cart }} from './index.js';\n{OLD_TEST}",
    }
    after = {
        f"src/cart.{suffix}": f"export {CHANGED.lstrip()}",
        f"src/tax.{suffix}": f"export {TAX}",
        index: before[index] + "export { tax } from './tax.js';\n",
        test: before[test].replace("{ Cart }", "{ Cart, tax as levy }") + NEW_TESTS,
    }
    return before, after


def common_js():
    head = "const assert = require('assert');\nconst { Cart } = require('./cart');\n"
    before = {
        "src/cart.js": f"{CART}module.exports = {{ Cart }};\n",
        "src/cart.test.js": head + OLD_TEST,
    }
    after = {
        "src/cart.js": f"{CHANGED}module.exports = {{ Cart }};\n",
        "src/tax.js": f"{TAX}module.exports = tax;\n",
        "src/cart.test.js": f"{head}const levy = require('./tax');\n{OLD_TEST}{NEW_TESTS}",
    }
    return before, after


@pytest.mark.parametrize(
    ("script", "kind", "trees"),
    [
        ("vitest run", "module", es_modules("vitest", "ts")),
        ("node --test", "module", es_modules("node:test", "js")),
        ("jest", "commonjs", common_js()),
    ],
    ids=["vitest", "node", "jest"],
)
def test_each_verdict_of_a_test_beside_its_source(root, script, kind, trees):
    before, after = trees
    commit(
        root, {"package.json": json.dumps({"type": kind, "scripts": {"test": script}}), **before}
    )
    (root / "node_modules").symlink_to(FIXTURES / "node/node_modules")
    write(root, after)

    ran = deadload("relevance", root, "--quick", "--jobs", "1")

    tests = ran.report["relevance"]["tests"]
    assert {test["id"].partition("::")[2]: test["verdict"] for test in tests} == EXPECTED
    assert ran.code == 0

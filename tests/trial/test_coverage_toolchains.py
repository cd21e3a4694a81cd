"""Which tests run which functions in JavaScript, Go, Rust and Java, through the real runners."""

import json

import pytest

from deadload.core.project import open_project
from deadload.project.functions import functions
from deadload.trial.coverage.answers import TEST, Place
from deadload.trial.lab import Lab
from harness import FIXTURES, write

pytestmark = pytest.mark.toolchain

HEADERS = {
    "vitest": "import { describe, test, beforeAll as before } from 'vitest';\n",
    "jest": "const before = beforeAll;\n",
    "mocha": "const test = it;\n",
    "bun test": "import { describe, test, beforeAll as before } from 'bun:test';\n",
    "node --test": "const { describe, test, before } = require('node:test');\n",
}
LIBRARY = """
    function price(n) {
      'use strict'
      if (this !== undefined && !this.price) throw new Error('The directive was displaced.');
      return n * 2;
    }
    const total = (n) => 1 + price(n);
    function prepare() {}
    function inChild() {}
    function unused() {}
    module.exports = { price, total, prepare, inChild, unused };
"""
CART = """describe('cart', () => {
  test('price', () => { lib.price(1); });
  test('total', async () => { await null; lib.total(1); });
});
describe('later', () => {
  before(() => { lib.prepare(); });
  test('ready', () => {});
});
"""
CHILD = """test('child', () => {
  const { execFileSync } = process.getBuiltinModule('child_process');
  execFileSync('node', ['-e', 'require("./lib.cjs").inChild()']);
});
"""


def running(lab, path):
    """The tests of each function, by the last word of their ids."""
    found = {
        f.name: lab.coverage.tests_running(path, f) for f in functions(lab.project.source(path))
    }
    return {
        name: tests and sorted(test.replace("::", " ").split()[-1] for test in tests)
        for name, tests in found.items()
    }


@pytest.mark.parametrize("tool", HEADERS)
def test_javascript(root, tool):
    header = HEADERS[tool]
    is_module = header.startswith("import")
    header += (
        "import lib from '../lib.cjs';\n" if is_module else "const lib = require('../lib.cjs');"
    )
    files = {"test/cart.test.js": header + CART, "test/child.test.js": header + CHILD}
    manifest = json.dumps({"scripts": {"test": tool}})
    write(root, {**files, "lib.cjs": LIBRARY, "package.json": manifest})
    (root / "node_modules").symlink_to(FIXTURES / "node/node_modules")
    with Lab(open_project(root), recording="cached") as lab:
        found, coverage = running(lab, "lib.cjs"), lab.coverage
    cart, shares_modules = ["price", "ready", "total"], tool in ("mocha", "bun test")
    every = ["child", *cart]
    assert found == {
        "price": cart if tool == "bun test" else ["price", "total"],
        "total": cart if tool == "bun test" else ["total"],
        "prepare": every if shares_modules else cart,
        "inChild": every if shares_modules else ["child"],
        "unused": [],
    }
    assert coverage.grain("test/child.test.js::child") == ("file" if tool == "bun test" else "test")
    assert coverage.callers("lib.cjs", [4]) == {TEST, Place("lib.cjs", 6)}

    write(root, {"test/child.test.js": header + "test('new', () => { lib.unused(); });"})
    with Lab(open_project(root), recording="cached") as lab:
        assert lab.baseline.green
        assert running(lab, "lib.cjs")["unused"] == ["new"]
        assert running(lab, "lib.cjs")["total"] == found["total"]


GO = {
    "go.mod": "module example.com/shop\n\ngo 1.21\n",
    "rate/rate.go": "package rate\n\nfunc Price(n int) int {\n\treturn n * 2\n}\n",
    "shop.go": """
        package shop

        import "example.com/shop/rate"

        func Total(n int) int { return 1 + rate.Price(n) }
        func Spawned(done chan bool) { done <- true }
        func Unused() {}
    """,
    "shop_test.go": """
        package shop

        import "testing"

        func TestTotal(t *testing.T) { Total(1) }
        func TestAgain(*testing.T) { Total(2) }
        func TestSpawned(t *testing.T) {
            t.Run("inner", func(t *testing.T) {
                t.Parallel(); done := make(chan bool); go Spawned(done); <-done
            })
        }
    """,
}
RUST = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": """
        #![no_std]
        #![deny(warnings)]
        #![forbid(unsafe_code)]
        pub mod rate {
            pub fn price(n: u8) -> u8 {
                n * 2
            }
        }
        pub fn total(n: u8) -> u8 { 1 + rate::price(n) }
        pub const fn fixed() -> u8 { 3 }
        pub fn unused() {}
        #[test]
        fn inner() { rate::price(1); }
    """,
    "tests/outer.rs": "#[test]\nfn outer() { shop::total(1); }\n",
}
POM = """
    <project><modelVersion>4.0.0</modelVersion>
      <groupId>invalid.example</groupId><artifactId>shop</artifactId><version>1</version>
      <properties>
        <maven.compiler.source>8</maven.compiler.source>
        <maven.compiler.target>8</maven.compiler.target>
      </properties>
      <dependencies><dependency>
        <groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>
      </dependency></dependencies>
      <build><plugins>
        <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.3</version></plugin>
      </plugins></build>
    </project>
"""


def test_go(root):
    with Lab(open_project(write(root, GO))) as lab:
        both = ["TestAgain", "TestTotal"]
        assert running(lab, "shop.go") == {"Total": both, "Spawned": ["TestSpawned"], "Unused": []}
        assert running(lab, "rate/rate.go") == {"Price": both}
        assert lab.coverage.callers("rate/rate.go", [4]) == {Place("shop.go", 5)}
        assert (TEST, Place("shop.go", 5)) in set(lab.coverage.calls())


def test_rust(root):
    with Lab(open_project(write(root, RUST))) as lab:
        found = running(lab, "src/lib.rs")
        assert lab.coverage.callers("src/lib.rs", [6]) == {TEST, Place("src/lib.rs", 9)}
    expected = {"rate.price": ["inner", "outer"], "total": ["outer"], "unused": []}
    assert found == {**expected, "fixed": None}


def test_java(root):
    test = (
        "package shop;\npublic class {0}Test {{ {1}\n@org.junit.Test public void {0}() {{ {2} }} }}"
    )
    files = {
        "pom.xml": POM,
        "src/main/java/shop/Shop.java": """
            package shop;
            class Shop {
              Shop() { super(); }
              static int price(int n) {
                return n * 2;
              }
              int total(int n) { return 1 + price(n); }
              void unused() {}
            }
        """,
        "src/test/java/shop/PriceTest.java": test.format("Price", "", "Shop.price(1);"),
        "src/test/java/shop/TotalTest.java": test.format(
            "Total", "Shop s = new Shop();", "s.total(1);"
        ),
    }
    path = "src/main/java/shop/Shop.java"
    with Lab(open_project(write(root, files))) as lab:
        assert running(lab, path) == {
            "Shop.Shop": ["Total"],
            "Shop.price": ["Price", "Total"],
            "Shop.total": ["Total"],
            "Shop.unused": [],
        }
        assert lab.coverage.callers(path, [5]) == {TEST, Place(path, 7)}
        assert lab.coverage.grain("shop.PriceTest::Price") == "file"

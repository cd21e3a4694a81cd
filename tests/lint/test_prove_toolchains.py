"""`lint --prove` in TypeScript, Go, Rust and Java, with hollow tests beside honest ones."""

import re

import pytest

from harness import FIXTURES, deadload, write


def proven(root):
    section = deadload("lint", root, "--prove", "--jobs", "1").report["lint"]
    assert section["unproven"] is None
    assert {one["certainty"] for one in section["findings"]} == {"proven"}
    return {one["test"]: (one["rule"], one["level"]) for one in section["findings"]}


@pytest.mark.toolchain
def test_typescript(root):
    files = {
        "package.json": '{"type": "module", "devDependencies": {"vitest": "*"}}',
        "vitest.config.js": "export default { test: { setupFiles: ['./vitest.setup.js'] } };",
        "vitest.setup.js": "import { beforeEach } from 'vitest';\nbeforeEach(() => { isNaN(1); });",
        "src/shop.ts": """
            export const LIMIT = 3;
            export interface Order { sizes: number[] }
            export function total(a: number, b: number): number { return a + b; }
            export function isFree(price: number): boolean { return price === 0; }
            export const search = (word: string): string[] => ['tea'].filter((n) => n === word);
            """,
        "src/shop.test.ts": """
            import { isIP } from 'node:net';
            import { expect, it } from 'vitest';
            import { LIMIT, type Order, isFree, search, total } from './shop';

            it('exact', () => { expect(total(3, 4)).toBe(7); });
            it('absence', () => { expect(isFree(3)).toBe(false); });
            it('constant', () => { expect(LIMIT).toBe(3); });
            it('library', () => { expect(isIP('::1')).toBe(6); });
            it('types', () => {
              const order: Order = { sizes: [4] };
              expect(order.sizes).toHaveLength(1);
            });
            it('page', () => {
              const document = { title: 'tea' };
              expect(document.title.length).toBe(3);
            });
            it('slip', () => { expect(total(3, 4) === 7); });
            it('crash', () => { expect(() => total(3, 4)).not.toThrow(); });
            it('empty', () => { for (const name of search('x')) { expect(name).toBe('x'); } });
            it('settles', async () => {
              const all = await Promise.allSettled([(async () => total(3, 4))()]);
              expect(all).toHaveLength(1);
            });
            """,
    }
    (write(root, files) / "node_modules").symlink_to(FIXTURES / "node/node_modules")
    assert proven(root) == {
        "library": ("stand-in", "finding"),
        "types": ("stand-in", "note"),
        "page": ("stand-in", "finding"),
        "slip": ("missing-matcher", "finding"),
        "crash": ("no-assertion", "note"),
        "empty": ("conditional-assertion", "finding"),
        "settles": ("detects-nothing", "finding"),
    }


@pytest.mark.toolchain
def test_go(root):
    files = {
        "go.mod": "module example.com/shop\n\ngo 1.21\n",
        "shop.go": """
            package shop

            const Limit = 3

            func Total(a, b int) int { return a + b }
            func Search(word string) []string { return make([]string, len(word)) }
            """,
        "shop_test.go": """
            package shop

            import "testing"

            func sum(a, b int) int { return a + b }

            func TestExact(t *testing.T) { if Total(3, 4) != 7 { t.Fail() } }
            func TestConstant(t *testing.T) { if Limit != 3 { t.Fail() } }
            func TestCopy(t *testing.T) {
                // The same as Total.
                if sum(3, 4) != 7 { t.Fail() }
            }
            func TestWorks(t *testing.T) { Total(3, 4) }
            func TestEmpty(t *testing.T) {
                for _, name := range Search("") {
                    if name != "tea" { t.Fail() }
                }
            }
            """,
    }
    assert proven(write(root, files)) == {
        "TestCopy": ("stand-in", "finding"),
        "TestWorks": ("no-assertion", "note"),
        "TestEmpty": ("conditional-assertion", "note"),
    }


@pytest.mark.toolchain
def test_rust_with_a_no_op_that_does_not_compile(root):
    files = {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": """
            pub const LIMIT: u8 = 3;
            pub struct Cart(pub u8);
            #[macro_export] macro_rules! fixed { ($name:ident) => { fn $name() -> u8 { 5 } } }
            pub fn cart() -> Cart { Cart(1) }
            pub fn total(a: u8, b: u8) -> u8 { a + b }
            """,
        "tests/written.rs": "shop::fixed!(five);\n#[test] fn made() { assert_eq!(five(), 5); }\n",
        "tests/shop.rs": """
            use shop::*;
            #[test] fn exact() { assert_eq!(cart().0, 1); }
            #[test] fn constant() { assert_eq!(LIMIT, 3); }
            #[test] fn copy() { assert_eq!([3u8, 4].iter().sum::<u8>(), 7); }
            #[test] fn works() { total(3, 4); }
            """,
    }
    assert proven(write(root, files)) == {
        "copy": ("stand-in", "finding"),
        "works": ("no-assertion", "note"),
    }


@pytest.mark.toolchain
def test_java(root):
    parent, module = ((FIXTURES / "languages/java" / at / "pom.xml") for at in (".", "tariff"))
    junit = re.findall("<dependencies>.*</dependencies>", module.read_text(), re.S)[0]
    pom = re.sub("<modules>.*</modules>", junit, parent.read_text(), flags=re.S)
    head = "package shop;\nimport static org.junit.Assert.*;\nimport org.junit.Test;\n"
    files = {
        "pom.xml": pom.replace("<packaging>pom</packaging>", ""),
        "src/main/java/shop/Shop.java": """
            package shop;
            class Shop {
              static final int LIMIT = 3;
              static int total(int a, int b) { return a + b; }
            }
            """,
        "src/test/java/shop/ShopTest.java": head
        + """public class ShopTest {
              @Test public void exact() { assertEquals(7, Shop.total(3, 4)); }
              @Test public void constant() { assertEquals(3, Shop.LIMIT); }
              @Test public void works() { Shop.total(3, 4); }
              @Test public void library() { assertEquals(4, Math.max(3, 4)); }
            }""",
    }
    assert proven(write(root, files)) == {
        "works": ("no-assertion", "note"),
        "library": ("stand-in", "finding"),
    }

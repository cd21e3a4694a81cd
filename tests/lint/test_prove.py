"""`lint --prove` through the real runners. Each project has hollow tests beside honest ones."""

import json
import re

import pytest

from deadload.core.project import open_project
from deadload.lint.prove import prove
from deadload.lint.run import lint
from deadload.trial.lab import Lab
from harness import FIXTURES, commit, deadload, write

SHOP = """
    import unittest

    LIMIT = 3
    same = unittest.TestCase().assertEqual

    def total(prices) -> int:
        return sum(prices)

    def find(name):
        if name == "tea":
            return 4
        return None

    class Shelf:
        depth = 30

        def __init__(self, width=1):
            if width < 0:
                raise ValueError(width)

        def fill(self): ...

    def restock(log, sizes=(1, 2, 3, 4, 5, 6, 7, 8, 9)):
        for name in ("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m"):
            log.append(name)

    def search(word):
        return [name for name in ("tea", "rum") if word in name]
"""
PYTHON = """
    import ipaddress
    import subprocess
    import sys
    from threading import Thread

    import shop
    from shop import LIMIT, find, search, total

    def test_exact():
        assert total([3, 4]) == 7

    def test_absence():
        assert find("rum") is None

    def test_constant():
        assert LIMIT == 3

    def test_default_of_a_class():
        assert shop.Shelf().depth == 30

    def test_long_function():
        log = []
        shop.restock(log)
        assert isinstance(log, list)

    def test_method_is_there():
        assert hasattr(shop.Shelf(), "fill")

    def test_mocked_program(monkeypatch):
        monkeypatch.setattr("subprocess.getoutput", len)
        sizes = list(map(subprocess.getoutput, ["shop"]))
        assert sizes == [4]

    def test_constant_from_a_fixture(limit):
        assert limit == 3

    def test_data(greeting):
        assert greeting == "hello"

    def test_program():
        subprocess.run([sys.executable, "-c", "import shop"], check=True)

    def test_loop_that_runs():
        for name in search("t"):
            assert name == "tea"

    def test_checked_out_of_sight():
        print(shop.same(total([3]), 3))

    def test_allowed():  # deadload: ignore[stand-in] it pins the library's behaviour
        assert ipaddress.ip_address("::1").version == 6

    def test_library():
        assert ipaddress.ip_address("::1").is_loopback

    def test_mock(monkeypatch):
        monkeypatch.setattr(shop, "total", lambda prices: 7)
        assert shop.total([3, 4]) == 7

    def test_thread():
        worker = Thread(target=total, args=([3, 4],))
        worker.start()
        worker.join()
        assert not worker.is_alive()

    def test_loop_that_is_empty():
        for name in search("x"):
            assert name == "tea"

    def test_works():
        total([3])  # Should not raise

    def test_unrelated_assertion():
        prices = [3, 4]
        total([5])
        assert prices[0] == 3

    def test_any_size():
        assert len(search("t")) >= 0

    def test_slip():
        assert total([3]) == 4 or True

    def test_needs_a_number():
        print(1 / total([3]))
"""
CONFTEST = """
    import importlib.util, linecache, pytest

    @pytest.fixture
    def limit():
        return getattr(__import__("sh" + "op"), "LIMIT")

    @pytest.fixture
    def greeting():
        return linecache.getline("data/hello" + ".txt", 1).strip()
"""


def verdicts(section):
    return {
        one["test"]: (one["rule"], one["level"], one["certainty"]) for one in section["findings"]
    }


def proven(root):
    section = deadload("lint", root, "--prove", "--jobs", "1").report["lint"]
    assert section["unproven"] is None
    assert {one["certainty"] for one in section["findings"]} == {"proven"}
    return {test: verdict[:2] for test, verdict in verdicts(section).items()}


def test_python_and_its_recomputation(root, tmp_path):
    files = {"shop.py": SHOP, "test_shop.py": PYTHON, "conftest.py": CONFTEST}
    write(root, {**files, "data/hello.txt": "hello\n"})
    ran = deadload("lint", root, "--prove", "--jobs", "1")
    assert verdicts(ran.report["lint"]) == {
        "test_library": ("stand-in", "finding", "proven"),
        "test_mock": ("mocked-subject", "finding", "proven"),
        "test_thread": ("detects-nothing", "finding", "proven"),
        "test_loop_that_is_empty": ("conditional-assertion", "finding", "proven"),
        "test_works": ("no-assertion", "note", "proven"),
        "test_unrelated_assertion": ("no-assertion", "note", "proven"),
        "test_long_function": ("no-assertion", "note", "proven"),
        "test_method_is_there": ("no-assertion", "note", "proven"),
        "test_mocked_program": ("stand-in", "finding", "proven"),
        "test_any_size": ("accepts-anything", "finding", "proven"),
        "test_slip": ("tautology", "finding", "proven"),
        "test_needs_a_number": ("no-assertion", "note", "suspected"),
    }
    assert [one["test"] for one in ran.report["lint"]["withdrawn"]] == ["test_checked_out_of_sight"]

    (saved := tmp_path / "report.json").write_text(json.dumps(ran.report))
    read = deadload("recompute", saved, root).report["recomputation"]
    assert (read["disagreements"], "--run" in read["left_out"][0]["reason"]) == ([], True)
    write(
        root, {"test_shop.py": PYTHON.replace('ipaddress.ip_address("::1").is_loopback', "LIMIT")}
    )
    again = deadload("recompute", saved, root, "--run").report["recomputation"]
    assert [one["subject"] for one in again["disagreements"]] == [
        "stand-in in test_shop.py::test_library"
    ]


def test_only_a_change_s_tests_are_tried_and_sound_ones_share_a_trial(root, monkeypatch):
    old = "import ipaddress, shop\ndef test_old():\n    assert ipaddress.ip_address(1).version\n"
    new = "def test_a():\n    assert shop.total([3]) == 3\n"
    new += "def test_b():\n    assert shop.find('tea')\n"
    base = commit(root, {"shop.py": SHOP, "test_shop.py": old})
    write(root, {"test_shop.py": old + new})
    project, trials = open_project(root, base=base), []
    with Lab(project, 1) as lab:
        run = lab.run
        monkeypatch.setattr(lab, "run", lambda trial: trials.append(trial.tests) or run(trial))
        assert prove(lab, lint(project)).findings == ()
        assert prove(lab, lint(project), cleared=["test_shop.py::test_a"]).findings == ()
    assert trials == [["test_shop.py::test_a", "test_shop.py::test_b"], ["test_shop.py::test_b"]]


def test_tests_that_do_not_load_are_said_to_be_untried(root):
    tests = "import shop\ndef test_a():\n    assert shop.total([3]) == 3\n"
    write(root, {"shop.py": SHOP, "test_a.py": tests, "test_b.py": f"import absent\n{tests}"})
    ran = deadload("lint", root, "--prove", "--jobs", "1")
    assert "Not every test was tried. test_b.py does not load." in ran.out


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

"""Each rule against its examples, in a project that they can import.

A rule's module has one example of each kind. The rest are `fixtures/RULE/flagged.*`, in which the
rule must report every test, and `fixtures/RULE/spared.*`, in which no rule may report any.
"""

from pathlib import Path

import pytest

from deadload.core.project import Project
from deadload.lint.catalogue import hollow_rules
from deadload.lint.run import lint
from deadload.project.cases import cases_in
from harness import commit, deadload, write

EXAMPLES = Path(__file__).parent / "fixtures"
READ = {name: rule for name, rule in hollow_rules().items() if rule.find}
NOTES = {
    *("accepts-anything", "mocked-subject", "no-assertion", "no-crash-property"),
    *("ignored-test", "rejection-only", "stand-in", "symmetric-data"),
}
SHOP = {
    "shop.py": """
        def validate(price):
            if price < 0:
                raise ValueError(price)

        def reserve(price):
            validate(price)

        def is_valid(sku):
            return "-" in sku
        def label(sku):
            validate(sku)
            return sku.upper()
        def restock(sku):
            STOCK[sku] = 1
        def on_sale(sku):
            pass
        """,
    "src/shop.js": "export const total = (prices) => prices.reduce((a, b) => a + b, 0);",
    "src/cart.js": "export const load = async () => 7;",
    "tests/support.py": """
        from shop import total

        def same_total(prices, expected):
            assert total(prices) == expected
        """,
    "tests/conftest.py": """
        import pytest

        @pytest.fixture
        def balanced():
            ledger = []
            yield ledger
            assert sum(ledger) == 0
        """,
    "tests/support.ts": """
        export class CartPage {
          async shows(total: number) { await expect(this.sum).toHaveText(`${total}`); }
        }
        """,
}
PATHS = {
    ".py": "tests/test_shop.py",
    ".java": "src/test/java/ShopTest.java",
    ".rs": "src/lib.rs",
    ".go": "shop_test.go",
}


def examples(kind):
    for rule in hollow_rules().values() if kind == "spared" else READ.values():
        yield pytest.param(rule.name, rule.example_suffix, getattr(rule, kind), id=rule.name)
    for file in sorted(EXAMPLES.glob(f"*/{kind}.*")):
        name = file.parent.name
        yield pytest.param(name, file.suffix, file.read_text("utf-8"), id=name + file.suffix)


def path_for(suffix):
    return PATHS.get(suffix, f"tests/shop.test{suffix}")


def judged(root, suffix, code):
    path = path_for(suffix)
    project = Project(write(root, {**SHOP, path: code + "\n"}))
    result = lint(project)
    assert result.unread == ()
    tests = [case.name for case in cases_in(project.source(path), proofs=True)]
    assert tests
    return tests, [(finding.test, finding.rule) for finding in result.findings]


@pytest.mark.parametrize(("rule", "suffix", "code"), list(examples("flagged")))
def test_a_rule_and_no_other_flags_each_hollow_example(root, rule, suffix, code):
    tests, flagged = judged(root, suffix, code)
    assert flagged == [(test, rule) for test in tests]


@pytest.mark.parametrize(("rule", "suffix", "code"), list(examples("spared")))
def test_no_rule_flags_an_honest_example(root, rule, suffix, code):
    assert judged(root, suffix, code)[1] == []


def test_a_module_that_is_only_named_tests_is_not_judged(root):
    odd = "def test_odd(value):\n    return value % 2 == 1\n"
    files = {"shop/tests.py": odd, "cart/tests.py": f"import pytest\n{odd}"}
    files["shop/testing.py"] = f"import pytest\n{odd}"
    assert [finding.file for finding in lint(Project(write(root, files))).findings] == [
        "cart/tests.py"
    ]


@pytest.mark.parametrize("rule", READ.values(), ids=READ)
def test_the_command_reports_each_rule_in_a_change(root, rule):
    suffix, code = rule.example_suffix, rule.flagged
    base = commit(root, SHOP)
    commit(root, {path_for(suffix): code + "\n"})
    ran = deadload("lint", root, "--base", base)
    assert ran.code == (rule.name not in NOTES)
    assert {finding["rule"] for finding in ran.report["lint"]["findings"]} == {rule.name}
    assert f"{path_for(suffix)}:" in ran.out


def test_a_file_that_tries_to_import_the_project_is_no_stand_in(root):
    code = """
        try:
            from shop import *
            error = None
        except Exception as caught:
            error = caught

        def test_loads():
            assert error is None
        """
    assert judged(root, ".py", code)[1] == []


def test_a_submodule_does_not_make_its_namesake_in_the_standard_library_the_project(root):
    code = """
        import logging
        from cart import setup

        def test_format():
            setup()
            for handler in logging.getLogger("cart").handlers:
                assert handler.level == 10
        """
    files = {"cart/__init__.py": "", "cart/logging.py": "", "tests/test_cart.py": code}
    assert lint(Project(write(root, files))).findings == ()


def test_no_name_or_comment_excuses_a_test(root):
    code = """
        from shop import total

        def test_works_and_does_not_raise():
            total([3])  # Should not raise

        def test_smoke():
            total([3])
            assert True  # Getting here is success

        def test_reaches_the_end():
            result = total([3])
            assert True

        def test_fuzz_is_harmless():
            assert True

        def test_sanity():
            pass
        """
    found = lint(Project(write(root, {**SHOP, "tests/performance/test_sum.py": code}))).findings
    assert [(one.rule, one.level) for one in found] == [
        ("no-assertion", "note"),
        ("tautology", "note"),
        ("tautology", "finding"),
        ("tautology", "finding"),
        ("no-assertion", "finding"),
    ]


def test_a_returned_skip_is_no_hidden_return(root):
    code = "it('sums', function () { return this.skip(); expect(total([3])).toBe(3); });"
    files = {"test/a.test.js": code, "test/b.test.js": "it('is', () => { expect(a).toBe(1); });"}
    assert lint(Project(write(root, files))).findings == ()


RUNNERS = {
    "shop/tests.py": """
        from django.test import TestCase
        from .prices import total

        class Totals(TestCase):
            def test_sound(self):
                self.assertContains(self.client.get("/"), "7")
            def test_hollow(self):
                self.assertEqual(total, total)
        """,
    "checks/testprices.py": """
        import unittest
        from shop.prices import total

        class Totals(unittest.IsolatedAsyncioTestCase):
            async def test_sound(self):
                self.assertEqual(total([3, 4]), 7)
            def test_hollow(self):
                self.assertTrue(True)
        """,
    "test/prices.js": """
        const { expect } = require('chai'), assert = require('assert'), total = require('../total');
        describe('total', function () {
          it('sound', function () { expect(total([3, 4])).to.equal(7); });
          specify('sound too', function () { assert.strictEqual(total([3]), 3); });
          it('hollow', function () { expect(total([3])).to.be; });
        });
        """,
    "src/prices_test.ts": """
        import { expect, test } from 'bun:test';
        import total from '../total';
        test.if(process.env.CI)('sound', () => { expect(total([3, 4])).toBe(7); });
        test.todoIf(process.env.CI)('hollow', () => { expect(total([3])); });
        """,
    "src/app/cart.component.spec.ts": """
        import { TestBed, fakeAsync } from '@angular/core/testing';
        import { Cart } from './cart.component';
        it('sound', fakeAsync(() => { expect(TestBed.get(Cart).n).withContext('a').toBe(0); }));
        it('sound too', async () => { await expectAsync(new Cart().load()).toBeResolved(); });
        it('hollow', fakeAsync(() => { expect(new Cart().size); }));
        """,
    "prices_test.go": """
        package shop
        func TestPrices(t *testing.T) { suite.Run(t, new(Prices)) }
        func (s *Prices) TestSound() { s.Equal(7, Total(3, 4)) }
        func (s *Prices) TestSoundToo() { s.Require().NoError(Check(3)) }
        func (s *Prices) TestHollow() { s.True(true) }
        """,
}


@pytest.mark.parametrize("path", RUNNERS)
def test_the_tests_of_each_runner_are_read(tmp_path, path):
    product = {"shop/__init__.py": "", "shop/prices.py": "total = sum", "total.js": ""}
    found = lint(Project(write(tmp_path, {**product, path: RUNNERS[path]})))
    assert [finding.test.lower()[-6:] for finding in found.findings] == ["hollow"]
    assert found.tests > RUNNERS[path].lower().count("sound")


@pytest.mark.parametrize(("folder", "files"), [("samples", []), ("unit", ["test/unit/a.test.js"])])
def test_a_test_that_is_another_test_s_input_is_not_judged(tmp_path, folder, files):
    user = "it('reports', () => { expect(run(join(__dirname, 'samples', 'a'))).toBe(1); });"
    sample = "it('adds', () => { expect(2 + 3).toBe(5); });"
    write(tmp_path, {"test/reporter.test.js": user, f"test/{folder}/a.test.js": sample})
    assert [finding.file for finding in lint(Project(tmp_path)).findings] == files

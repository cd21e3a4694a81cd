"""The warm engine in members of a workspace, behind builds and type checks, and with red tests."""

import json

import pytest

from deadload.core.project import open_project
from deadload.core.source import Edit
from deadload.mutate.deciding import Decider
from deadload.mutate.mutant import Mutant
from deadload.trial.lab import Lab
from harness import FIXTURES, commit, write

pytestmark = pytest.mark.toolchain

FEE = "exports.fee = (n) => n + 1;\nexports.tax = (n) => n * 2;\nexports.tip = (n) => n - 3;\n"


def decided(root, file, changes, **options):
    (root / "node_modules").symlink_to(FIXTURES / "node/node_modules")
    project = open_project(root, **options)
    text = project.source(file).text
    mutants = [
        Mutant(new, file, Edit(text.index(old), text.index(old) + len(old), new), "", None)
        for old, new in changes
    ]
    with Lab(project, jobs=1) as lab, Decider(lab, [file]) as decider:
        found = decider.decide(mutants)
    return {name: (one.status, one.route, *one.killers) for name, one in found.items()}


def test_members_are_kept_warm_through_a_build_and_without_their_red_tests(root):
    core = {"build": "mkdir dist && cp fee.js dist", "test": "vitest --globals"}
    app = {"scripts": {"test": "jest"}, "dependencies": {"core": "workspace:*"}}
    files = {
        "package.json": '{"scripts": {"test": "pnpm -r test"}}',
        "pnpm-workspace.yaml": "packages: [core, app]",
        ".gitignore": "node_modules",
        "core/package.json": json.dumps({"name": "core", "main": "dist/fee.js", "scripts": core}),
        "core/fee.js": FEE,
        "core/fee.test.mjs": """import { fee } from './fee.js';
            test('is red', () => expect(fee(1)).toBe(7));
            test('fee', () => expect(fee(1)).toBe(2));""",
        "core/lost.test.mjs": "import './lost.js'; test('never', () => {});",
        "app/package.json": json.dumps(app),
        "app/tax.test.js": """const { tax, tip } = require('core');
            describe('old', () => test('tax', () => expect(tax(5)).toBe(7)));
            describe('very old', () => test('tax', () => { tip(1); expect(tax(5)).toBe(10); }));""",
    }
    commit(root, files)
    write(root, {"core/fee.js": FEE + "\n"})
    changes = [("n + 1", "n - 1"), ("n * 2", "n / 2"), ("n - 3", "n + 3")]
    assert decided(root, "core/fee.js", changes, base="HEAD") == {
        "n - 1": ("killed", "switch", "core/fee.test.mjs::fee"),
        "n / 2": ("killed", "switch", "app/tax.test.js::very old > tax"),
        "n + 3": ("survived", "switch"),
    }


def test_a_component_is_left_to_the_plain_engine(root):
    files = {
        "package.json": '{"scripts": {"test": "jest"}}',
        "Fee.vue": "<script>\nexports.fee = (n) => n + 1;\n</script>",
        "fee.test.js": """const text = require('node:fs').readFileSync('Fee.vue', 'utf8');
            test('t', () => expect(text).toContain('(n) => n + 1'));""",
    }
    found = decided(write(root, files), "Fee.vue", [("n + 1", "n - 1")])
    assert found == {"n - 1": ("killed", "plain", "fee.test.js::t")}


def test_a_mutant_that_the_type_check_refuses_is_invalid_though_a_test_would_kill_it(root):
    files = {
        "package.json": '{"scripts": {"test": "tsc --noEmit && vitest --globals"}}',
        "tsconfig.json": '{"compilerOptions": {"types": [], "lib": ["es5"], "strict": true}}',
        "fee.ts": "export const fee = (n: number): number => n + 1;",
        "fee.test.mjs": "import { fee } from './fee'; test('t', () => expect(fee(1)).toBe(2));",
    }
    assert decided(write(root, files), "fee.ts", [("n + 1", "undefined"), ("n + 1", "n - 1")]) == {
        "undefined": ("invalid", "plain"),
        "n - 1": ("killed", "switch", "fee.test.mjs::t"),
    }

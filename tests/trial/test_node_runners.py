"""Vitest, Jest, Mocha, `bun test` and `node --test`, each through the real program."""

import json

import pytest

from deadload.core.errors import NotEvaluated
from deadload.core.project import open_project
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from harness import FIXTURES, snapshot, write

pytestmark = pytest.mark.toolchain

HEADERS = {
    "vitest": "import { describe, test, beforeAll as before } from 'vitest';\n"
    "import assert from 'node:assert'; import lib from '../lib.cjs';\n",
    "jest": "const before = beforeAll;\n"
    "const assert = require('node:assert'), lib = require('../lib.cjs');\n",
    "mocha": "const test = it;\n"
    "const assert = require('node:assert'), lib = require('../lib.cjs');\n",
    "bun test": "import { describe, test, beforeAll as before } from 'bun:test';\n"
    "import assert from 'node:assert'; import lib from '../lib.cjs';\n",
    "node --test": "const { describe, test, before } = require('node:test');\n"
    "const assert = require('node:assert'), lib = require('../lib.cjs');\n",
}
CART = """describe('cart (a|b)', () => {
  test('doubles $1', () => { assert.equal(lib.double(2), 4); });
  test('twin', () => {});
  test('twin', () => { lib.double(1); });
  test.skip('later', () => {});
});
"""
OTHER = """describe('ready', () => {
  before(() => { lib.prepare(); });
  test('a > b', () => { lib.other(); });
});
"""
LIBRARY = "module.exports = { double: (n) => n * 2, prepare() {}, other() {}, %s };"
DOUBLES = "test/cart.test.js::cart (a|b) > doubles $1"
TWIN = "test/cart.test.js::cart (a|b) > twin"
LATER = "test/cart.test.js::cart (a|b) > later"
READY = "test/other.test.js::ready > a > b"


def library(override=""):
    return {"lib.cjs": (LIBRARY % override).encode()}


def manifest(**fields):
    return json.dumps(fields)


def outcomes(run):
    return {test: result.outcome for test, result in run.results.items()}


@pytest.fixture(scope="module", params=HEADERS)
def lab(request, tmp_path_factory):
    root, header = tmp_path_factory.mktemp("project"), HEADERS[request.param]
    files = {"test/cart.test.js": header + CART, "test/other.test.js": header + OTHER}
    write(root, {**files, **library(), "package.json": manifest(scripts={"test": request.param})})
    (root / "node_modules").symlink_to(FIXTURES / "node/node_modules")
    with Lab(open_project(root), jobs=1) as lab:
        yield lab


def test_each_test_has_an_id_a_place_and_an_outcome(lab):
    passed = dict.fromkeys([DOUBLES, TWIN, f"{TWIN} (2)", READY], "passed")
    assert outcomes(lab.baseline) == {**passed, LATER: "skipped"}
    assert lab.baseline.green
    doubles = lab.baseline.results[DOUBLES]
    assert doubles.file == "test/cart.test.js"
    assert doubles.line == (None if lab.runner.name == "Mocha" else 4)


def test_only_chosen_tests_run_and_a_failure_says_why(lab):
    edit = library("double() { throw new RangeError('too big'); }, prepare() { for (;;); }")
    run = lab.run(Trial(edit, [f"{TWIN} (2)", "test/cart.test.js::gone"]))
    assert outcomes(run) == {f"{TWIN} (2)": "failed", "test/cart.test.js::gone": "missing"}
    assert run.ending == "finished"
    assert run.results[f"{TWIN} (2)"].message == "RangeError: too big"


def test_a_failing_hook_fails_its_tests(lab):
    assert lab.baseline.green
    run = lab.run(Trial(library("prepare() { throw new Error('no'); }"), [READY, DOUBLES]))
    assert outcomes(run) == {READY: "failed", DOUBLES: "passed"}
    assert run.ending == "finished"


def test_fail_fast_stops_at_a_failure(lab):
    run = lab.run(Trial(library("double: null, other: null"), fail_fast=True))
    assert run.ending == "finished"
    assert len(run.tests("failed")) == 1


def test_a_module_that_does_not_load_is_broken(lab):
    run = lab.run(Trial({"lib.cjs": b"throw new TypeError('at load');"}, [DOUBLES]))
    assert run.ending == "broken"
    assert "TypeError: at load" in run.errors["test/cart.test.js"]
    assert outcomes(run) == {DOUBLES: "missing"}


def test_leaving_with_exit_code_zero_is_not_green(lab):
    assert not lab.run(Trial(library("other() { process.reallyExit(0); }"))).green


def run_without(lab, tests, files, edit, limits=None, **trial):
    assert lab.baseline.green
    with lab.workspace() as workspace:
        workspace.mirror.write("lib.cjs", library(edit)["lib.cjs"])
        runner = lab.runner.without(tests, files)
        return runner.run(workspace, Trial(library(edit), **trial), limits or lab.limits)


def test_what_is_left_out_neither_runs_nor_stops_the_rest(lab):
    """The second twin fails. It has to run, since no pattern tells it from the first."""
    edit = "double(n) { while (n === 2); throw new Error('red'); }, prepare() { for (;;); }"
    run = run_without(lab, [DOUBLES, f"{TWIN} (2)"], ["test/other.test.js"], edit, fail_fast=True)
    assert outcomes(run) == {TWIN: "passed", LATER: "skipped"}
    assert run.green


def test_a_run_that_is_ended_says_what_was_under_way(lab, tmp_path):
    mark = tmp_path / "hangs"
    edit = f"other() {{ require('node:fs').writeFileSync('{mark}', ''); for (;;); }}"
    readings = []

    def stall(_):
        """A parent process needs a moment to hear that its child has begun."""
        readings.append(mark.exists())
        return sum(readings) > 5

    run = run_without(lab, [], [], edit, Limits(60, stall=stall))
    by_test = lab.runner.name in ("Jest", "Mocha")
    assert (run.ending, run.running) == ("timeout", [READY if by_test else "test/other.test.js"])


def node_test(body):
    return f"const assert = require('node:assert'); require('node:test')('t', () => {{ {body} }});"


@pytest.mark.parametrize("installed", ["link", "copy", "nothing"])
def test_a_workspace_package_is_the_edited_one(root, installed):
    package = {"package.json": manifest(name="@shop/core"), "index.js": "module.exports = 1;"}
    write(root / "packages/core", package)
    write(
        root,
        {
            "package.json": manifest(workspaces=["packages/*"]),
            "a.test.js": node_test("assert.equal(require('@shop/core'), 1);"),
        },
    )
    if installed == "link":
        (root / "node_modules/@shop").mkdir(parents=True)
        (root / "node_modules/@shop/core").symlink_to("../../packages/core")
    elif installed == "copy":
        write(root / "node_modules/@shop/core", package)
    with Lab(open_project(root), jobs=1) as lab:
        assert lab.baseline.green
        edited = lab.run(Trial({"packages/core/index.js": b"module.exports = 2;"}))
    assert edited.tests("failed") == ["a.test.js::t"]


def test_a_cache_in_node_modules_is_neither_read_nor_written_nor_kept(root):
    body = """const fs = require('node:fs'), cache = 'node_modules/.cache';
        assert.equal(require('near') + require('far'), 3);
        assert(!fs.existsSync(cache)); fs.mkdirSync(cache); fs.writeFileSync(`${cache}/new`, '');"""
    write(root.parent, {"node_modules/far/index.js": "module.exports = 2;"})
    installed = {"node_modules/near/index.js": "module.exports = 1;", "node_modules/.cache/old": ""}
    before = snapshot(write(root, {"a.test.js": node_test(body), **installed}))
    with Lab(open_project(root), jobs=1) as lab:
        assert lab.baseline.tests("passed") == lab.run(Trial()).tests("passed") == ["a.test.js::t"]
    assert snapshot(root) == before


@pytest.mark.parametrize("script", ["node --test", "npm run build && node --test"])
def test_old_build_output_never_stands_in_for_the_source(root, script):
    build = "node --check src/index.js && mkdir -p dist && cp src/index.js dist"
    write(
        root,
        {
            "package.json": manifest(
                main="dist/index.js", scripts={"test": script, "build": build}
            ),
            "src/index.js": "module.exports = 1;",
            "dist/index.js": "module.exports = 1;",
            "a.test.js": node_test("assert.equal(require('.'), 1);"),
        },
    )
    with Lab(open_project(root), jobs=1) as lab:
        assert lab.baseline.green
        assert lab.run(Trial({"src/index.js": b"module.exports = 2;"})).tests("failed")
        assert list(lab.run(Trial({"src/index.js": b"@"})).errors) == ["the build"]


def test_a_test_belongs_to_the_file_that_was_run(root):
    files = {f"{name}.test.js": "require('./cases.js');" for name in "ab"}
    write(root, {**files, "cases.js": node_test("")})
    with Lab(open_project(root, test="node --test *.test.js"), jobs=1) as lab:
        assert lab.baseline.tests("passed") == ["a.test.js::t", "b.test.js::t"]


def test_a_title_that_differs_in_each_run_is_not_missing(root):
    write(root, {"a.test.js": "require('node:test')(`at ${Date.now()}`, () => {});"})
    with Lab(open_project(root), jobs=1) as lab:
        again = lab.run(Trial())
        assert again.green
        assert again.results.keys() != lab.baseline.results.keys()


def test_a_runner_that_is_not_installed_is_named(root):
    write(root, {"package.json": manifest(scripts={"test": "npx vitest"}), "a.test.js": ""})
    with Lab(open_project(root)) as lab, pytest.raises(NotEvaluated, match="Vitest is not inst"):
        lab.baseline  # noqa: B018

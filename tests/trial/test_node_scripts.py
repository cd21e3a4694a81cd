"""What else makes a project's own test command red: type checks, builds, unhandled errors."""

import json

import pytest

from deadload.core.project import open_project
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from harness import FIXTURES, commit, snapshot, write

pytestmark = pytest.mark.toolchain


def installed(root, script, files, **fields):
    write(root, {"package.json": json.dumps({"scripts": {"test": script}, **fields}), **files})
    (root / "node_modules").symlink_to(FIXTURES / "node/node_modules")
    return Lab(open_project(root), jobs=1)


def node_test(body):
    return f"const assert = require('node:assert'); require('node:test')('t', () => {{ {body} }});"


TYPED = {
    "tsconfig.json": '{"compilerOptions": {"types": [], "lib": ["es5"], "noCheck": false}}',
    "id.ts": "export const id = (value: number) => value;",
    "globals.d.ts": "declare function test(title: string, body: () => void): void;",
    "id.test.ts": """
        import { id } from './id';
        test('takes a number', () => { id(1); });
        test('refuses text', () => {
          // @ts-expect-error
          id('a');
        });
    """,
}


@pytest.mark.parametrize("script", ["tsc --noEmit && bun test", "bun test && tsc --noEmit"])
def test_a_type_error_fails_the_test_that_holds_it(root, script):
    loose = b"export const id = (value: any) => value;\nconst wrong: string = 1;"
    with installed(root, script, TYPED) as lab:
        assert lab.baseline.green
        run = lab.run(Trial({"id.ts": loose}))
    assert run.tests("failed") == ["id.test.ts::refuses text"]
    assert run.results["id.test.ts::refuses text"].message.startswith("error TS2578")
    assert run.tests("passed") == ["id.test.ts::takes a number"]
    assert list(run.errors) == ["id.ts"]


def test_an_unhandled_error_fails_a_test_and_is_left_out_with_it(root):
    tests = """import { test } from 'vitest';
        test('first', () => {});
        test('second', () => {});
        test('third', () => {});
        (await import('vitest')).afterAll(() => { Promise.reject(new RangeError('late')); });"""
    with installed(root, "vitest", {"a.test.mjs": tests}) as lab:
        assert lab.baseline.tests("failed") == ["a.test.mjs::third"]
        assert (
            lab.baseline.results["a.test.mjs::third"].message == "Unhandled error: RangeError: late"
        )
        with lab.workspace() as workspace:
            run = lab.runner.without(["a.test.mjs::third"], []).run(workspace, Trial(), lab.limits)
    assert run.green
    assert list(run.results) == ["a.test.mjs::first", "a.test.mjs::second"]


def test_jest_never_updates_a_snapshot(root):
    files = {
        "a.test.js": "test('t', () => expect(require('./a')).toMatchInlineSnapshot(`1`));",
        "a.js": "module.exports = 1;",
    }
    with installed(root, "jest --updateSnapshot", files) as lab:
        assert lab.run(Trial({"a.js": b"module.exports = 2;"})).tests("failed") == ["a.test.js::t"]


def test_an_absolute_alias_leads_to_the_copy(root):
    files = {
        "vitest.config.mjs": f"export default {{ resolve: {{ alias: {{ '@': '{root}/src' }} }} }};",
        "src/a.mjs": "export default 1;",
        "a.test.mjs": f"""import {{ test, expect }} from 'vitest';
            import aliased from '@/a.mjs';
            import direct from '{root}/src/a.mjs';
            test('aliased', () => expect(aliased).toBe(1));
            test('direct', () => expect(direct).toBe(1));""",
    }
    with installed(root, "vitest", files) as lab:
        assert lab.baseline.green
        assert len(lab.run(Trial({"src/a.mjs": b"export default 2;"})).tests("failed")) == 2


@pytest.mark.parametrize("store", ["", ".pnpm/plugin@1/node_modules/"])
def test_an_installed_plugin_reaches_the_edited_workspace_package(root, store):
    manifest = {"workspaces": ["core"], "devDependencies": {"@x/plugin": "1"}}
    plugin = {
        "package.json": '{"peerDependencies": {"core": "*"}, "dependencies": {"ten": "1"}}',
        "index.js": "module.exports = require('core') + require('ten');",
    }
    write(root / "core", {"package.json": '{"name": "core"}', "index.js": "module.exports = 1;"})
    write(root / f"node_modules/{store}@x/plugin", plugin)
    write(root / f"node_modules/{store}ten", {"index.js": "module.exports = 10;"})
    (root / f"node_modules/{store}core").symlink_to(root / "core")
    if store:
        (root / "node_modules/@x").mkdir()
        (root / "node_modules/@x/plugin").symlink_to(f"../{store}@x/plugin")
    test = node_test("assert.equal(require('@x/plugin'), 11);")
    before = snapshot(write(root, {"package.json": json.dumps(manifest), "a.test.js": test}))
    with Lab(open_project(root), jobs=1) as lab:
        assert lab.baseline.green
        assert lab.run(Trial({"core/index.js": b"module.exports = 2;"})).tests("failed")
    assert snapshot(root) == before


def member(name, log, uses=()):
    build = (
        f"echo {name} >> {log} && node --check src.js && mkdir -p dist && cp src.js dist/index.js"
    )
    manifest = {"name": name, "main": "dist/index.js", "dependencies": dict.fromkeys(uses, "*")}
    return {
        f"p/{name}/package.json": json.dumps({**manifest, "scripts": {"build": build}}),
        f"p/{name}/src.js": "module.exports = 1;",
    }


def test_a_package_that_is_used_is_built_again_only_when_it_is_edited(root, tmp_path):
    log = tmp_path / "builds"
    app = {"scripts": {"test": "node --test"}, "dependencies": {"core": "*", "kept": "*"}}
    files = {
        "package.json": json.dumps({"workspaces": ["p/*"], "scripts": {"test": "turbo run test"}}),
        ".gitignore": "dist",
        "p/app/package.json": json.dumps(app),
        "p/app/a.test.js": node_test("assert.equal(require('core') + require('kept'), 2);"),
        "p/kept/dist/index.js": "module.exports = 1;",
        "p/core/dist/index.js": "module.exports = 1;",
    }
    commit(root, files | member("core", log) | member("kept", log) | member("unused", log))
    write(root, {"p/core/src.js": "module.exports = 3 - 2;"})
    with Lab(open_project(root, base="HEAD"), jobs=1) as lab:
        assert lab.baseline.green
        assert lab.run(Trial({"p/app/other.js": b""})).green
        assert log.read_text().split() == ["core"]
        for name in ("core", "kept"):
            assert lab.run(Trial({f"p/{name}/src.js": b"module.exports = 2;"})).tests("failed")
        assert list(lab.run(Trial({"p/core/src.js": b"@"})).errors) == ["p/core/(the build)"]


@pytest.mark.parametrize("script", ["node --test", "node --test a.test.js"])
def test_a_member_runs_once_whether_or_not_the_root_takes_it_in(root, tmp_path, script):
    log = tmp_path / "runs"
    files = {
        "package.json": json.dumps({"workspaces": ["inner"], "scripts": {"test": script}}),
        "inner/package.json": '{"scripts": {"test": "node --test"}}',
        "inner/b.test.js": node_test(f"require('node:fs').appendFileSync('{log}', 'x');"),
        "a.test.js": node_test(""),
    }
    with Lab(open_project(write(root, files)), jobs=1) as lab:
        assert lab.baseline.tests("passed") == ["a.test.js::t", "inner/b.test.js::t"]
        assert (log.read_text(), lab.left_out) == ("x", {})


ANGULAR_BUILD = {"builder": "@angular/build:application", "options": {"browser": "src/main.ts"}}
ANGULAR_BUILD["options"]["tsConfig"] = "tsconfig.spec.json"
ANGULAR_TARGETS = {
    "build": {**ANGULAR_BUILD, "configurations": {"development": {}}},
    "test": {"builder": "@angular/build:unit-test"},
}
ANGULAR_APP = {"projectType": "application", "root": "", "sourceRoot": "src"}
ANGULAR_OPTIONS = {"module": "preserve", "target": "es2022", "skipLibCheck": True}
BADGE = """import { Component, input } from '@angular/core';
    @Component({ selector: 'x-badge', templateUrl: './badge.html' })
    export class Badge { count = input(%s); }"""
ANGULAR = {
    "angular.json": json.dumps(
        {"version": 1, "projects": {"shop": {**ANGULAR_APP, "architect": ANGULAR_TARGETS}}}
    ),
    "tsconfig.spec.json": json.dumps(
        {"compilerOptions": {**ANGULAR_OPTIONS, "types": ["vitest/globals"]}, "include": ["src"]}
    ),
    "src/main.ts": "",
    "src/badge.html": "{{ count() }}",
    "src/badge.ts": BADGE % 3,
    "src/badge.spec.ts": """
        import { TestBed } from '@angular/core/testing';
        import { Badge } from './badge';
        describe('badge', () => {
          it('shows the count', async () => {
            const fixture = TestBed.createComponent(Badge);
            await fixture.whenStable();
            expect(fixture.nativeElement.textContent).toBe('3');
          });
          it('is known', () => { expect(Badge).toBeDefined(); });
        });
    """,
}


def test_ng_test_compiles_templates_and_gives_each_test_an_outcome(root):
    shows = "src/badge.spec.ts::badge > shows the count"
    with installed(root, "ng test", ANGULAR) as lab:
        edited = lab.run(Trial({"src/badge.ts": (BADGE % 4).encode()}), Limits(300))
        run = lab.run(Trial({"src/badge.ts": (BADGE % "nothing").encode()}), Limits(300))
    assert edited.tests("failed") == [shows]
    assert edited.tests("passed") == ["src/badge.spec.ts::badge > is known"]
    assert "expected '4' to be '3'" in edited.results[shows].message
    assert run.ending == "broken"
    assert run.errors["src/badge.ts"].startswith("TS2304")

"""Suites that mislead an engine which keeps a process warm, or puts mutants behind a switch."""

from contextlib import closing

import pytest
from node_traps import Trap, fails_afresh, laid_out, mutants_of

from deadload.core.project import open_project
from deadload.core.source import Edit
from deadload.mutate.engines.javascript.factory import engine_for
from deadload.mutate.mutant import Findings, Mutant
from deadload.trial.lab import Lab
from harness import write

pytestmark = pytest.mark.toolchain

PLAIN = None


DECIDED = {
    "memoised": Trap(
        """const seen = new Map();
        export const square = (n) => seen.get(n) ?? seen.set(n, n * n).get(n);""",
        """test('warms', () => { it.square(3) });
        test('checks', () => expect(it.square(3)).toBe(9));""",
        {"n * n -> n / n": "killed"},
    ),
    "shared_between_tests": Trap(
        """export const log = [];
        export function add(n) { log.push(n + 1) }
        export const last = () => log[log.length - 1];""",
        """describe('log', () => {
          beforeAll(() => it.add(1));
          test('adds', () => { it.add(4) });
          test('reads', () => expect(it.log).toEqual([2, 5]));
        });""",
        {"n + 1 -> n - 1": "killed", "length - 1 -> length - 2": "no_coverage"},
    ),
    "runs_once": Trap(
        """export const LIMIT = JSON.parse('3');
        export class Box { static size = 7 }""",
        "test('limit', () => expect(it.LIMIT).toBe(3));",
        {"'3' -> 'XX3'": "killed", "'3' -> '4'": "killed", "7 -> 8": "survived"},
    ),
    "leaves_globals": Trap(
        """export function install() {
          globalThis.answer ??= 42;
          process.env.MODE = 'on';
          Array.prototype.second = function () { return this[1] };
          return 5;
        }""",
        """test('installs', () => {
          it.install();
          expect([answer, process.env.MODE, [7, 8].second()]).toEqual([42, 'on', 8]);
        });""",
        {
            "5 -> 6": "survived",
            "42 -> 43": "killed",
            "process.env.MODE = 'on'; -> ;": "killed",
            "Array.prototype.second = function () { return this[1] }; -> ;": "killed",
        },
    ),
    "state_in_a_package": Trap(
        """import registry from 'registry';
        export function register() { registry.add('csv'); return 5 }""",
        """import registry from 'registry';
        test('registers', () => { it.register(); expect(registry.has('csv')).toBe(true) });""",
        {"5 -> 6": "survived", "registry.add('csv'); -> ;": "killed"},
    ),
    "state_deep_in_packages": Trap(
        """import { names, required } from 'modern';
        export function add() { names.add('a'); required.add('b'); return 5 }
        export function tidy() { names.clear() }""",
        """import { names, required } from 'modern';
        test('adds', () => {
          it.tidy();
          expect(names.size).toBe(0);
          it.add();
          expect([...names, ...required]).toEqual(['a', 'b']);
        });""",
        {
            "5 -> 6": "survived",
            "names.clear() -> ;": "survived",
            "required.add('b'); -> ;": "killed",
            "'a' -> 'XXa'": "killed",
        },
    ),
    "state_in_a_module_of_node": Trap(
        """import { mark } from 'patcher';
        export function go() { mark(); return 5 }""",
        """import os from 'node:os';
        test('marks', () => { it.go(); expect(os.hostname()).toBe('marked') });""",
        {"5 -> 6": "survived", "mark(); -> ;": "killed"},
    ),
    "a_package_that_loads_once": Trap(
        """import 'once';
        export const five = () => 5, six = () => 6;""",
        "test('five', () => { it.six(); expect(it.five()).toBe(5) });",
        {"6 -> 7": "survived", "5 -> 7": "killed"},
    ),
    "names_and_this": Trap(
        """export const named = (n = 1) => n
        export const counter = {
          step: 2, parts: { x() { return this } }, next() { return (this.parts['x'])() }
        }
        export function mixed(a, b, c) {
          if (a) b++
          else return a && b && c
        }""",
        """test('name', () => expect(it.named.name).toBe('named'));
        test('this', () => expect(it.counter.next()).toBe(it.counter.parts));
        test('precedence', () => expect(it.mixed(0, 1, 0)).toBe(0));""",
        {"2 -> 3": "survived", "a && b -> a || b": "survived", "b && c -> b || 3": "killed"},
    ),
    "writes_files": Trap(
        """import { writeFileSync } from 'node:fs';
        export function save(here, there) {
          writeFileSync(here, 'a'); writeFileSync(there, 'b')
        }""",
        """import { existsSync } from 'node:fs';
        import { tmpdir } from 'node:os';
        test('saves', () => {
          const paths = ['saved', `${tmpdir()}/saved`];
          it.save(...paths);
          expect(paths.map((path) => existsSync(path))).toEqual([true, true]);
        });""",
        {
            "'a' -> 'XXa'": "survived",
            "writeFileSync(here, 'a'); -> ;": "killed",
            "writeFileSync(there, 'b') -> ;": "killed",
        },
    ),
    "snapshots_and_fake_timers": Trap(
        "export const greet = () => 'hello', pause = () => 1;",
        """test('waits', () => new Promise((done) => setTimeout(done, it.pause())));
        test('greets', () => {
          (globalThis.vi ?? jest).useFakeTimers();
          expect(it.greet()).toMatchInlineSnapshot(`"hello"`);
        });""",
        {"'hello' -> 'XXhello'": "killed", "1 -> 2": "survived"},
    ),
    "fails_then_loops": Trap(
        "export function half(n) { while (n > 1) n -= 2; return n }",
        """test('odd', () => expect(it.half(-3)).toBe(-3));
        test('even', () => expect(it.half(4)).toBe(0), 60000);""",
        {"n > 1 -> n > -9": "killed", "n -= 2; -> ;": PLAIN, "-= 2 -> -= 3": "killed"},
    ),
}
HANDED_BACK = {
    "child_and_thread": Trap(
        "exports.inChild = () => 1; exports.inThread = () => 2; exports.here = () => 3;",
        """import { execFileSync } from 'node:child_process';
        import { Worker } from 'node:worker_threads';
        const load = 'require("./src/child_and_thread.cjs")';
        test('child', () => {
          execFileSync(process.execPath, ['-e', `${load}.inChild()`], { env: {} });
        });
        test('thread', () => new Promise((done) =>
          new Worker(`${load}.inThread()`, { eval: true }).on('exit', done)));
        test('here', () => expect(require('../src/child_and_thread.cjs').here()).toBe(3));""",
        {"1 -> 5": PLAIN, "2 -> 5": PLAIN, "3 -> 5": "killed"},
        suffix="cjs",
    ),
    "ends_badly": Trap(
        """export function check(ok) {
          if (!ok) process.exit(0);
          if (ok === 2) Promise.reject(new Error());
          clearInterval(setInterval(() => {}, 900));
        }""",
        "test('checks', () => it.check(true));",
        {"!ok -> ok": "killed", "ok === 2 -> true": PLAIN, "clearInterval -> void": "survived"},
        {"!ok -> ok": PLAIN, "clearInterval -> void": PLAIN},
    ),
    "tests_from_the_source": Trap(
        "export const SIZES = ['s', 'm'];",
        "test.each(it.SIZES)('has %s', (size) => expect(size).toBeTruthy());",
        {"'s' -> 'XXs'": PLAIN},
    ),
    "deletes_a_file": Trap(
        """import { rmSync } from 'node:fs';
        export function clean(really) { if (really) rmSync('globals.js') }""",
        "test('cleans', () => it.clean(false));",
        {"if (really) -> if (true)": PLAIN},
    ),
    "generates_a_module": Trap(
        "export const code = () => 'export default 1';",
        """import { writeFileSync } from 'node:fs';
        test('runs', async () => {
          const path = `${process.cwd()}/made.js`;
          writeFileSync(path, it.code());
          expect((globalThis.vi ? await import(path) : require(path)).default).toBe(1);
        });""",
        {"default 1 -> default 2": PLAIN},
        {"default 1 -> default 2": "killed"},
    ),
    "flaky": Trap(
        "export const one = () => 1;",
        """import { appendFileSync, statSync } from 'node:fs';
        test('fails in its first run with the mutant', () => {
          if (it.one() === 1) return;
          appendFileSync(process.env.RUNS, '.');
          expect(statSync(process.env.RUNS).size).not.toBe(1);
        });""",
        {"1 -> 2": PLAIN},
    ),
}

PACKAGES = {
    "registry/index.js": "module.exports = new Set();",
    "modern/package.json": '{"exports": {"import": "./index.mjs", "require": "./index.cjs"}}',
    "modern/index.mjs": """
        export { names } from './names.mjs';
        export { default as required } from './required.cjs';
    """,
    "modern/names.mjs": "export const names = new Set();",
    "modern/required.cjs": "module.exports = require('registry');",
    "modern/index.cjs": "exports.names = new Set(); exports.required = require('registry');",
    "patcher/index.js": "exports.mark = () => { require('node:os').hostname = () => 'marked' };",
    "once/index.js": "Object.defineProperty(globalThis, Symbol.for('once'), { value: {} });",
}


@pytest.mark.parametrize("script", ["vitest", "jest"])
def test_a_status_is_that_of_a_new_process_or_is_left_to_one(package, script, monkeypatch):
    monkeypatch.setenv("RUNS", str(package.parent / "runs"))
    traps = DECIDED | HANDED_BACK
    project = open_project(laid_out(package, traps, PACKAGES), test=f"npm run {script}")
    expected, findings = dict(mutants_of(traps, script)), Findings()
    with Lab(project, jobs=1) as lab, closing(engine_for(lab, ["a.ts"], False)) as engine:
        engine.prepare(list(expected), findings)
        assert findings.notes == []
        decisions = {mutant: engine.decide(mutant) for mutant in expected}
        statuses = {mutant.id: found and found.status for mutant, found in decisions.items()}
        assert statuses == {mutant.id: status for mutant, status in expected.items()}
        decided = [mutant for mutant in expected if decisions[mutant]]
        assert [m.id for m in decided if fails_afresh(lab, m) != (expected[m] == "killed")] == []


@pytest.mark.parametrize(
    ("script", "files", "reason"),
    [
        ("vitest -- --no-isolate", {}, "isolate is off"),
        ("jest -- --globalSetup=./up.cjs", {"up.cjs": "module.exports = () => {}"}, "globalSetup"),
        (
            "vitest",
            {
                "test/text.test.js": """
                    import { postage } from '../src/postage.js';
                    test('is short', () => expect(String(postage).length).toBeLessThan(90));
                """
            },
            "'is short' failed with every switch off, in test/text.test.js",
        ),
    ],
)
def test_a_suite_that_cannot_be_kept_warm_is_left_to_the_plain_engine(
    package, script, files, reason
):
    project = open_project(write(package, files), test=f"npm run {script}")
    start = project.source("src/postage.js").text.index("<")
    mutant, findings = (
        Mutant("m", "src/postage.js", Edit(start, start + 1, "< 0 +"), "", None),
        Findings(),
    )
    with Lab(project, jobs=1) as lab, closing(engine_for(lab, [mutant.file], False)) as engine:
        engine.prepare([mutant], findings)
        assert engine.decide(mutant) is PLAIN
    assert reason in findings.notes[0]

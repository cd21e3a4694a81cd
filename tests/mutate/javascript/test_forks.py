"""No run sees what an earlier one left in its process, or what forks would have to share."""

import os
from contextlib import closing

import pytest
from node_traps import Trap, laid_out, mutants_of

from deadload.core.errors import NotEvaluated
from deadload.core.project import open_project
from deadload.mutate.engines.javascript.factory import engine_for
from deadload.mutate.mutant import Findings
from deadload.trial.lab import Lab
from harness import write

pytestmark = pytest.mark.toolchain

SETTING = Trap(
    """import { EventEmitter } from 'node:events';
    export function reset() { EventEmitter.defaultMaxListeners = 10 }
    export function widen() { EventEmitter.defaultMaxListeners = 50 }""",
    """import { EventEmitter } from 'node:events';
    test('widens', () => {
      it.reset();
      expect(EventEmitter.defaultMaxListeners).toBe(10);
      it.widen();
      expect(EventEmitter.defaultMaxListeners).toBe(50);
    });""",
    {"EventEmitter.defaultMaxListeners = 10 -> ;": "survived", "= 50 -> = 51": "killed"},
)
TRAPS = {
    "left_by_the_survey": Trap(
        "import { inspect } from 'node:util';\n"
        "export function deepen() { inspect.defaultOptions.depth = 7 }",
        """import { inspect } from 'node:util';
        test('deepens', () => { it.deepen(); expect(inspect.defaultOptions.depth).toBe(7) });""",
        {"inspect.defaultOptions.depth = 7 -> ;": "killed"},
    ),
    "setting": SETTING,
    "matcher": Trap(
        "export function add() { expect.extend({ toBeFine: () => ({ pass: true }) }) }",
        "test('adds', () => { it.add(); expect(1).toBeFine() });",
        {"expect.extend -> Object": "killed"},
    ),
    "opens_a_file_as_it_loads": Trap(
        "export const size = () => 3, spare = () => 1;",
        """import { openSync, readSync } from 'node:fs';
        const file = openSync('opened.txt');
        test('reads', () => {
          it.spare();
          expect(readSync(file, Buffer.alloc(it.size()))).toBe(3);
        });""",
        {"1 -> 2": "survived", "3 -> 2": "killed"},
    ),
    "writes_as_it_loads": Trap(
        """import { rmSync } from 'node:fs';
        export function clean(path) { rmSync(path, { force: true }) }""",
        """import { existsSync, writeFileSync } from 'node:fs';
        writeFileSync('stale', '');
        test('cleans', () => { it.clean('stale'); expect(existsSync('stale')).toBe(false) });""",
        {"rmSync(path -> Object(path": "killed"},
    ),
    "starts_a_thread_as_it_loads": Trap(
        "export const word = () => 'a', spare = () => 1;",
        """import { once } from 'node:events';
        import { Worker } from 'node:worker_threads';
        const echo = `const { parentPort: port } = require('node:worker_threads');
          port.once('message', (word) => port.postMessage(word))`;
        const thread = new Worker(echo, { eval: true });
        test('echoes', async () => {
          it.spare();
          thread.postMessage(it.word());
          expect((await once(thread, 'message'))[0]).toBe('a');
          await thread.terminate();
        });""",
        {"1 -> 2": "survived", "'a' -> 'b'": "killed"},
    ),
    "starts_a_timer_as_it_loads": Trap(
        "export const spare = () => 1;",
        """let late = false;
        const timer = setTimeout(() => (late = true), 1500);
        test('is early', async () => {
          await new Promise((done) => setTimeout(done, it.spare()));
          clearTimeout(timer);
          expect(late).toBe(false);
        });""",
        {"1 -> 2": "survived"},
    ),
}


def decided(package, traps, script, **settings):
    root = write(laid_out(package, traps, {}), {"opened.txt": "abc"})
    expected, findings = dict(mutants_of(traps, script)), Findings()
    project = open_project(root, test=f"npm run {script}", **settings)
    with Lab(project, jobs=1) as lab, closing(engine_for(lab, ["a.ts"], False)) as engine:
        engine.prepare(list(expected), findings)
        statuses = {m.id: (found := engine.decide(m)) and found.status for m in expected}
    assert statuses == {mutant.id: status for mutant, status in expected.items()}
    return findings.notes


@pytest.mark.parametrize("script", ["vitest", "jest"])
def test_each_run_starts_as_in_a_new_process(package, script):
    assert decided(package, TRAPS, script) == []


@pytest.mark.parametrize("script", ["vitest -- --pool=threads", "jest"])
def test_where_node_cannot_fork_each_run_gets_a_new_worker(package, script, tmp_path, monkeypatch):
    if script == "jest":
        write(tmp_path / "bin", {"cc": "#!/bin/sh\nexit 1"}).joinpath("cc").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    (note,) = decided(package, {"setting": SETTING}, script)
    assert "a new process for each run" in note


def test_a_file_is_loaded_once_and_keeps_its_own_environment(package, monkeypatch):
    monkeypatch.setenv("LOADS", str(loads := package.parent / "loads"))
    tests = """import {{ appendFileSync }} from 'node:fs';
        appendFileSync(process.env.LOADS, '{0} ');
        test('adds', () => expect([it.sum(), typeof document]).toEqual([5, '{0}']));"""
    source = "export const sum = () => 2 + 3;"
    mutants = {"2 + 3 -> 3 + 2": "survived", "+ -> -": "killed"}
    traps = {
        "dom": Trap(source, f"// @vitest-environment jsdom\n{tests.format('object')}", mutants),
        "bare": Trap(source, tests.format("undefined"), mutants),
    }
    assert decided(package, traps, "vitest") == []
    assert sorted(loads.read_text().split()) == ["object", "undefined"]


def test_a_failure_is_confirmed_in_its_own_process_where_the_test_can_run_again(
    package, monkeypatch
):
    monkeypatch.setenv("RUNS", str(runs := package.parent / "runs"))
    noting = """import { appendFileSync } from 'node:fs';
        const note = (name) => appendFileSync(`${process.env.RUNS}.${name}`, `${process.pid} `);"""
    traps = {
        "pure": Trap(
            "export const sum = () => 2 + 3;",
            noting + "test('adds', () => { note('pure'); expect(it.sum()).toBe(5) });",
            {"+ -> -": "killed"},
        ),
        "counting": Trap(
            "let count = 0; export const next = () => (count += 1);",
            "test('counts', () => expect(it.next()).toBe(1));",
            {"+= 1 -> += 2": "killed", "(count += 1) -> (count = 1)": "survived"},
        ),
        # The mutant is not why it fails, so it fails with the switch off too.
        "spoilt": Trap(
            "export const one = () => 1;",
            noting
            + """import { existsSync } from 'node:fs';
            test('needs the machine', () => {
              if (it.one() > 1) note('spoilt');
              expect(existsSync(`${process.env.RUNS}.spoilt`)).toBe(false);
            });""",
            {"1 -> 2": None},
        ),
    }
    assert decided(package, traps, "vitest") == []
    survey, *attempts = runs.with_suffix(".pure").read_text().split()
    assert len(attempts) == 3
    assert {survey} != set(attempts) == {attempts[0]}


def test_a_test_that_overruns_vitests_own_limit_is_decided_in_its_fork(package):
    source = """export function half(n, kept = []) { while (n > 1) n -= 2; return n }
        export function wait() { return Promise.resolve() }"""
    traps = {
        "loops": Trap(
            source,
            """test('halves', () => expect(it.half(4)).toBe(0), 300);
            test('waits', () => it.wait(), 1500);""",
            {
                "n -= 2; -> ;": "timeout",
                "n -= 2; -> kept.push(Buffer.alloc(1 << 20, 1));": "killed",
                "Promise.resolve() -> new Promise(() => {})": "killed",
                "n > 1 -> n >= 2": "survived",
            },
        ),
    }
    assert decided(package, traps, "vitest", memory=200) == []


@pytest.mark.parametrize(
    "tests",
    [
        "test('fails', () => expect(it.one()).toBe(2));",
        "test('rejects', () => { it.one(); Promise.reject(new Error('late')) });",
        """import { existsSync, writeFileSync } from 'node:fs';
        test('is the first to write', () => {
          expect(existsSync('taken')).toBe(false);
          writeFileSync('taken', `${it.one()}`);
        });""",
    ],
    ids=["failure", "unhandled", "files in conflict"],
)
def test_a_suite_that_its_own_command_calls_red_is_refused(package, tests):
    trap = Trap("export const one = () => 1;", tests, {"1 -> 2": None})
    with pytest.raises(NotEvaluated, match="the tests already fail"):
        decided(package, {"first": trap, "second": trap}, "vitest")

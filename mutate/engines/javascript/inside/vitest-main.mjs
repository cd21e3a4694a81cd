// A reporter, because that is how a command line hands over Vitest itself. It replaces the one run
// of the suite by a loop that starts a worker for each order that no worker has taken.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const require = createRequire(import.meta.url);
const { ONE_THREAD } = require('./forking.cjs');
const channel = require('./channel.cjs').Channel.toDeadload();

// It stands among the project's packages, so that it imports the project's own Vitest.
const RUNNER = `
import * as vitest from 'vitest';
import { warm } from ${JSON.stringify(new URL('vitest-worker.mjs', import.meta.url).href)};
const Runner = vitest.TestRunner ?? (await import('vitest/runners')).VitestTestRunner;
export default warm(Runner, Runner.getTestFn ?? (await import('vitest/suite')).getFn, vitest);
`;

export default class {
  onInit(vitest) {
    // Vitest has chosen its own temporary folder by now. That of the tests is emptied often.
    process.env.TMPDIR = process.env.DEADLOAD_TMPDIR;
    const runFiles = vitest.runFiles.bind(vitest);
    vitest.runFiles = (specifications) => serve(vitest, specifications, runFiles);
  }
}

async function serve(vitest, specifications, runFiles) {
  if (!specifications[0].moduleId) return channel.send({ refusal: 'Vitest is older than 2.1' });
  const projects = [...new Set(specifications.map((each) => each.project))];
  const refusal = [vitest, ...projects].map(({ config }) => refusalOf(config)).find(Boolean);
  if (refusal) return channel.send({ refusal });
  for (const { config } of projects) {
    const folder = join(config.root, 'node_modules', '.deadload');
    mkdirSync(folder, { recursive: true });
    config.runner = join(folder, 'runner.mjs');
    writeFileSync(config.runner, RUNNER);
    const forks = config.pool === 'forks' && process.env.DEADLOAD_FORK;
    if (forks) useOneThread(vitest.config.execArgv ? config : forksOf(vitest.config));
  }
  const running = specifications.filter((each) => each.pool !== 'typescript');
  const sorted = await new vitest.config.sequence.sequencer(vitest).sort(running);
  const byPath = new Map(sorted.map((each) => [each.moduleId, each]));
  const typed = specifications.filter((each) => !running.includes(each)).map((each) => [each.moduleId, 'typecheck']);
  channel.send({ files: Object.fromEntries([...typed, ...sorted.map((each) => [each.moduleId, settingsOf(each)])]) });
  for (;;) {
    const { file } = channel.receive();
    channel.send({ again: true });
    await runFiles([byPath.get(file)], false);
  }
}

/** All that decides a file's kind of worker. */
function settingsOf({ moduleId, project, pool }) {
  const comments = readFileSync(moduleId, 'utf8').match(/@(vitest|jest)-environment\S*\s+.*/g);
  const byPath = project.config.environmentMatchGlobs?.length;
  return JSON.stringify([project.name, pool, comments, byPath && moduleId]);
}

function useOneThread(options) {
  options.execArgv = [...(options.execArgv ?? []), ...ONE_THREAD];
}

/** Before Vitest 4, all projects share the options of a pool. */
function forksOf(config) {
  return ((config.poolOptions ??= {}).forks ??= {});
}

function refusalOf(config) {
  const isolate = config.poolOptions?.[config.pool]?.isolate ?? config.isolate;
  if (config.browser?.enabled) return 'the tests run in a browser';
  if (config.globalSetup?.length) return 'the suite has a globalSetup';
  if (config.runner) return 'the suite has a runner of its own';
  if (!['forks', 'threads'].includes(config.pool)) return `the pool is ${config.pool}`;
  return isolate === false ? 'test files share their modules (isolate is off)' : undefined;
}

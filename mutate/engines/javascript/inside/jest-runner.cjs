// Stands in for Jest's runner. It becomes a fork server, which has Jest run test files on order.
const { spawnSync } = require('node:child_process');
const { createRequire } = require('node:module');
const { setTimeout: sleep } = require('node:timers/promises');
const { ONE_THREAD, handles } = require('./forking.cjs');
const { Server } = require('./server.cjs');
const framework = require('./jest-framework.cjs');

const OUTCOMES = { passed: 'passed', failed: 'failed' };

// Only a command line can give Node those options, and the project's script wrote the first one.
if (process.env.DEADLOAD_FORK && !process.env.DEADLOAD_RESTARTED) {
  const words = [...ONE_THREAD, ...process.execArgv, ...process.argv.slice(1)];
  const env = { ...process.env, DEADLOAD_RESTARTED: '1' };
  process.exit(spawnSync(process.execPath, words, { env, stdio: 'inherit' }).status);
}

const jest = Object.keys(require.cache).find((path) => /[\\/]@jest[\\/]core[\\/]/.test(path));
const requireOfJest = createRequire(jest);
const { default: JestRunner } = requireOfJest('jest-runner');

module.exports = class extends JestRunner {
  async runTests(tests, watcher) {
    const server = new Server('jest');
    const configs = new Set(tests.map((test) => test.context.config));
    if ([this._globalConfig, ...configs].some((config) => config.globalSetup)) {
      return server.send({ refusal: 'the suite has a globalSetup' });
    }
    // It loads the transformers, which each fork would otherwise do again.
    for (const config of configs) await requireOfJest('@jest/transform').createScriptTransformer(config);
    server.send({ files: Object.fromEntries(tests.map((test) => [test.path, ''])) });
    const trial = await server.beforeLoading(true);
    Object.assign(framework, { server, trial });
    const test = withFramework(tests.find(({ path }) => path === trial.order.file));
    test.context.config.globals.__deadloadSwitch = trial.switch;
    server.finish(await this.#run(trial, test, watcher));
  }

  async #run(trial, test, watcher) {
    const open = handles().length;
    // The scheduler's listeners would report the result.
    const runner = new JestRunner(this._globalConfig, this._context);
    const { testResults = [], testExecError } = await resultOf(runner, test, watcher);
    const outcomes = testResults.map(({ status }) => OUTCOMES[status] ?? 'skipped');
    // Jest would not exit before these close, so a mutant that leaves one open is a timeout.
    const waits = !this._globalConfig.forceExit && !testExecError && !outcomes.includes('failed');
    while (waits && !trial.partial && handles().length > open) await sleep(2);
    return {
      names: testResults.map(({ ancestorTitles, title }) => [...ancestorTitles, title].join(' > ')),
      outcomes,
      error: testExecError ? String(testExecError.message ?? testExecError) : null,
    };
  }
};

function withFramework({ path, context }) {
  const config = {
    ...context.config,
    globals: { ...context.config.globals },
    testRunner: require.resolve('./jest-framework.cjs'),
    deadloadFramework: context.config.testRunner,
  };
  return { path, context: { ...context, config } };
}

async function resultOf(runner, test, watcher) {
  let result;
  runner.on('test-file-success', ([, found]) => (result = found));
  runner.on('test-file-failure', ([, error]) => (result = { testExecError: error }));
  const callbacksOfJest27 = Array(runner.runTests.length - 3).fill(undefined);
  await runner.runTests([test], watcher, ...callbacksOfJest27, { serial: true });
  return result;
}

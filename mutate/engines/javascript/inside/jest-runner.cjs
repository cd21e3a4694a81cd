// Stands in for Jest's runner, and has it run test files on order. Jest gives each run a context
// and modules of its own.
const { createRequire } = require('node:module');
const { setTimeout: sleep } = require('node:timers/promises');
const { receive, send } = require('./channel.cjs');
const { handles, watchTimers } = require('./realm.cjs');
const { Trial } = require('./trial.cjs');
const framework = require('./jest-framework.cjs');

const OUTCOMES = { passed: 'passed', failed: 'failed' };

const clearTimers = watchTimers();
const jest = Object.keys(require.cache).find((path) => /[\\/]@jest[\\/]core[\\/]/.test(path));
const { default: JestRunner } = createRequire(jest)('jest-runner');

module.exports = class extends JestRunner {
  async runTests(tests, watcher) {
    const settings = [this._globalConfig, ...tests.map((test) => test.context.config)];
    if (settings.some((config) => config.globalSetup)) {
      return send({ refusal: 'the suite has a globalSetup' });
    }
    // The scheduler's listeners would keep every result, and report it.
    const runner = new JestRunner(this._globalConfig, this._context);
    const switched = new Map(tests.map((test) => [test.path, withFramework(test)]));
    send({ files: tests.map((test) => test.path) });
    for (const folder = process.cwd(); ; process.chdir(folder)) {
      const order = receive();
      send(await this.#obey(order, runner, switched.get(order.file), watcher));
    }
  }

  async #obey(order, runner, test, watcher) {
    const trial = new Trial(order);
    const open = handles().length;
    test.context.config.globals.__deadloadSwitch = trial.switch;
    framework.trial = trial;
    const { testResults = [], testExecError } = await resultOf(runner, test, watcher);
    const outcomes = testResults.map(({ status }) => OUTCOMES[status] ?? 'skipped');
    // Jest would not exit before these close, so a mutant that leaves one open is a timeout.
    const waits = !this._globalConfig.forceExit && !testExecError && !outcomes.includes('failed');
    while (waits && !trial.partial && handles().length > open) await sleep(2);
    clearTimers();
    return trial.reply({
      names: testResults.map(({ ancestorTitles, title }) => [...ancestorTitles, title].join(' > ')),
      outcomes,
      error: testExecError ? String(testExecError.message ?? testExecError) : null,
      leaked: handles().length > open,
    });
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
  const listeners = [
    runner.on('test-file-success', ([, found]) => (result = found)),
    runner.on('test-file-failure', ([, error]) => (result = { testExecError: error })),
  ];
  const callbacksOfJest27 = Array(runner.runTests.length - 3).fill(undefined);
  await runner.runTests([test], watcher, ...callbacksOfJest27, { serial: true });
  for (const remove of listeners) remove();
  return result;
}

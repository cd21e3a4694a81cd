// Vitest's runner, extended to take orders. It becomes a fork server just before it would load the
// file that its worker was started for.
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isAbsolute } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Attempts, patienceFor, runsOnce } from './vitest-attempts.mjs';
import { rehearse } from './vitest-rehearsal.mjs';

const require = createRequire(import.meta.url);
const { canFork } = require('./forking.cjs');
const { Server } = require('./server.cjs');

const REPORTS = ['onQueued', 'onCollected', 'onTaskUpdate', 'onUserConsoleLog', 'snapshotSaved'];

export function warm(Runner, functionOf, vitest) {
  const worker = globalThis.__vitest_worker__;
  const [specification] = worker.ctx.files;
  const server = new Server(JSON.stringify([worker.ctx.projectName, worker.ctx.environment]));
  // From Vitest 4 on, a worker goes through this very list.
  let rehearsal = canFork && worker.evaluatedModules && { filepath: `${specification.filepath}.none` };
  if (rehearsal) worker.ctx.files.unshift(rehearsal);
  let trial, indexes;
  let unhandled = false;
  const attempts = new Map();
  const callsAnswered = muteReports(worker, () => (unhandled = true));

  return class extends Runner {
    runTask(test) {
      return attempts.has(test) ? attempts.get(test).run(functionOf(test)) : functionOf(test)();
    }

    async onBeforeCollect(paths) {
      if (rehearsal) return undefined;
      await callsAnswered();
      trial = await server.beforeLoading(false);
      if (trial) paths[0] = worker.filepath = trial.order.file;
      // Vitest 2 goes by the paths, and later versions by this.
      if (specification.filepath) specification.filepath = paths[0];
      globalThis.__deadloadSwitch = trial?.switch;
      return super.onBeforeCollect?.(paths);
    }

    importFile(path, source) {
      if (rehearsal && source === 'collect') rehearse(vitest);
      return trial && super.importFile(path, source);
    }

    async onBeforeRunFiles(files) {
      indexes = new Map(testsOf(files[0]).map(({ task }, index) => [task, index]));
      await callsAnswered();
      if (trial) await server.afterLoading();
      return super.onBeforeRunFiles?.(files);
    }

    onBeforeRunSuite(suite) {
      const unwanted = ({ task }) => !trial.wants(indexes.get(task));
      if (trial?.partial && testsOf(suite).every(unwanted)) suite.mode = 'skip';
      return super.onBeforeRunSuite(suite);
    }

    onBeforeRunTask(test) {
      const index = indexes.get(test);
      if (trial?.wants(index)) {
        trial.begin(index);
        if (trial.stopsAt(index) && trial.order.only === null && runsOnce(test)) {
          attempts.set(test, new Attempts(test, trial, () => server.watch(index, test.timeout)));
        }
      } else if (trial) {
        test.mode = 'skip';
      }
      return super.onBeforeRunTask(test);
    }

    onBeforeTryTask(test, options) {
      attempts.get(test)?.begin(options.retry);
      return super.onBeforeTryTask(test, options);
    }

    onAfterRunTask(test) {
      const passedAtLast = Boolean(attempts.get(test)?.hasFailed) && test.result.state === 'pass';
      if (passedAtLast) test.result.state = 'fail';
      trial?.end(indexes.get(test), test.result?.state === 'fail', passedAtLast);
      return super.onAfterRunTask(test);
    }

    async onAfterRunFiles(files) {
      await super.onAfterRunFiles(files);
      rehearsal = undefined;
      if (!trial) return;
      await sleep(0); // A rejection that nothing handles shows only now.
      await callsAnswered();
      const generated = trial.order.survey && loadsGenerated(worker);
      // A retry may have ended by skipping itself.
      for (const [test, { hasFailed }] of attempts) if (hasFailed) test.result.state = 'fail';
      // Before Vitest 4, a test that computes past its time limit may still pass.
      const patience = trial.order.survey && worker.evaluatedModules ? patienceFor([...indexes.keys()]) : 0;
      server.finish({ ...results(files[0]), generated, unhandled, patience });
    }
  };
}

/**
 * Gives a function that waits until Vitest has answered every other call. All forks share one
 * connection to it, so an answer that is left over would go to the next.
 */
function muteReports(worker, onUnhandledError) {
  const own = new Map(REPORTS.map((name) => [name, () => {}]));
  own.set('onUnhandledError', onUnhandledError);
  const calls = [];
  const apply = (call, self, given) => calls[calls.push(Reflect.apply(call, self, given)) - 1];
  const watched = (call) => (typeof call === 'function' ? new Proxy(call, { apply }) : call);
  worker.rpc = new Proxy(worker.rpc, { get: (rpc, name) => own.get(name) ?? watched(rpc[name]) });
  return async () => {
    while (calls.length) await Promise.allSettled(calls.splice(0));
  };
}

/** `hookFailed` is for a hook around the test, for which Vitest only skips it. */
function testsOf(suite, names = [], hookFailed = false) {
  hookFailed ||= Boolean(suite.result?.errors?.length);
  return suite.tasks.flatMap((task) =>
    task.tasks
      ? testsOf(task, [...names, task.name], hookFailed)
      : { task, name: [...names, task.name].join(' > '), hookFailed },
  );
}

function results(file) {
  const tests = testsOf(file);
  const error = tests.length ? undefined : file.result?.errors?.[0];
  return {
    names: tests.map(({ name }) => name),
    outcomes: tests.map(({ task, hookFailed }) => {
      const state = task.result?.state;
      if (state === 'fail' || (hookFailed && task.mode !== 'todo')) return 'failed';
      return state === 'pass' ? 'passed' : 'skipped';
    }),
    error: error ? `${error.name}: ${error.message}` : null,
  };
}

/** Vite reads a file once, so it would miss what a mutant changes in one that the tests write. */
function loadsGenerated(worker) {
  const modules = worker.evaluatedModules?.idToModuleMap ?? worker.moduleCache;
  const since = Number(process.env.DEADLOAD_STARTED);
  return [...modules.keys()]
    .map((id) => id.replace(/^file:\/\/|\?.*/g, ''))
    .filter((path) => isAbsolute(path) && !path.startsWith('/@') && !path.includes('/node_modules/'))
    .some((path) => (statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? Infinity) > since);
}

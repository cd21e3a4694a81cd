// Vitest's runner, extended to take orders. A worker goes through a list of files and forgets every
// module before each, so it is kept warm by adding the next order's file to that list.
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isAbsolute } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const require = createRequire(import.meta.url);
const { receive, send } = require('./channel.cjs');
const { OF_VITEST, canForget, forgetPackages, watchPatches } = require('./packages.cjs');
const { Trial } = require('./trial.cjs');
const { Realm } = require('./realm.cjs');

const REPORTS = ['onQueued', 'onCollected', 'onTaskUpdate', 'onUserConsoleLog', 'snapshotSaved'];

export function warm(Runner, vi) {
  const worker = globalThis.__vitest_worker__;
  const kind = JSON.stringify([worker.ctx.projectName, worker.ctx.environment]);
  const queue = worker.evaluatedModules
    ? (filepath) => worker.ctx.files.push({ filepath })
    : looping(worker, vi);
  let order = receive();
  let realm, trial, indexes, unhandled, patched;
  muteReports(worker, () => (unhandled = true));

  return class extends Runner {
    onBeforeCollect(paths) {
      if (order.survey) patched ??= watchPatches();
      realm ??= new Realm();
      trial = new Trial(order);
      unhandled = false;
      globalThis.__deadloadSwitch = trial.switch;
      return super.onBeforeCollect?.(paths);
    }

    onBeforeRunFiles(files) {
      indexes = new Map(testsOf(files[0]).map(({ task }, index) => [task, index]));
      return super.onBeforeRunFiles?.(files);
    }

    onBeforeRunSuite(suite) {
      const unwanted = ({ task }) => !trial.wants(indexes.get(task));
      if (trial.partial && testsOf(suite).every(unwanted)) suite.mode = 'skip';
      return super.onBeforeRunSuite(suite);
    }

    onBeforeRunTask(test) {
      if (trial.wants(indexes.get(test))) trial.begin(indexes.get(test));
      else test.mode = 'skip';
      return super.onBeforeRunTask(test);
    }

    onAfterRunTask(test) {
      trial.end(indexes.get(test), test.result?.state === 'fail');
      return super.onAfterRunTask(test);
    }

    async onAfterRunFiles(files) {
      await super.onAfterRunFiles(files);
      await sleep(0); // A rejection that nothing handles shows only now.
      const required = realm.required();
      const forgettable = canForget(required);
      vi.useRealTimers();
      vi.restoreAllMocks();
      vi.unstubAllGlobals();
      vi.unstubAllEnvs();
      const clean = realm.restore();
      const shared = !forgettable || patched?.() || worker.environment.name !== 'node';
      const loaded = order.survey ? { ...modulesLoaded(worker, required), shared } : {};
      send(trial.reply({ ...results(files[0]), ...loaded, kind, unhandled }));
      if (!clean) return;
      order = receive();
      if (order.kind !== kind) return send({ again: true });
      if (order.packages) forgetPackages(realm.required());
      await queue(order.file, this);
    }
  };
}

/** Before Vitest 4 a worker goes through a copy of its list, so its loop is carried on here. */
function looping(worker, vi) {
  const files = [];
  return async (file, runner) => {
    if (files.push(file) > 1) return;
    const library = pathToFileURL(createRequire(worker.ctx.worker).resolve('@vitest/runner'));
    const { startTests } = await import(library);
    for (const filepath of files) {
      vi.resetConfig();
      vi.resetModules();
      globalThis.__vitest_mocker__.reset();
      for (const id of worker.moduleCache.keys()) {
        if (id.startsWith('mock:')) worker.moduleCache.delete(id);
      }
      worker.filepath = filepath;
      await startTests([filepath], runner);
    }
  };
}

function muteReports(worker, onUnhandledError) {
  const own = new Map(REPORTS.map((name) => [name, () => {}]));
  own.set('onUnhandledError', onUnhandledError);
  worker.rpc = new Proxy(worker.rpc, { get: (rpc, name) => own.get(name) ?? rpc[name] });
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

/** Node loads a package once in a process, and Vite reads a file once. */
function modulesLoaded(worker, required) {
  const modules = worker.evaluatedModules?.idToModuleMap ?? worker.moduleCache;
  const paths = [...modules.keys(), ...required]
    .map((id) => id.replace(/^file:\/\/|\?.*/g, ''))
    .filter((path) => isAbsolute(path) && !OF_VITEST.test(path));
  const own = paths.filter((path) => !path.includes('/node_modules/'));
  const since = Number(process.env.DEADLOAD_STARTED);
  return {
    packages: own.length < paths.length,
    generated: own.some((path) => !path.startsWith('/@') && changedAt(path) > since),
  };
}

function changedAt(path) {
  return statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? Infinity;
}

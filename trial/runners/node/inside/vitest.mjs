import { createRequire } from 'node:module';

const events = createRequire(import.meta.url)('./events.cjs');
const MARKS = process.env.DEADLOAD_SETUP;

/** `inherited` is the error of a hook around the task, for which Vitest only skips it. */
function report(task, file, names, inherited) {
  const error = task.result?.errors?.[0] ?? inherited;
  if (task.tasks) {
    if (error && !task.tasks.length) events.broken(file, error);
    for (const inner of task.tasks) report(inner, file, [...names, inner.name], error);
    return;
  }
  const state = task.result?.state;
  const failed = state === 'fail' || (inherited && task.mode !== 'todo');
  events.test({
    file,
    names,
    outcome: failed ? 'failed' : state === 'pass' ? 'passed' : 'skipped',
    milliseconds: task.result?.duration,
    line: task.location?.line,
    error: failed ? error : undefined,
  });
}

function testsOf(task) {
  return task.tasks ? task.tasks.flatMap(testsOf) : [task];
}

/** An error outside any test fails the run. It is charged to the test that last ran before it. */
function charge(error, files) {
  const message = `Unhandled error: ${events.describe(error)}`;
  const file = files.find((each) => each.filepath === error?.VITEST_TEST_PATH);
  const ran = (file ? testsOf(file) : []).filter((test) => /pass|fail/.test(test.result?.state));
  const test = ran.find((each) => each.name === error.VITEST_TEST_NAME) ?? ran.at(-1);
  if (!test) events.broken(file?.filepath, message);
  else if (test.result.state === 'pass') Object.assign(test.result, { state: 'fail', errors: [message] });
}

export default class {
  #finished = false;
  #vitest;

  onInit(vitest) {
    this.#vitest = vitest;
    // Setup files are read as each test file starts, so one can still be added.
    for (const { config } of MARKS ? (vitest.projects ?? []) : []) {
      if (!config.browser?.enabled) config.setupFiles = [MARKS, ...config.setupFiles];
    }
    if (events.pattern) vitest.setGlobalTestNamePattern(events.pattern);
  }

  // Vitest tells of single tests too late to show which one hangs, and before version 3 of nothing.
  onTestModuleQueued(module) {
    events.started(module.moduleId);
  }

  onTestModuleEnd(module) {
    events.ended(module.moduleId);
  }

  // It shows that the run is alive.
  onTaskUpdate() {
    events.ended();
  }

  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }

  // Vitest 2 calls only this, Vitest 4 only the above, and Vitest 3 both.
  onFinished(files = [], errors = []) {
    if (this.#finished) return;
    this.#finished = true;
    if (!this.#vitest.config.dangerouslyIgnoreUnhandledErrors) {
      for (const error of errors) charge(error, files);
    }
    for (const file of files) report(file, file.filepath, []);
    events.done();
  }
}

import { createRequire } from 'node:module';

const events = createRequire(import.meta.url)('./events.cjs');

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

export default class {
  #finished = false;

  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }

  // Vitest 2 calls only this, Vitest 4 only the above, and Vitest 3 both.
  onFinished(files = [], errors = []) {
    if (this.#finished) return;
    this.#finished = true;
    for (const file of files) report(file, file.filepath, []);
    // An error outside any test fails the run, and nothing else would say why.
    for (const error of errors) console.error(`Unhandled error: ${error?.message ?? error}`);
    events.done();
  }
}

const events = require('./events.cjs');
const mark = require('./marks.cjs');

const OUTCOMES = { passed: 'passed', failed: 'failed' };

function report(file, test) {
  events.test({
    file,
    names: [...test.ancestorTitles, test.title],
    outcome: OUTCOMES[test.status] ?? 'skipped',
    milliseconds: test.duration,
    line: test.location?.line,
    error: test.failureMessages[0]?.split(/\n\s+at /)[0],
  });
}

module.exports = class {
  #sofar = [];

  onTestFileStart({ path }) {
    events.started(path);
    mark('group', path);
  }

  onTestCaseStart({ path }, { ancestorTitles, title, mode }) {
    if (mode === 'skip' || mode === 'todo') return;
    events.started(path, [...ancestorTitles, title]);
    mark('open', path, [...ancestorTitles, title]);
  }

  // Jest's own --bail waits for the end of the file, and a later test may never end.
  onTestCaseResult({ path }, test) {
    events.ended(path, [...test.ancestorTitles, test.title]);
    mark('close', path, [...test.ancestorTitles, test.title]);
    this.#sofar.push(test);
    if (test.status !== 'failed' || !events.failsFast) return;
    for (const each of this.#sofar) report(path, each);
    events.stop();
  }

  onTestResult(_, { testFilePath: file, testResults, testExecError, failureMessage }) {
    this.#sofar = [];
    if (testExecError) events.broken(file, testExecError.message ? testExecError : failureMessage);
    for (const test of testResults) report(file, test);
    events.ended(file);
    mark('group');
  }

  onRunComplete() {
    events.done();
  }
};

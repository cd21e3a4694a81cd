const events = require('./events.cjs');

const OUTCOMES = { passed: 'passed', failed: 'failed' };

module.exports = class {
  onTestResult(_, { testFilePath: file, testResults, testExecError, failureMessage }) {
    if (testExecError) {
      events.broken(file, testExecError.message ? testExecError : failureMessage);
    }
    for (const test of testResults) {
      events.test({
        file,
        names: [...test.ancestorTitles, test.title],
        outcome: OUTCOMES[test.status] ?? 'skipped',
        milliseconds: test.duration,
        line: test.location?.line,
        error: test.failureMessages[0]?.split(/\n\s+at /)[0],
      });
    }
    if (testResults.some((test) => test.status === 'failed')) events.stopIfFailingFast();
  }

  onRunComplete() {
    events.done();
  }
};

const events = require('./events.cjs');

const OUTCOMES = { expected: 'passed', skipped: 'skipped' };

/** The file that was run, and the names. Suites nest as root, project, file, groups. */
function placeOf(test) {
  let file = test.parent;
  while (file.parent.parent.parent) file = file.parent;
  const [, project, , ...titles] = test.titlePath();
  return [file.location.file, [project && `[${project}]`, ...titles].filter(Boolean)];
}

module.exports = class {
  #suite;

  onBegin(_, suite) {
    this.#suite = suite;
  }

  onTestBegin(test) {
    events.started(...placeOf(test));
  }

  onTestEnd(test) {
    events.ended(...placeOf(test));
  }

  onStdErr(chunk) {
    process.stderr.write(chunk); // The web server's build errors come this way.
  }

  onError(error) {
    if (/^(Error: No tests found|.*Testing stopped early)/.test(error.message)) return;
    events.broken(error.location?.file, error.message ?? error.value);
  }

  onEnd() {
    for (const test of this.#suite?.allTests() ?? []) {
      const [file, names] = placeOf(test);
      const result = test.results[0];
      events.test({
        file,
        names,
        outcome: OUTCOMES[test.outcome()] ?? 'failed',
        milliseconds: result?.duration,
        line: test.location.file === file ? test.location.line : undefined,
        error: result?.error?.message ?? result?.error?.value,
      });
    }
    events.done();
  }

  printsToStdio() {
    return true;
  }
};

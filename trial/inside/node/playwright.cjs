const events = require('./events.cjs');

const OUTCOMES = { expected: 'passed', skipped: 'skipped' };

module.exports = class {
  #suite;

  onBegin(_, suite) {
    this.#suite = suite;
  }

  onStdErr(chunk) {
    process.stderr.write(chunk); // The web server's build errors come this way.
  }

  onError(error) {
    if (/^(Error: No tests found|.*Testing stopped early)/.test(error.message)) return;
    events.broken(error.location?.file, error.message ?? error.value);
  }

  onEnd() {
    for (const project of this.#suite?.suites ?? []) {
      for (const file of project.suites) {
        for (const test of file.allTests()) {
          const names = test.titlePath().slice(3).filter(Boolean);
          const result = test.results[0];
          events.test({
            file: file.location.file,
            names: project.title ? [`[${project.title}]`, ...names] : names,
            outcome: OUTCOMES[test.outcome()] ?? 'failed',
            milliseconds: result?.duration,
            line: test.location.file === file.location.file ? test.location.line : undefined,
            error: result?.error?.message ?? result?.error?.value,
          });
        }
      }
    }
    events.done();
  }

  printsToStdio() {
    return true;
  }
};

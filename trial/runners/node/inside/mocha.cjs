const events = require('./events.cjs');
const mark = require('./marks.cjs');

const placeOf = (test) => [test.file, test.titlePath()];
const testsOf = (suite) => [...suite.tests, ...suite.suites.flatMap(testsOf)];

function keepChosen(suite) {
  suite.tests = suite.tests.filter((test) => events.pattern.test(test.fullTitle()));
  suite.suites.forEach(keepChosen);
}

module.exports = class {
  // A retry runs a copy of its test, and a test that has passed can still fail in a hook.
  #results = new Map();

  constructor(runner) {
    if (events.pattern) keepChosen(runner.suite);
    runner.on('test', (test) => events.started(...placeOf(test)));
    runner.on('test end', (test) => events.ended(...placeOf(test)));
    // A test's `afterEach` hooks run after its 'test end', and the hooks of a group outside any test.
    runner.on('test', (test) => this.#countFor(...placeOf(test)));
    runner.on('suite', (suite) => this.#countFor(suite.file));
    runner.on('hook', (hook) => /^"after all"/.test(hook.title) && this.#countFor(hook.parent.file));
    runner.on('pass', (test) => this.#note(test, 'passed'));
    runner.on('pending', (test) => this.#note(test, 'skipped'));
    runner.on('retry', (test, error) => this.#note(test, 'failed', error));
    runner.on('fail', (culprit, error) => this.#fail(culprit, error));
    runner.on('end', () => this.#report());
  }

  /** Code outside a test counts for the whole suite too, since all files share their modules. */
  #countFor(file, names) {
    mark('group');
    mark('open', file, names);
    if (!names) mark('open');
  }

  #note(test, outcome, error) {
    const first = test.retriedTest?.() ?? test;
    if (this.#results.get(first)?.outcome === 'failed') return;
    this.#results.set(first, { outcome, error, milliseconds: test.duration });
  }

  /** After a hook has failed, Mocha runs no more tests of its group. */
  #fail(culprit, error) {
    if (culprit.type === 'test') return this.#note(culprit, 'failed', error);
    const tests = culprit.type === 'hook' ? testsOf(culprit.parent).filter((test) => !test.isPending()) : [];
    const waiting = tests.filter((test) => !this.#results.has(test));
    const blamed = waiting.length ? waiting : tests.slice(-1);
    if (!blamed.length) events.broken(culprit.file, error);
    for (const test of blamed) this.#note(test, 'failed', error);
  }

  #report() {
    for (const [test, result] of this.#results) {
      events.test({ file: test.file, names: test.titlePath(), ...result });
    }
    events.done();
  }
};

// Preloaded for each test file of a recorded run. A test's own child processes inherit the option.
if (process.env.NODE_TEST_CONTEXT && process.env.DEADLOAD_GROUP === undefined) {
  const { beforeEach, afterEach } = require('node:test');
  const mark = require('./marks.cjs');
  const file = process.argv[1];
  mark('group', file);
  beforeEach((test) => test.fullName && mark('open', file, [test.fullName]));
  afterEach((test) => test.fullName && mark('close', file, [test.fullName]));
}

// What each reporter writes: one JSON event a line. It needs nothing but Node itself.
// Tests that run in the reporter's process may replace any of these.
const { appendFileSync } = require('node:fs');

const { stringify } = JSON;
const { DEADLOAD_EVENTS, DEADLOAD_FAIL_FAST, DEADLOAD_PATTERN } = process.env;
const MESSAGE_LENGTH = 2000;

function emit(event) {
  appendFileSync(DEADLOAD_EVENTS, `${stringify(event)}\n`);
}

/** An error's type and text. Anything can be thrown. */
function describe(error) {
  const { name, message } = error ?? {};
  const text = message === undefined ? String(error ?? '') : `${name ?? 'Error'}: ${message}`;
  return text.slice(0, MESSAGE_LENGTH);
}

module.exports = {
  describe,
  test({ file, names, outcome, milliseconds, line, error }) {
    const seconds = (milliseconds || 0) / 1000;
    emit({ kind: 'test', file, names: names.map(String), outcome, seconds, line, message: describe(error) });
  },
  /** A test, or with no names a file, is under way. That tells what hangs. */
  started: (file, names) => emit({ kind: 'started', file, names }),
  ended: (file, names) => emit({ kind: 'ended', file, names }),
  /** A file that did not load, or with no file, the run as a whole. */
  broken: (file, error) => emit({ kind: 'broken', file, message: describe(error) }),
  done: () => emit({ kind: 'done' }),
  failsFast: Boolean(DEADLOAD_FAIL_FAST),
  /** For the full names of the tests to run, where no option of the runner takes it. */
  pattern: DEADLOAD_PATTERN ? new RegExp(DEADLOAD_PATTERN) : undefined,
  /** For a runner that cannot stop at the first failure by itself. */
  stop() {
    emit({ kind: 'done' });
    process.exit(1);
  },
};

// What each reporter writes: one JSON event a line. It needs nothing but Node itself.
const fs = require('node:fs');

const MESSAGE_LENGTH = 2000;

function emit(event) {
  fs.appendFileSync(process.env.DEADLOAD_EVENTS, `${JSON.stringify(event)}\n`);
}

/** An error's type and text. Anything can be thrown. */
function describe(error) {
  const { name, message } = error ?? {};
  const text = message === undefined ? String(error ?? '') : `${name ?? 'Error'}: ${message}`;
  return text.slice(0, MESSAGE_LENGTH);
}

module.exports = {
  test({ file, names, outcome, milliseconds, line, error }) {
    const seconds = (milliseconds || 0) / 1000;
    emit({ kind: 'test', file, names, outcome, seconds, line, message: describe(error) });
  },
  /** A file that did not load, or with no file, the run as a whole. */
  broken: (file, error) => emit({ kind: 'broken', file, message: describe(error) }),
  done: () => emit({ kind: 'done' }),
  failsFast: Boolean(process.env.DEADLOAD_FAIL_FAST),
  /** For a runner that cannot stop at the first failure by itself. */
  stop() {
    emit({ kind: 'done' });
    process.exit(1);
  },
};

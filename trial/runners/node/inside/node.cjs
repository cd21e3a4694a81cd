// Files run one at a time, so a test belongs to the file that began last, wherever it is defined.
const path = require('node:path');
const events = require('./events.cjs');

const LEFT_OUT = 'left out by deadload';
const isFile = (data) => data.nesting === 0 && path.resolve(data.name) === data.file;

/** Node prints the failing line, then the error, then its stack. */
function uncaught(stderr) {
  return /^\w*Error\b.*/m.exec(stderr)?.[0] ?? stderr.trim().slice(-500);
}

module.exports = async function* (source) {
  const names = [];
  let file;
  let stderr = '';
  let explained = false; // Whether a test of this file has failed.
  for await (const { type, data } of source) {
    if (type === 'test:dequeue' && isFile(data)) {
      if (file) events.ended(file);
      [file, stderr, explained] = [data.file, '', false];
      events.started(file);
    }
    if (type === 'test:stderr') stderr += data.message;
    if (type === 'test:start') names.splice(data.nesting, Infinity, data.name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const { error, duration_ms: milliseconds, type: kind } = data.details;
    const skipped = data.skip !== undefined || data.todo !== undefined;
    const failed = type === 'test:fail' && !skipped;
    if (isFile(data)) {
      if (failed && !explained) events.broken(data.file, uncaught(stderr) || error);
    } else if (kind === 'suite') {
      if (failed && !explained) events.broken(file, error.cause ?? error);
    } else {
      events.test({
        file: file ?? data.file,
        names: names.slice(0, data.nesting + 1),
        outcome: failed ? 'failed' : skipped ? 'skipped' : 'passed',
        milliseconds,
        line: data.file === file ? data.line : undefined,
        error: failed ? (error.cause ?? error) : undefined,
      });
      explained ||= failed;
      if (failed && events.failsFast && !(error.cause ?? error).message?.includes(LEFT_OUT)) events.stop();
    }
  }
  events.done();
};

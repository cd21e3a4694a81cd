// What JavaScript's probes call, and what a runner's hook tells which test is under way.
// Tests may replace any of these.
const { openSync, writeSync } = require('node:fs');
const { relative } = require('node:path');
const { fileURLToPath } = require('node:url');

const ROOT = "@ROOT@";
const CALLERS_PER_TEST = 4;
const FRAMES = 16;
const log = openSync(`${__dirname}/log`, 'a');
const { env } = process;

let calls = [];
let written = new Set();
/** Where no hook runs, as in a child process, code counts for the file that started it. */
let startedBy = env.DEADLOAD_GROUP ?? '';
/** The number of each function that has run, by its place in the code as it was compiled. */
const numbers = new Map();

function write(...fields) {
  const line = `${fields.join('\t')}\n`;
  if (!written.has(line)) writeSync(log, line);
  written.add(line);
}

/** The frames from the probed function outwards. They are read raw, with no source map. */
function frames() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  Error.stackTraceLimit = FRAMES;
  Error.prepareStackTrace = (_, sites) => sites;
  Error.captureStackTrace(holder, hit);
  const { stack } = holder;
  Error.prepareStackTrace = prepareStackTrace;
  Error.stackTraceLimit = stackTraceLimit;
  return Array.isArray(stack) ? stack.slice(1) : [];
}

function placeOf(frame) {
  const start = frame.getEnclosingLineNumber?.() && [frame.getEnclosingLineNumber(), frame.getEnclosingColumnNumber()];
  return `${frame.getFileName()}:${start || frame.getFunctionName()}`;
}

function callerAt(frame) {
  const known = numbers.get(placeOf(frame));
  if (known !== undefined) return `#${known}`;
  const name = frame.getFileName() ?? '';
  const file = name.startsWith('file://') ? fileURLToPath(name) : name;
  return file.startsWith(`${ROOT}/`) && !file.includes('/node_modules/') ? `${file}:0` : '';
}

function hit(number) {
  const count = calls[number] ?? 0;
  if (count >= CALLERS_PER_TEST) return;
  calls[number] = count + 1;
  const [own, ...outer] = frames();
  if (own) numbers.set(placeOf(own), number);
  let caller = '';
  for (const frame of outer) caller ||= callerAt(frame);
  if (startedBy === undefined) return write('call', number, '*', caller);
  write('child', number, '*', caller);
  write('child', number, startedBy, caller);
}

function mark(kind, file, names = []) {
  const name = file ? `${relative(ROOT, file)}::${names.join(' > ')}`.replace(/\s+/g, ' ').trim() : '';
  [calls, written, startedBy] = [[], new Set(), undefined];
  write(kind, name);
  if (kind === 'group') env.DEADLOAD_GROUP = name;
}

// Jest gives each test file its own modules and globals, but Node's own modules are shared.
const os = require('node:os');
const key = Symbol.for('deadload');
if (!os[key]) Object.defineProperty(os, key, { value: Object.assign(hit, { mark }) });
module.exports = { hit: os[key], mark: os[key].mark };

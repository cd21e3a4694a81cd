// Forks of this process. A fork has none of the other threads, so V8 must not rely on them.
const { createHook } = require('node:async_hooks');
const { access, readdirSync } = require('node:fs');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');
const { isMainThread } = require('node:worker_threads');
const { Channel } = require('./channel.cjs');

// A full garbage collection still posts a task, and then does the work itself. With two lost threads
// in the pool, glibc could block on posting it.
const ONE_THREAD = ['--single-threaded', '--v8-pool-size=1'];
const { kill, getActiveResourcesInfo } = process;
const addon = isMainThread && process.execArgv.includes(ONE_THREAD[0]) ? loadAddon() : undefined;
// Tests hand these options on to their own processes and threads.
process.execArgv = process.execArgv.filter((option) => !ONE_THREAD.includes(option));

function loadAddon() {
  const module = { exports: {} };
  try {
    process.dlopen(module, process.env.DEADLOAD_FORK);
  } catch {
    return undefined; // It was not built, or for another C library than Node's.
  }
  return module.exports;
}

class Fork {
  #pid;
  #socket;

  constructor({ isChild, pid, socket }) {
    this.#pid = pid;
    this.#socket = socket;
    this.isChild = Boolean(isChild);
    this.channel = new Channel(socket);
  }

  /** In the child, it starts the watchdog of fork.c, and gives a function that stops it. */
  watch(test, milliseconds, { growing, seconds, most }) {
    addon.watch(milliseconds, this.#socket, test, growing / 1024, seconds * 1000, most / 1024);
    return () => addon.watch();
  }

  /** Ends the child and the processes that it started. */
  end() {
    kill(-this.#pid, 'SIGKILL');
    addon.waitFor(this.#pid);
    this.channel.close();
  }
}

/** Returns in both processes. Call it only after `idle`. */
function fork() {
  const forked = addon.fork();
  if (forked.isChild) {
    Object.defineProperties(process, { ppid: { value: process.pid }, pid: { value: forked.pid } });
    process.off('exit', die).on('exit', die);
  }
  return new Fork(forked);
}

/** Each fork would otherwise repeat a collection that is due, and copy the pages that it touches. */
function collectGarbage() {
  const isExposed = runInNewContext('globalThis.gc');
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  if (!isExposed) setFlagsFromString('--no-expose-gc');
}

/** On its usual way out, Node would wait for threads that a fork does not have. */
function die() {
  kill(process.pid, 'SIGKILL');
}

/** Waits until no other thread works for this one, and the event loop is not polling. */
async function idle() {
  do await nextTurn();
  while (getActiveResourcesInfo().some((kind) => kind.includes('Req')));
}

/** What keeps the process alive, less the requests that end by themselves. */
function handles() {
  return getActiveResourcesInfo().filter((kind) => !/Req|Immediate/.test(kind));
}

/**
 * Gives a function that tells whether something has been opened since that forks would share or
 * lack, such as a socket or a thread.
 */
function watchOpening() {
  access('/', () => {}); // It starts Node's own pool of threads, which a fork can start again.
  const notTimers = () => handles().filter((kind) => kind !== 'Timeout');
  const count = () => [readdirSync('/proc/self/fd'), readdirSync('/proc/self/task'), notTimers()];
  const before = count();
  return () => count().some((open, index) => open.length > before[index].length);
}

/** Watches the timers that are started, until `stop`. With `restart` none has lost time by waiting. */
function watchTimers() {
  const timers = [];
  const hook = createHook({ init: (_id, type, _cause, timer) => type === 'Timeout' && timers.push(timer) });
  hook.enable();
  return {
    stop: () => hook.disable(),
    restart: () => timers.filter((timer) => !timer._destroyed).forEach((timer) => timer.refresh()),
  };
}

module.exports = { ONE_THREAD, canFork: Boolean(addon), collectGarbage, fork, handles, idle, watchOpening, watchTimers };

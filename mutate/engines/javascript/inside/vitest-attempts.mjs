// Confirms a failure without another fork, through Vitest's retries: the test runs again with the
// mutant, and then without it.
import { setTimeout as sleep } from 'node:timers/promises';

const { uptime } = process;
const FIRST = 0;
const CONTROL = 2;
const EXTRA_MILLISECONDS = 200;
const SLOWDOWN = 3;
const LONGEST_PATIENCE = 10_000;
const LEAST_SLOWDOWN = 10;
// Nobody reads a failure, whose stack and difference take longer than most tests.
const FAILURE = { name: 'Error', message: 'failed' };

/** The attempts at one test. */
export class Attempts {
  #trial;
  #watch;
  #number = FIRST;
  #stopWatching;
  #started;
  #milliseconds;

  /** `watch` starts the watchdog, and may give a function that stops it. */
  constructor(test, trial, watch) {
    test.retry = CONTROL;
    this.#trial = trial;
    this.#watch = watch;
  }

  get hasFailed() {
    return this.#number > FIRST;
  }

  begin(number) {
    this.#number = number;
    this.#stopWatching?.();
    if (this.hasFailed) this.#milliseconds ??= 1000 * (uptime() - this.#started);
    else this.#started = uptime();
    if (number === CONTROL) this.#trial.switchOff();
  }

  async run(body) {
    try {
      return await (this.hasFailed ? Promise.race([body(), this.#giveUp()]) : this.#first(body));
    } catch (error) {
      throw error?.code === 'VITEST_PENDING' ? error : { ...FAILURE };
    }
  }

  async #first(body) {
    this.#stopWatching = this.#watch();
    try {
      return await body();
    } finally {
      this.#stopWatching?.();
    }
  }

  /** A test that cannot run twice may wait for ever. It then ends in the way that confirms nothing. */
  async #giveUp() {
    const isControl = this.#number === CONTROL;
    await sleep(EXTRA_MILLISECONDS + SLOWDOWN * this.#milliseconds);
    if (isControl) throw FAILURE;
  }
}

/** Whether the test runs once and alone, and passes by not throwing. */
export function runsOnce(test) {
  const isConcurrent = (task) => Boolean(task && (task.concurrent || isConcurrent(task.suite)));
  return !test.retry && !test.repeats && !test.fails && !isConcurrent(test);
}

/** The longest time limit of these tests in seconds, or 0 unless each is far within a short one. */
export function patienceFor(tests) {
  const isQuick = ({ timeout, result }) =>
    timeout <= LONGEST_PATIENCE && timeout > LEAST_SLOWDOWN * (result?.duration ?? 0);
  return tests.every(isQuick) ? tests.reduce((most, { timeout }) => Math.max(most, timeout), 0) / 1000 : 0;
}

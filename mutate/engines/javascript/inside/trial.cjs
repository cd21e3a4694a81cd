// One run of one test file, with one mutant switched on or with none. See FileRequest and FileReply
// in session.py. A test is known by its index in the file.
const OUTSIDE_TESTS = -1;
const { resourceUsage, uptime } = process;

class Trial {
  #running = OUTSIDE_TESTS;
  #started;
  #stopped = false;
  #hit = false;
  #threadEnded = false;
  #isOff = false;
  #confirmed = null;
  #reach = new Map();

  /** A fork that has the file loaded replaces `order` by its own. */
  constructor(order) {
    this.order = order;
    process.on('worker', (thread) => thread.once('exit', () => (this.#threadEnded = true)));
    this.switch = (site) => {
      if (this.order.survey) this.#record(site);
      if (site !== this.order.site || this.#isOff) return 0;
      this.#hit = true;
      return this.order.choice;
    };
  }

  #record(site) {
    if (!this.#reach.has(site)) this.#reach.set(site, new Set());
    this.#reach.get(site).add(this.#running);
  }

  reached(site) {
    return this.#reach.has(site);
  }

  /** Whether some tests that the suite would run are left out. */
  get partial() {
    return this.#stopped || this.order.only !== null;
  }

  wants(index) {
    return !this.#stopped && (this.order.only?.includes(index) ?? true);
  }

  begin(index) {
    this.#running = index;
    this.#started ??= uptime();
  }

  /** Whether a failure of this test would end the run, and count against a mutant. */
  stopsAt(index) {
    return this.order.fail_fast && !this.order.flaky.includes(index);
  }

  /** For a control run of a test that has failed twice. */
  switchOff() {
    this.#isOff = true;
  }

  /** `passedAtLast`: a test that failed was tried again, and its last attempt passed. */
  end(index, failed, passedAtLast = false) {
    this.#running = OUTSIDE_TESTS;
    if (this.#isOff && passedAtLast) this.#confirmed = index;
    if (failed && this.stopsAt(index)) this.#stopped = true;
  }

  reply(found) {
    const reach = this.order.survey ? [...this.#reach] : [];
    return {
      ...found,
      hit: this.#hit,
      confirmed: this.#confirmed,
      seconds: this.#started ? uptime() - this.#started : 0,
      cpu: resourceUsage().userCPUTime / 1e6,
      thread_ended: this.#threadEnded,
      peak: resourceUsage().maxRSS * 1024,
      reach: reach.map(([site, tests]) => ({ site, tests: [...tests] })),
    };
  }
}

module.exports = { Trial };

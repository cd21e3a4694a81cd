// One run of one test file, with one mutant switched on or with none. See FileRequest and FileReply
// in session.py. A test is known by its index in the file.
const OUTSIDE_TESTS = -1;
const { resourceUsage } = process;

class Trial {
  #running = OUTSIDE_TESTS;
  #stopped = false;
  #hit = false;
  #threadEnded = false;
  #reach = new Map();

  /** A fork that has the file loaded replaces `order` by its own. */
  constructor(order) {
    this.order = order;
    process.on('worker', (thread) => thread.once('exit', () => (this.#threadEnded = true)));
    this.switch = (site) => {
      if (this.order.survey) this.#record(site);
      if (site !== this.order.site) return 0;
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
  }

  end(index, failed) {
    this.#running = OUTSIDE_TESTS;
    if (failed && this.order.fail_fast && !this.order.flaky.includes(index)) this.#stopped = true;
  }

  reply(found) {
    const reach = this.order.survey ? [...this.#reach] : [];
    return {
      ...found,
      hit: this.#hit,
      thread_ended: this.#threadEnded,
      peak: resourceUsage().maxRSS * 1024,
      reach: reach.map(([site, tests]) => ({ site, tests: [...tests] })),
    };
  }
}

module.exports = { Trial };

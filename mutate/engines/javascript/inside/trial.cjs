// One run of one test file, with one mutant switched on or with none. See Order and Reply in
// session.py. A test is known by its index in the file.
const OUTSIDE_TESTS = -1;
const { resourceUsage } = process;

let current;

class Trial {
  #order;
  #begun = 0;
  #running = OUTSIDE_TESTS;
  #stopped = false;
  #firstHit = null;
  #stale = false;
  #reach = new Map();

  constructor(order) {
    current = this;
    this.#order = order;
    const { site: chosen, choice, survey } = order;
    /** A module keeps the switch that it was loaded with, so code of an earlier trial shows. */
    this.switch = (site) => {
      if (current !== this) {
        current.#stale = true;
        return 0;
      }
      if (survey) this.#record(site);
      if (site !== chosen) return 0;
      this.#firstHit ??= this.#begun;
      return choice;
    };
  }

  #record(site) {
    if (!this.#reach.has(site)) this.#reach.set(site, { first: this.#begun, tests: new Set() });
    this.#reach.get(site).tests.add(this.#running);
  }

  /** Whether some tests that the suite would run are left out. */
  get partial() {
    return this.#stopped || this.#order.only !== null;
  }

  wants(index) {
    return !this.#stopped && (this.#order.only?.includes(index) ?? true);
  }

  begin(index) {
    this.#running = index;
    this.#begun += 1;
  }

  end(index, failed) {
    this.#running = OUTSIDE_TESTS;
    if (failed && this.#order.fail_fast && !this.#order.flaky.includes(index)) this.#stopped = true;
  }

  reply(found) {
    return {
      ...found,
      first_hit: this.#firstHit,
      stale: this.#stale,
      peak: resourceUsage().maxRSS * 1024,
      reach: [...this.#reach].map(([site, { first, tests }]) => ({ site, first, tests: [...tests] })),
    };
  }
}

module.exports = { Trial };

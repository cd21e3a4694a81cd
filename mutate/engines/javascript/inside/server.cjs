// A fork server: each run of a test file gets a process in which no test has run.
//
// The runner's worker never loads the project. It forks once for each test file, and that fork
// loads the file with every switch off, and then forks for each run. Where loading reaches the
// mutant, or opens something that forks would share, the run is a fork of the worker itself.
const { Channel } = require('./channel.cjs');
const { canFork, collectGarbage, fork, idle, watchOpening, watchTimers } = require('./forking.cjs');
const { Trial } = require('./trial.cjs');

const { rss } = process.memoryUsage;

class Server {
  #channel = Channel.toDeadload();
  #kind;
  /** By test file, with the one that was used last at the end. */
  #loaders = new Map();
  #beforeLoading;
  #trial;
  /** In a fork, its link to its parent. */
  #self;
  #hasCollected = false;

  /** `kind` stands for the settings that a worker was started with, such as its environment. */
  constructor(kind) {
    this.#kind = kind;
  }

  send(message) {
    this.#channel.send(message);
  }

  /**
   * Returns a trial in the process that is to load its file. Returns null in the worker once an
   * order needs another worker. With `isForAnyFile` it takes orders whose kind is not known yet.
   */
  async beforeLoading(isForAnyFile) {
    await idle();
    if (canFork) this.#collectOnce();
    for (let isFirst = true; ; isFirst = false) {
      const order = this.#channel.receive();
      const isOwn = isFirst || isForAnyFile || order.kind === this.#kind;
      if (!isOwn || order.start === 'new' || !canFork) {
        for (const loader of this.#loaders.values()) loader.fork.end();
        if (isOwn) return (this.#trial = new Trial(order));
        this.send({ again: true });
        return null;
      }
      let reply = order.start === 'loaded' ? this.#askLoader(order) : { refused: true };
      if (reply?.refused) reply = this.#askFork({ ...order, start: 'fork' });
      if (!reply) return this.#trial;
      const held = [...this.#loaders.values()].reduce((sum, each) => sum + each.size, rss());
      this.send({ ...reply, held });
    }
  }

  /** Returns in the process that is to run the tests. */
  async afterLoading() {
    const trial = this.#trial;
    if (!this.#beforeLoading) return;
    await idle();
    const { hasOpened, timers } = this.#beforeLoading;
    const sharesNothing = !hasOpened();
    timers.stop();
    for (let order = this.#beforeLoading.order; ; order = this.#channel.receive()) {
      const reply = sharesNothing && !trial.reached(order.site) ? this.#askFork(order) : { refused: true };
      if (!reply) return timers.restart();
      this.send({ ...reply, size: sharesNothing ? rss() : undefined });
    }
  }

  /** Ends this fork if the test overruns. Gives a function to call when the test has ended. */
  watch(test, milliseconds) {
    const limits = this.#trial.order.watchdog;
    return limits ? this.#self?.watch(test, milliseconds, limits) : undefined;
  }

  /** A fork does not return from this. */
  finish(found) {
    this.send({ ...this.#trial.reply(found), kind: this.#kind, start: this.#self ? this.#trial.order.start : 'new' });
    if (this.#self) this.#channel.receive();
  }

  /** Gives the reply, or in the fork nothing. */
  #askFork(order) {
    if (order.choice) this.#collectOnce();
    const child = fork();
    if (child.isChild) {
      this.#serveParent(child);
      if (this.#trial) this.#trial.order = order;
      else this.#trial = new Trial(order);
      return undefined;
    }
    const reply = child.channel.receive() ?? { ended: true };
    child.end();
    return reply;
  }

  /** Gives the reply, or in a new loader nothing. */
  #askLoader(order) {
    const known = this.#loaders.get(order.file)?.fork;
    const loader = known ?? fork();
    if (loader.isChild) {
      this.#serveParent(loader);
      this.#beforeLoading = { order, hasOpened: watchOpening(), timers: watchTimers() };
      this.#trial = new Trial({ ...order, site: -1, survey: true });
      return undefined;
    }
    if (known) loader.channel.send(order);
    const { size, ...reply } = loader.channel.receive() ?? { ended: true };
    this.#loaders.delete(order.file);
    this.#loaders.set(order.file, { fork: loader, size });
    this.#endLoadersOver(order.memory);
    return reply;
  }

  /** One without a size has ended, or can serve no order. */
  #endLoadersOver(bytes) {
    const shared = rss();
    let own = 0;
    for (const [file, { fork, size }] of [...this.#loaders].reverse()) {
      if (size && own < bytes) {
        own += size - shared;
      } else {
        fork.end();
        this.#loaders.delete(file);
      }
    }
  }

  #collectOnce() {
    if (!this.#hasCollected) collectGarbage();
    this.#hasCollected = true;
  }

  #serveParent(child) {
    this.#channel.close();
    this.#channel = child.channel;
    this.#self = child;
    this.#hasCollected = false;
  }
}

module.exports = { Server };

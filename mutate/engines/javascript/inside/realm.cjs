// What a test file can leave behind in a worker apart from its modules, and putting that back.
const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
const { getOwnPropertyDescriptors, is } = Object;
const { clearTimeout } = globalThis;

class Realm {
  #clearTimers = watchTimers();
  #folder = process.cwd();
  #modules = new Set(Object.keys(require.cache));
  #listeners = new Map(process.eventNames().map((name) => [name, process.rawListeners(name)]));
  #handles = handlesButTimers();
  #properties;

  constructor() {
    const builtIn = Object.entries(getOwnPropertyDescriptors(globalThis))
      .filter(([name]) => !name.startsWith('__'))
      .flatMap(([, { value }]) => [value, value?.prototype]);
    const objects = [globalThis, process, process.env, ...builtIn].filter((o) => Object(o) === o);
    this.#properties = new Map(objects.map((o) => [o, propertiesOf(o)]));
  }

  /** The CommonJS modules that were loaded since. */
  required() {
    return Object.keys(require.cache).filter((path) => !this.#modules.has(path));
  }

  /** Returns whether the worker is as good as new. */
  restore() {
    for (const name of process.eventNames()) {
      const added = process.rawListeners(name).filter((f) => !this.#listeners.get(name)?.includes(f));
      for (const listener of added) process.off(name, listener);
    }
    let whole = true;
    for (const [object, properties] of this.#properties) whole = reset(object, properties) && whole;
    this.#clearTimers();
    for (const path of this.required()) {
      if (!path.includes('/node_modules/')) delete require.cache[path];
    }
    return whole && process.cwd() === this.#folder && handlesButTimers() <= this.#handles;
  }
}

function propertiesOf(object) {
  return new Map(ownKeys(object).map((key) => [key, getOwnPropertyDescriptor(object, key)]));
}

/** Returns false if a property cannot be put back. */
function reset(object, properties) {
  let whole = true;
  for (const key of ownKeys(object)) {
    // Node and Vitest keep state of their own under symbols that cannot be removed.
    if (!properties.has(key) && !deleteProperty(object, key)) whole &&= typeof key === 'symbol';
  }
  for (const [key, before] of properties) {
    const now = getOwnPropertyDescriptor(object, key);
    if (!now || !is(now.value, before.value) || now.get !== before.get) {
      whole = defineProperty(object, key, before) && whole;
    }
  }
  return whole;
}

/** Gives a function that clears every timer that has been started since. */
function watchTimers() {
  const timers = [];
  const apply = (start, self, given) => {
    const timer = Reflect.apply(start, self, given);
    timers.push(timer);
    return timer;
  };
  for (const name of ['setTimeout', 'setInterval']) {
    globalThis[name] = new Proxy(globalThis[name], { apply });
  }
  return () => timers.splice(0).forEach((timer) => clearTimeout(timer));
}

/** What keeps the process alive, less the requests that end by themselves. */
function handles() {
  return process.getActiveResourcesInfo().filter((kind) => !/Req|Immediate/.test(kind));
}

function handlesButTimers() {
  return handles().filter((kind) => kind !== 'Timeout').length;
}

module.exports = { Realm, handles, watchTimers };

// Vitest leaves packages to Node, which loads each once. This has Node load them anew.
const Module = require('node:module');
const { pathToFileURL } = require('node:url');
const { isModuleNamespaceObject } = require('node:util/types');

const OF_VITEST = /\/node_modules\/(vitest|vite|vite-node|chai|@vitest\/[^/]+|\.deadload)\//;
// Those that packages patch, to mock, trace or compile.
const PATCHED = 'child_process crypto dns events fs fs/promises http https module net os path stream timers tls url util';

const { register, _load: load, _resolveFilename: resolveFilename } = Module;
const requests = [];
let generation, forgetting;

Module._resolveFilename = function (request, parent, ...rest) {
  if (forgetting) throw forgetting;
  const path = resolveFilename.call(this, request, parent, ...rest);
  if (parent) requests.push({ request, parent, path });
  return path;
};

/** `required` are the paths of the CommonJS modules that tests have loaded. */
function forgetPackages(required) {
  if (!generation) {
    generation = new Int32Array(new SharedArrayBuffer(4));
    const hooks = pathToFileURL(require.resolve('./package-hooks.mjs'));
    register(hooks, { data: { generation, ofVitest: OF_VITEST } });
  }
  Atomics.add(generation, 0, 1);
  for (const path of required) delete require.cache[path];
  forgetRequests();
}

/**
 * Node remembers where each request led, and by that shortcut takes a module that an `import` has
 * only parsed for one in a cycle, with no exports. It drops a shortcut that leads to nothing.
 */
function forgetRequests() {
  forgetting = new Error();
  for (const { request, parent, path } of requests.splice(0)) {
    try {
      if (!require.cache[path]) load(request, parent);
    } catch {
      // The shortcut is gone, and nothing was loaded.
    }
  }
  forgetting = undefined;
}

/** Node cannot forget a native addon, or an ES module that `require` has loaded. */
function canForget(required) {
  const lasts = (path) => path.endsWith('.node') || isModuleNamespaceObject(require.cache[path]?.exports);
  return Boolean(register) && !required.some(lasts);
}

/** Gives a function that tells whether a function of Node's own modules has been replaced since. */
function watchPatches() {
  const modules = [...PATCHED.split(' ').map((name) => require(`node:${name}`)), require.extensions];
  const prototypes = modules.flatMap(functionsOf).map(([, , value]) => value.prototype);
  const before = [...modules, ...prototypes.filter(Boolean)].flatMap(functionsOf);
  return () => before.some(([owner, name, value]) => owner[name] !== value);
}

function functionsOf(owner) {
  return Object.entries(Object.getOwnPropertyDescriptors(owner))
    .filter(([, { value }]) => typeof value === 'function')
    .map(([name, { value }]) => [owner, name, value]);
}

module.exports = { OF_VITEST, canForget, forgetPackages, watchPatches };

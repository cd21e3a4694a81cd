// Node keeps an ES module for good, by its URL. So each generation of packages gets URLs of its own.
// This runs in the thread that Node starts for a loader's hooks.
let generation, ofVitest;
const kept = new Set();

export function initialize(given) {
  ({ generation, ofVitest } = given);
}

export async function resolve(specifier, context, next) {
  const found = await next(specifier, context);
  if (!found.url.startsWith('file:') || ofVitest.test(found.url)) return found;
  // Vitest imports for the tests by path, and for itself by name.
  const byName = !/^(file:|\/)/.test(specifier);
  if (kept.has(context.parentURL) || (byName && ofVitest.test(context.parentURL))) {
    kept.add(found.url);
    return found;
  }
  const url = new URL(found.url);
  url.searchParams.set('deadload', Atomics.load(generation, 0));
  return { ...found, url: url.href };
}

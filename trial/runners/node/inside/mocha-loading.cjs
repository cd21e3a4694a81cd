// Mocha gives up at the first file that does not load. This has it report that file and go on.
const events = require('./events.cjs');

function dropTestsOf(file, suite) {
  suite.tests = suite.tests.filter((test) => test.file !== file);
  suite.suites = suite.suites.filter((inner) => inner.file !== file);
}

const isMocha = (value) => typeof value === 'function' && Object.hasOwn(value.prototype ?? {}, 'loadFilesAsync');
const modules = Object.keys(require.cache).filter((path) => /[\\/]mocha\.c?js$/.test(path));

for (const { prototype } of modules.map((path) => require.cache[path].exports).filter(isMocha)) {
  const { loadFilesAsync } = prototype;
  prototype.loadFilesAsync = async function (...given) {
    const { files } = this;
    for (const file of files) {
      this.files = [file];
      events.started(file);
      try {
        await loadFilesAsync.apply(this, given);
      } catch (error) {
        events.broken(file, error);
        dropTestsOf(file, this.suite);
      }
      events.ended(file);
    }
    this.files = files;
    this.lazyLoadFiles(true);
  };
}

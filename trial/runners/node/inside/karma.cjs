// Preloaded into `ng test`. Angular has several builders for Karma, and each has it read the
// project's settings, so those are adapted on their way back.
const { createRequire } = require('node:module');
const { isMainThread } = require('node:worker_threads');
const { systemBrowser } = require('./browser.cjs');
const events = require('./events.cjs');

function Reporter() {
  this.onSpecComplete = (_, { suite, description, skipped, success, time, log }) => {
    const outcome = skipped ? 'skipped' : success ? 'passed' : 'failed';
    const error = log[0]?.split(/\n\s+at /)[0];
    events.test({ names: [...suite, description], outcome, milliseconds: time, error });
  };
  this.onBrowserError = (_, error) => events.broken(undefined, error.message ?? error);
  this.onRunComplete = () => events.done();
}
Reporter.$inject = [];

function adapted(config) {
  process.env.CHROME_BIN ??= systemBrowser() ?? 'google-chrome';
  const grep = events.pattern ? ['--grep', String(events.pattern)] : [];
  config.set({ client: { jasmine: { seed: '1' } } });
  config.client.args = [...(config.client.args ?? []), ...grep];
  config.plugins.push({
    'reporter:deadload': ['type', Reporter],
    'launcher:deadload': ['factory', browser],
  });
  const ofAngular = config.reporters.filter((name) => name.includes('angular'));
  return Object.assign(config, {
    reporters: ['deadload', ...ofAngular],
    browsers: ['deadload'],
    failOnEmptyTestSuite: false,
    restartOnFileChange: false,
  });
}

/** Chrome's own sandbox does not start as root, or in most containers. */
function browser(injector) {
  const args = { flags: ['--no-sandbox', '--disable-dev-shm-usage'] };
  const token = 'launcher:ChromeHeadless';
  return injector.createChild([{ args: ['value', args] }], [token]).get(token);
}
browser.$inject = ['injector'];

if (isMainThread && /\bng(\.js)?$/.test(process.argv[1])) {
  const { config } = createRequire(`${process.cwd()}/`)('karma');
  const { parseConfig } = config;
  config.parseConfig = async (...given) => adapted(await parseConfig(...given));
}

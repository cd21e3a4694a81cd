// Adapts a project's Playwright settings to a trial.
const fs = require('node:fs');
const { systemBrowser } = require('./browser.cjs');

/** A server that is already running would serve the unedited code. */
function withOwnServer(settings) {
  const own = (server) => ({ ...server, reuseExistingServer: false });
  const { webServer } = settings;
  if (!webServer) return settings;
  return { ...settings, webServer: Array.isArray(webServer) ? webServer.map(own) : own(webServer) };
}

function withBrowser(project, shared, executablePath) {
  const use = { ...shared, ...project.use };
  const browser = use.browserName ?? use.defaultBrowserType ?? 'chromium';
  if (!executablePath || browser !== 'chromium' || use.channel) return project;
  const launchOptions = { ...use.launchOptions };
  launchOptions.executablePath ??= executablePath;
  return { ...project, use: { ...project.use, launchOptions } };
}

/** `chromium` is Playwright's own. Where that was never downloaded, the machine's stands in. */
module.exports = (given, chromium) => {
  const config = given.default ?? given;
  const browser = fs.existsSync(chromium.executablePath()) ? undefined : systemBrowser();
  const adapt = (project) => withOwnServer(withBrowser(project, config.use, browser));
  if (!config.projects) return adapt(config);
  return { ...withOwnServer(config), projects: config.projects.map(adapt) };
};

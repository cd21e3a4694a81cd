const fs = require('node:fs');
const path = require('node:path');

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** The path of the machine's own Chrome, if it has one. */
function systemBrowser() {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return NAMES.flatMap((name) => folders.map((each) => path.join(each, name))).find(fs.existsSync);
}

module.exports = { systemBrowser };

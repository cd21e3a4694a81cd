// Preloaded in a recorded run. Bun tells a hook no test's name, and all files share their modules.
const { beforeEach, afterEach } = require('bun:test');
const mark = require('./marks.cjs');

beforeEach(() => mark('open', Bun.main));
afterEach(() => mark('close', Bun.main));

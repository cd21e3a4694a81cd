// Preloaded for each test file. A hook that throws is the one way to keep a test from running.
const fs = require('node:fs');

const names = JSON.parse(fs.readFileSync(process.env.DEADLOAD_LEFT_OUT, 'utf8'))
  .filter(([file]) => file === process.argv[1])
  .map(([, name]) => name);

if (process.env.NODE_TEST_CONTEXT && names.length) {
  require('node:test').beforeEach((test) => {
    if (names.includes(test.fullName ?? test.name)) throw new Error('left out by deadload');
  });
}

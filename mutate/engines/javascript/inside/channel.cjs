// The channel to deadload: two named pipes, one JSON message a line. It blocks, so no timer of an
// earlier test runs between two orders, and no fake timer can stall it.
const { openSync, readSync, writeSync } = require('node:fs');

const { parse, stringify } = JSON;
const orders = openSync(process.env.DEADLOAD_ORDERS, 'r');
const replies = openSync(process.env.DEADLOAD_REPLIES, 'w');
const buffer = Buffer.alloc(1 << 16);

/** deadload waits for a reply to each order, so a read never holds two of them. */
function receive() {
  let line = '';
  while (!line.endsWith('\n')) {
    const length = readSync(orders, buffer);
    if (!length) throw new Error('deadload has gone');
    line += buffer.toString('latin1', 0, length);
  }
  return parse(line);
}

function send(message) {
  const data = Buffer.from(`${stringify(message)}\n`);
  for (let sent = 0; sent < data.length; ) sent += writeSync(replies, data, sent);
}

module.exports = { receive, send };

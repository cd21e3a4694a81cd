// A channel of JSON messages, one a line. It blocks, so no timer runs while a process waits for an
// order, and no fake timer can stall it.
const { closeSync, openSync, readSync, writeSync } = require('node:fs');

const { parse, stringify } = JSON;
const NEWLINE = 10;
const buffer = Buffer.alloc(1 << 16);

class Channel {
  #input;
  #output;

  constructor(input, output = input) {
    this.#input = input;
    this.#output = output;
  }

  static toDeadload() {
    const { DEADLOAD_ORDERS, DEADLOAD_REPLIES } = process.env;
    return new Channel(openSync(DEADLOAD_ORDERS, 'r'), openSync(DEADLOAD_REPLIES, 'w'));
  }

  /** Gives null if the other side has gone. Each message is answered, so a read never holds two. */
  receive() {
    const parts = [];
    while (parts.at(-1)?.at(-1) !== NEWLINE) {
      const length = readSync(this.#input, buffer);
      if (!length) return null;
      parts.push(Buffer.from(buffer.subarray(0, length)));
    }
    return parse(Buffer.concat(parts).toString());
  }

  send(message) {
    const data = Buffer.from(`${stringify(message)}\n`);
    for (let sent = 0; sent < data.length; ) sent += writeSync(this.#output, data, sent);
  }

  close() {
    for (const descriptor of new Set([this.#input, this.#output])) closeSync(descriptor);
  }
}

module.exports = { Channel };

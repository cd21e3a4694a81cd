// Tells the probes of a recorded run which test is under way. In any other run it does nothing.
const { DEADLOAD_TRACE } = process.env;

module.exports = DEADLOAD_TRACE ? require(`${DEADLOAD_TRACE}/probe.cjs`).mark : () => {};

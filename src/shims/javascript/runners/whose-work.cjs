// Which marked test a call belongs to. While one runs, all calls are its own, since pools and queues lose track of who
// asked. The only exception is the work that an earlier marked test has left running.
/** @import { TestRun } from "./types.d.ts" */
const { AsyncLocalStorage } = require("node:async_hooks");

/** @type {AsyncLocalStorage<TestRun | undefined>} The marked test that started the code which is running. */
const startedBy = new AsyncLocalStorage();
/** @type {{ test?: TestRun | undefined }} */
const running = {};
/** @type {WeakSet<TestRun>} */
const named = new WeakSet();

/**
 * A call that a marked test makes after its end has no file to go to, and mustn't reach the real server in its place.
 * @returns {Error | undefined} Its refusal, if the calling code is such a test's.
 */
function lateCall() {
  const test = startedBy.getStore();
  if (!test?.isOver) return undefined;
  const text = `codeinstances: refused a call that ${JSON.stringify(test.name)} made after its end; await it in the test`;
  if (!named.has(test)) process.stderr.write(`${text}\n`);
  named.add(test);
  return new Error(text);
}

/**
 * Fails the running test, whether or not its code swallows the error.
 * @param {string} fault
 * @returns {Error}
 */
function refuse(fault) {
  running.test?.faults.add(fault);
  return new Error(`codeinstances: ${fault}`);
}

module.exports = { lateCall, refuse, running, startedBy };

/** @import { Shim } from "../types.d.ts" */
const { rewriteArguments } = require("../rewrite-arguments.cjs");

/** @returns {boolean} */
function isClusterWorker() {
  return process.send !== undefined && Object(require("node:cluster")).isWorker;
}

/**
 * After a preload, Deno 2.9 waits for the event loop to empty before it runs the program. A cluster's worker listens to
 * its primary by then, and would wait for ever. So that channel is let go until the program has begun.
 * @param {Shim} shim
 * @returns {void}
 */
function releaseDenoWorker(shim) {
  if (!isClusterWorker()) return;
  let isHeld = false;
  const hold = () => {
    if (!isHeld) process.channel?.ref();
    isHeld = true;
  };
  process.channel?.unref();
  globalThis.addEventListener("load", hold);
  // A program that awaits its primary's answer at its top level does so before `load`.
  rewriteArguments(shim, process, "send", (args) => {
    hold();
    return args;
  });
}

module.exports = { isClusterWorker, releaseDenoWorker };

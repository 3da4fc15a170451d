const { AsyncLocalStorage } = require("node:async_hooks");

/** @type {AsyncLocalStorage<string>} */
const lanes = new AsyncLocalStorage();
const AsyncFunction = (async () => {}).constructor;

/** @returns {string} */
function currentLane() {
  return lanes.getStore() ?? "";
}

/** @type {<T>(work: () => T) => T} For a job, whose values mustn't depend on which lane took it. */
const inNoLane = (work) => lanes.run("", work);

/**
 * Bun's stacks stop at `Promise.all`, and it has no promise hooks. So each call of `items.map(async …)` starts a lane.
 * @returns {void}
 */
function trackLanes() {
  "use strict";
  const native = Array.prototype.map;
  const methods = {
    /** @type {(this: unknown[], callback: (...args: unknown[]) => unknown, receiver?: unknown) => unknown[]} */
    map(callback, receiver = undefined) {
      if (!(callback instanceof AsyncFunction)) return native.call(this, callback, receiver);
      const outer = currentLane();
      return native.call(this, (item, index, items) =>
        lanes.run(`${outer}/${index}`, () => callback.call(receiver, item, index, items)),
      );
    },
  };
  Object.defineProperty(Array.prototype, "map", { value: methods.map });
}

module.exports = { currentLane, inNoLane, trackLanes };

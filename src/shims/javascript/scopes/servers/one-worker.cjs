/** @import { Shim } from "../../types.d.ts" */
const { hook } = require("../../hook.cjs");

/**
 * A file holds the start-up of one worker, so on replay only the first of `node:cluster` runs the program. The primary
 * still gets its others, since it may count them, but they do nothing.
 * @param {Shim} shim
 * @returns {void}
 */
function startOneWorker(shim) {
  shim.whenLoaded(["cluster"], "start only one worker", () => {
    const cluster = Object(require("node:cluster"));
    let count = 0;
    hook(cluster, "fork", (call, [env]) => {
      if (count++ === 0) return call();
      const { exec } = cluster.settings;
      cluster.settings.exec = require.resolve("./idle-worker.cjs");
      try {
        return call([{ ...Object(env), CODEINSTANCES_SCOPE: "idle" }]);
      } finally {
        cluster.settings.exec = exec;
      }
    });
  });
}

module.exports = { startOneWorker };

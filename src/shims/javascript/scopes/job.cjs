/** @import { Scopes } from "./types.d.ts" */
const { inNoLane } = require("../values/bun-lanes.cjs");

/**
 * Gives the library's `run` something to call.
 * @param {Scopes} scopes
 * @returns {void}
 */
function offerJobs(scopes) {
  /** @type {(name: string, work: () => unknown) => Promise<unknown>} */
  async function job(name, work) {
    const { scope: outer } = scopes.current;
    // A job that has ended may still be the one that starts the next.
    const isInside = outer && (outer.kind === "request" || !outer.hasEnded);
    if (isInside || scopes.journal.isOver) return work();
    const scope = scopes.begin("job", { name });
    try {
      return await scopes.within(scope, typeof Bun === "undefined" ? work : () => inNoLane(work));
    } catch (error) {
      scope.fail(error);
      throw error;
    } finally {
      scope.end();
      scopes.journal.flush();
    }
  }
  Object.defineProperty(globalThis, Symbol.for("codeinstances.job"), { value: job });
}

module.exports = { offerJobs };

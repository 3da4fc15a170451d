// A kept command gets the environment that the program chose for it. But by the time it is seen, that has been completed for
// a process of the run, and the runtime may have copied it or added to it.
/** @import { Variables } from "../types.d.ts" */

/** @type {WeakMap<Variables, Variables>} By the completed environment. */
const chosen = new WeakMap();
/** @type {Variables | undefined} The one for the process that is being started just now. */
let latest;

/**
 * @param {Variables} completed
 * @param {Variables} given
 * @returns {void}
 */
function rememberChosen(completed, given) {
  // On Bun, `child_process` has it completed twice.
  chosen.set(completed, { ...takeChosen(given) });
  latest = completed;
}

/**
 * @param {Variables} env
 * @returns {Variables}
 */
function takeChosen(env) {
  const completed = chosen.has(env) ? env : latest;
  latest = undefined;
  const isCopy = (/** @type {Variables} */ one) =>
    Object.entries(one).every(([name, value]) => value === undefined || String(value) === String(env[name]));
  if (!completed || !isCopy(completed)) return env;
  const added = Object.entries(env).filter(([name]) => !(name in completed));
  return { ...chosen.get(completed), ...Object.fromEntries(added) };
}

module.exports = { rememberChosen, takeChosen };

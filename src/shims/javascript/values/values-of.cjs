/** @import { Shim } from "../types.d.ts" */
/** @import { KeptValues, Process } from "./types.d.ts" */

/** @typedef {InstanceType<typeof import("./keeper.cjs").Keeper>} Keeper */

/**
 * The values of a process, or of one piece of its work that is a run of its own. Most of the code loads on the first read.
 * @param {Shim} shim
 * @param {Process} own
 * @param {KeptValues} [outer] Values whose notes, and whose decisions on the user's own code, hold for these too.
 * @returns {KeptValues}
 */
function valuesOf(shim, own, outer = undefined) {
  /** @type {Keeper | undefined} */
  let keeper;
  // While set, reads are the shim's or the runtime's own, and get real values. A failure leaves it set for good.
  let isBusy = false;
  /** @type {<A, R>(use: (keeper: Keeper, argument: A) => R, argument: A) => R | undefined} */
  const withKeeper = (use, argument) => {
    if (isBusy) return undefined;
    isBusy = true;
    try {
      const result = use(values.keeper(), argument);
      isBusy = false;
      return result;
    } catch (error) {
      // The program may be at the end of its stack, and recover.
      if (error instanceof RangeError) isBusy = false;
      else shim.warn("keep clock and random values", error);
      return undefined;
    }
  };
  /** @type {KeptValues} */
  const values = {
    keeper() {
      // Bun's stacks can lack a function that is running.
      const entry = shim.runtime === "bun" ? undefined : values.read;
      keeper ??= new (require("./keeper.cjs").Keeper)(own, entry, outer?.keeper());
      return keeper;
    },
    read: (source) => withKeeper((keeper, wanted) => keeper.read(wanted), source) ?? source.real(),
    reserve(source) {
      const key = withKeeper((keeper) => keeper.reserve(source), undefined);
      return key && ((real, adopt) => withKeeper((keeper) => keeper.settle(key, real, adopt), undefined) ?? real);
    },
    noteEntropy: () => withKeeper((keeper) => keeper.noteEntropy(), undefined),
    nameChild: () => withKeeper((keeper) => keeper.nameChild(), undefined),
    flush: () => keeper?.flush(),
  };
  return values;
}

module.exports = { valuesOf };

/** @import { Shim } from "../types.d.ts" */
/** @import { Process, Values } from "./types.d.ts" */
const { openSync, writeSync } = require("node:fs");
const { claimIdentity, ownOrigin } = require("./claim-identity.cjs");
const { hookClocks } = require("./hook-clocks.cjs");
const { hookRandom } = require("./hook-random.cjs");
const { hookTemporaryNames } = require("./hook-temporary-names.cjs");
const { spareUndici } = require("./spare-undici.cjs");

/** @typedef {InstanceType<typeof import("./keeper.cjs").Keeper>} Keeper */

/**
 * Keeps the program's clock and random values, or gives them back. Most of the code loads on the first read.
 * @param {Shim} shim
 * @returns {void}
 */
function keepValues(shim) {
  const own = joinRun(shim);
  if (!own) return;
  /** @type {Keeper | undefined} */
  let keeper;
  // While set, reads are the shim's or the runtime's own. It stays set after a failure.
  let isBusy = false;
  /** @type {<A, R>(use: (keeper: Keeper, argument: A) => R, argument: A) => R | undefined} */
  const withKeeper = (use, argument) => {
    if (isBusy) return undefined;
    isBusy = true;
    try {
      // Bun's stacks can lack a function that is running.
      keeper ??= new (require("./keeper.cjs").Keeper)(own, shim.runtime === "bun" ? undefined : values.read);
      const result = use(keeper, argument);
      isBusy = false;
      return result;
    } catch (error) {
      // The program may be at the end of its stack, and recover.
      if (error instanceof RangeError) isBusy = false;
      else shim.warn("keep clock and random values", error);
      return undefined;
    }
  };
  /** @type {Values} */
  const values = {
    read: (source) => withKeeper((keeper, wanted) => keeper.read(wanted), source) ?? source.real(),
    reserve(source) {
      const key = withKeeper((keeper) => keeper.reserve(source), undefined);
      return key && ((real, adopt) => withKeeper((keeper) => keeper.settle(key, real, adopt), undefined) ?? real);
    },
    noteEntropy: () => withKeeper((keeper) => keeper.noteEntropy(), undefined),
  };
  shim.nameChild = () => withKeeper((keeper) => keeper.nameChild(), undefined);
  if (shim.runtime === "node") {
    const now = performance.now.bind(performance);
    shim.whenLoaded(["perf_hooks"], "give fetch the real clock", () => spareUndici(now));
  }
  hookClocks(values);
  hookRandom(shim, values, own.settings.keepEntropy);
  hookTemporaryNames(shim, values, own.settings.launchedAt);
  if (shim.runtime === "bun") require("./bun-lanes.cjs").trackLanes();
  if (shim.runtime === "deno") require("./redirect-imports.cjs").redirectImports();
}

/**
 * At the start, so that a process has the same id whether or not it reads anything.
 * @param {Shim} shim
 * @returns {Process | undefined} Nothing if values are off, or Deno may not write them.
 */
function joinRun({ settings: { values, folder, mode }, runtime, warn }) {
  if (!values) return undefined;
  if (runtime === "deno" && Deno.permissions.querySync({ name: "write", path: folder }).state !== "granted") {
    return undefined;
  }
  const origin = ownOrigin();
  const identity = claimIdentity(folder, values, origin);
  const id = mode === "replay" ? (identity.recordedId ?? identity.id) : identity.id;
  const log = openSync(values.log, "a");
  let hasFailed = false;
  /** @type {Process["append"]} */
  const append = (line) => {
    try {
      if (!hasFailed) writeSync(log, `${JSON.stringify(line)}\n`);
    } catch (error) {
      hasFailed = true;
      warn("write clock and random values", error);
    }
  };
  if (mode !== "replay") append({ process: id, ...origin });
  return { ...identity, id, mode, folder, settings: values, append };
}

module.exports = { keepValues };

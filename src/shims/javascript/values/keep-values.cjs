/** @import { Shim } from "../types.d.ts" */
/** @import { KeptValues, Process, Values } from "./types.d.ts" */
const { openSync, writeSync } = require("node:fs");
const { mayWrite } = require("../run-files.cjs");
const { claimIdentity, ownOrigin } = require("./claim-identity.cjs");
const { hookClocks } = require("./hook-clocks.cjs");
const { hookRandom } = require("./hook-random.cjs");
const { hookTemporaryNames } = require("./hook-temporary-names.cjs");
const { spareUndici } = require("./spare-undici.cjs");
const { valuesOf } = require("./values-of.cjs");

/**
 * Keeps the program's clock and random values, or gives them back.
 * @param {Shim} shim
 * @returns {void}
 */
function keepValues(shim) {
  const own = joinRun(shim);
  if (!own) return;
  if (shim.scoping) return hookValues(shim, require("../scopes/scope-values.cjs").scopeValues(shim, shim.scoping, own));
  const values = valuesOf(shim, own);
  hookValues(shim, () => values);
}

/**
 * @param {Shim} shim
 * @param {() => KeptValues | undefined} current The values of the code that is running. With none, a read gets the real value.
 * @returns {void}
 */
function hookValues(shim, current) {
  /** @type {Values} */
  const values = {
    read: (source) => current()?.read(source) ?? source.real(),
    reserve: (source) => current()?.reserve(source),
    noteEntropy: () => current()?.noteEntropy(),
  };
  shim.nameChild = () => current()?.nameChild();
  if (shim.runtime === "node") {
    const now = performance.now.bind(performance);
    shim.whenLoaded(["perf_hooks"], "give fetch the real clock", () => spareUndici(now));
  }
  hookClocks(values, shim);
  hookRandom(shim, values);
  hookTemporaryNames(shim, values);
  if (shim.runtime === "bun") require("./bun-lanes.cjs").trackLanes();
  if (shim.runtime === "deno") require("./redirect-imports.cjs").redirectImports();
}

/**
 * At the start, so that a process has the same id whether or not it reads anything.
 * @param {Shim} shim
 * @returns {Process | undefined} Nothing if values are off, or Deno may not write them.
 */
function joinRun({ settings: { values, folder, mode }, warn, scoping }) {
  if (!values || !mayWrite(folder)) return undefined;
  const origin = ownOrigin();
  // A scope's children are numbered apart from those of every other, and its values go where the scope's do.
  const scope = scoping?.isChild ? scoping.scopes.outside.id : undefined;
  const identity = claimIdentity(folder, values, origin, scope ? `${scope}-` : "");
  const id = mode === "replay" ? (identity.recordedId ?? identity.id) : identity.id;
  const log = openSync(values.log, "a");
  let hasFailed = false;
  /** @type {Process["append"]} */
  const append = (line) => {
    if (scope && Reflect.get(line, "process") === id) return scoping?.scopes.journal.add(scope, "values", line);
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

module.exports = { hookValues, keepValues };

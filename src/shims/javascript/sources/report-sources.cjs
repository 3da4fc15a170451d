/** @import { Shim } from "../types.d.ts" */
const { isAbsolute } = require("node:path");
const { fileURLToPath } = require("node:url");
const { appendToExisting, mayWrite } = require("../run-files.cjs");

/** @type {Record<Shim["runtime"], (shim: Shim, report: (pathOrUrl: string) => void) => void>} */
const WATCHERS = {
  node: (shim, report) => require("./node-loads.cjs").watchNodeLoads(shim, report),
  bun: (_, report) => require("./bun-loads.cjs").watchBunLoads(report),
  deno: (shim, report) => require("./deno-loads.cjs").watchDenoLoads(shim, report),
};

/**
 * Tells the recorder of each file that this process loads as code, before that code runs.
 * @param {Shim} shim
 * @param {string} log The file that the recorder follows.
 * @returns {void}
 */
function reportSources(shim, log) {
  if (!mayWrite(log)) return;
  /** @type {Set<string>} */
  const seen = new Set();
  WATCHERS[shim.runtime](shim, (name) => {
    if (seen.has(name) || /[\\/]node_modules[\\/]/.test(name)) return;
    seen.add(name);
    try {
      const path = name.startsWith("file:") ? fileURLToPath(name) : name;
      if (isAbsolute(path)) appendToExisting(log, `${path}\0`);
    } catch {
      // The run is over, or this process may not write there. Neither is the program's concern.
    }
  });
}

module.exports = { reportSources };

/** @import { Shim } from "../types.d.ts" */
const { closeSync, constants, openSync, writeSync } = require("node:fs");
const { isAbsolute } = require("node:path");
const { fileURLToPath } = require("node:url");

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
  if (shim.runtime === "deno" && Deno.permissions.querySync({ name: "write", path: log }).state !== "granted") return;
  /** @type {Set<string>} */
  const seen = new Set();
  WATCHERS[shim.runtime](shim, (name) => {
    if (seen.has(name) || /[\\/]node_modules[\\/]/.test(name)) return;
    seen.add(name);
    try {
      const path = name.startsWith("file:") ? fileURLToPath(name) : name;
      if (isAbsolute(path)) append(log, `${path}\0`);
    } catch {
      // The run is over, or this process may not write there. Neither is the program's concern.
    }
  });
}

/**
 * @param {string} path
 * @param {string} text
 * @returns {void}
 */
function append(path, text) {
  const file = openSync(path, constants.O_WRONLY | constants.O_APPEND);
  try {
    writeSync(file, text);
  } finally {
    closeSync(file);
  }
}

module.exports = { reportSources };

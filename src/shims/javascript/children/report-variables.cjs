/** @import { Shim, Variables } from "../types.d.ts" */
const { perRun } = require("../per-run.cjs");
const { rewriteArguments } = require("../rewrite-arguments.cjs");
const { appendIfPossible } = require("../run-files.cjs");

/** So many looks at the environment are always taken. Later ones may take a twentieth of the program's time. */
const FREE_LOOKS = 200;
const REST_FACTOR = 20n;
/** Taken before the clocks are hooked. */
const now = process.hrtime.bigint;

const reportedIn = perRun(() => /** @type {Map<string, string>} */ (new Map()));

/**
 * Tells the recorder of each variable that is new or has changed, so that it can keep secrets out of the file.
 * @param {Shim["settings"]} settings
 * @param {Variables} variables
 * @returns {void}
 */
function reportVariables(settings, variables) {
  const reported = reportedIn(settings);
  let entries = "";
  for (const [name, value] of Object.entries(variables)) {
    if (typeof value !== "string" || reported.get(name) === value) continue;
    reported.set(name, value);
    entries += `${name}=${value}\0`;
  }
  if (entries !== "") appendIfPossible(`${settings.folder}/variables`, entries);
}

/**
 * Nothing tells of a change to `process.env`, and a Proxy in its place couldn't be sent to a worker. So the environment is
 * looked at just before anything leaves the process.
 * @param {Shim} shim
 * @returns {void}
 */
function watchVariables(shim) {
  const report = () => shim.isIdle?.() || reportVariables(shim.settings, process.env);
  const looksIn = perRun(() => ({ count: 0 }));
  let restUntil = 0n;
  /** @type {(args: unknown[]) => unknown[]} */
  const lookFirst = (args) => {
    const began = now();
    if (++looksIn(shim.settings).count > FREE_LOOKS && began < restUntil) return args;
    report();
    restUntil = began + (now() - began) * REST_FACTOR;
    return args;
  };
  report();
  // An uncaught error is printed after this.
  process.on("exit", report);
  shim.whenLoaded(["net"], "watch the environment", () => {
    const { prototype } = require("node:net").Socket;
    for (const name of ["_write", "_writev"]) rewriteArguments(shim, prototype, name, lookFirst);
  });
  if (shim.runtime === "node") return;
  // In Bun and Deno these are native, and use no socket of `node:net`.
  rewriteArguments(shim, globalThis, "fetch", lookFirst);
  for (const name of ["log", "info", "warn", "error"]) rewriteArguments(shim, console, name, lookFirst);
}

module.exports = { reportVariables, watchVariables };

/** @import { Settings, Shim } from "./types.d.ts" */
const { existsSync, readFileSync } = require("node:fs");
const { checkIn } = require("./check-in.cjs");
const { watchBuiltins } = require("./when-loaded.cjs");

/** @type {Record<string, (shim: Shim) => void>} Each key completes the warning "JavaScript could not …". A part that fails doesn't stop the others. */
const PARTS = {
  // First, so that these hooks are nearest to the system, and see the environment that the next part has made.
  "keep commands": (shim) => shim.settings.tools && require("./commands/keep-commands.cjs").keepCommands(shim),
  // Early, so that Bun's shell takes the environment before the proxy variables are hidden.
  "follow child processes": (shim) => require("./children/follow-children.cjs").followChildren(shim),
  "start a cluster's worker": (shim) =>
    shim.runtime === "deno" && require("./children/cluster-worker.cjs").releaseDenoWorker(shim),
  "watch the environment": (shim) => require("./children/report-variables.cjs").watchVariables(shim),
  "catch connections": (shim) => require("./network/catch-connections.cjs").catchConnections(shim),
  "trust the run's authority": (shim) => require("./network/trust-authority.cjs").trustAuthority(shim),
  "trust it in a test's worker": (shim) =>
    process.env.CODEINSTANCES_TRUST_LATE && require("./network/trust-late.cjs").trustLate(shim)(),
  "route Bun's own clients": (shim) => shim.runtime === "bun" && require("./network/route-bun.cjs").routeBun(shim),
  "watch Deno's own clients": (shim) =>
    shim.runtime === "deno" && require("./network/own-proxies.cjs").watchDenoClients(shim),
  // After the hooks on connections, so that it sees them as the program makes them, and before the clocks are hooked.
  "keep requests and jobs apart": (shim) =>
    shim.settings.scopes && require("./scopes/keep-scopes.cjs").keepScopes(shim, shim.settings.scopes),
  "keep clock and random values": (shim) =>
    shim.settings.values && require("./values/keep-values.cjs").keepValues(shim),
  "look for Bun's own fetch": (shim) =>
    shim.runtime === "bun" &&
    shim.settings.mode !== "record" &&
    !shim.settings.gated &&
    require("./network/unhookable-fetch.cjs").watchUnhookableFetch(shim),
  "see which files are loaded": (shim) =>
    shim.settings.sources && require("./sources/report-sources.cjs").reportSources(shim, shim.settings.sources),
};

/**
 * @param {string} settingsPath
 * @returns {void}
 */
function install(settingsPath) {
  /** @type {Settings} */
  const settings = JSON.parse(readFileSync(settingsPath, "utf8"));
  const warn = checkIn(settings.folder);
  if (settings.version !== 1) return warn("start", `its settings have version ${settings.version}, not 1`);
  const runtime = typeof Bun !== "undefined" ? "bun" : typeof Deno !== "undefined" ? "deno" : "node";
  const whenLoaded = watchBuiltins(runtime, warn);
  /** @type {Shim} */
  const shim = { settings, settingsPath, runtime, warn, whenLoaded, hasEnded: () => !existsSync(settingsPath) };
  for (const [action, part] of Object.entries(PARTS)) {
    try {
      part(shim);
    } catch (error) {
      warn(action, error);
    }
  }
  require("node:module").syncBuiltinESMExports();
}

module.exports = { install };

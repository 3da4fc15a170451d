/** @import { ScopeSettings, Shim } from "../types.d.ts" */
const { isMainThread } = require("node:worker_threads");
const { isClusterWorker } = require("../children/cluster-worker.cjs");
const { mayWrite } = require("../run-files.cjs");
const { watchErrors } = require("./errors.cjs");
const { offerJobs } = require("./job.cjs");
const { keepOutput } = require("./output.cjs");
const { followConnections } = require("./owners/follow-connections.cjs");
const { ownHttpCalls } = require("./owners/http-clients.cjs");
const { ownMcpCalls } = require("./owners/mcp-clients.cjs");
const { ownNativeCalls } = require("./owners/native-clients.cjs");
const { ownPgCalls } = require("./owners/pg-client.cjs");
const { ownPostgresCalls } = require("./owners/postgres-client.cjs");
const { ownRedisCalls } = require("./owners/redis-clients.cjs");
const { watchPackages } = require("./packages.cjs");
const { watchPendingWork } = require("./pending-work.cjs");
const { Scopes } = require("./scopes.cjs");
const { moveNodeListeners, reportNodeListeners } = require("./servers/node-listeners.cjs");
const { watchNodeServers } = require("./servers/node-servers.cjs");
const { startOneWorker } = require("./servers/one-worker.cjs");
const { watchRoutes } = require("./servers/routes.cjs");
const { watchRepeatedWaits, watchWakers } = require("./shared-loops.cjs");

/**
 * Keeps each request and job apart. See "Requests and jobs" in docs/shim-protocol.md.
 * @param {Shim} shim
 * @param {ScopeSettings} settings
 * @returns {void}
 */
function keepScopes(shim, settings) {
  const { runtime } = shim;
  if (!mayWrite(settings.journal)) return;
  const inherited = process.env.CODEINSTANCES_SCOPE;
  const scopes = new Scopes(shim, settings, inherited || newId());
  const isWorker = !inherited && isMainThread && isClusterWorker();
  shim.scoping = { scopes, isWorker, isChild: Boolean(inherited) };
  if (!inherited) scopes.journal.add(scopes.outside.id, "process", { worker: isWorker });
  scopes.journal.flush();
  // Ahead of the journal's own listener, which writes the line.
  if (isWorker) process.prependListener("exit", () => scopes.journal.add(scopes.outside.id, "exit"));

  const packages = watchPackages(shim);
  const connections = followConnections(shim, scopes, packages);
  ownHttpCalls(shim, scopes, packages);
  ownRedisCalls(scopes, packages, connections);
  ownPgCalls(scopes, packages);
  ownPostgresCalls(scopes, connections);
  if (shim.settings.tools) ownMcpCalls(shim, scopes);
  if (runtime !== "node") ownNativeCalls(shim, scopes);
  // All that a scope's child does is that scope's.
  if (inherited) return;

  scopes.onBegin = packages.searchNowAndThen;
  offerJobs(scopes);
  watchPendingWork(shim, scopes);
  // A replay has one scope, and so nobody to share with.
  if (!settings.replayed) watchRepeatedWaits(scopes);
  if (!settings.replayed && runtime !== "bun") watchWakers(scopes);
  keepOutput(shim, scopes);
  watchErrors(shim, scopes, packages);
  watchRoutes(scopes, packages);
  watchNodeServers(shim, scopes);
  // On Node these two would load undici, before it can be given the real clock.
  if (runtime === "bun") require("./servers/bun-servers.cjs").watchBunServers(shim, scopes);
  if (runtime === "deno") require("./servers/deno-servers.cjs").watchDenoServers(shim, scopes);
  if (settings.replayed) moveNodeListeners(shim, scopes);
  else reportNodeListeners(shim, scopes);
  if (settings.replayed && !isWorker) startOneWorker(shim);
  if (runtime !== "deno") return;
  require("../values/redirect-imports.cjs").redirectImports({
    timers: ["setTimeout", "setInterval", "setImmediate"],
    "timers/promises": ["setTimeout", "setInterval"],
    http2: ["connect"],
  });
}

/** @returns {string} Of one length, so that a scope's id, which goes on with a count, is never another process's. */
function newId() {
  return [0, 1].map(() => Math.random().toString(36).slice(2, 8).padEnd(6, "0")).join("");
}

module.exports = { keepScopes };

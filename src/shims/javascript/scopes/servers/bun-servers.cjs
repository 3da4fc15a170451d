/** @import { Shim } from "../../types.d.ts" */
/** @import { Callable, Scopes } from "../types.d.ts" */
const { isOptions } = require("../../rewrite-arguments.cjs");
const { hook, overlay } = require("../../hook.cjs");
const { LOOPBACK, reportInPlace, sparePath } = require("./listeners.cjs");
const { clientAt, recordedClient } = require("./served.cjs");
const { watchBunDecoding } = require("./web-bodies.cjs");
const { WebHandlers } = require("./web-handlers.cjs");

/** In Bun's order, for a server that is given no port. */
const PORT_VARIABLES = ["BUN_PORT", "PORT", "NODE_PORT"];
const METHOD = /^[A-Z]+$/;

/**
 * Begins a scope for each request that `Bun.serve` hands to a function. Bun serves a default export that way too.
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @returns {void}
 */
function watchBunServers(shim, scopes) {
  const isReplayed = Boolean(scopes.settings.replayed);
  watchBunDecoding();
  hook(Bun, "serve", (call, [options, ...rest]) => {
    // `node:http` is built on it, and has hooks of its own.
    if (!isOptions(options) || "onNodeHTTPRequest" in options) return call();
    const unix = options.unix ? String(options.unix) : undefined;
    const port = options.port ?? PORT_VARIABLES.map((name) => process.env[name]).find(Boolean) ?? 3000;
    const place = !isReplayed ? {} : unix ? { unix: sparePath(shim) } : { port: 0, hostname: LOOPBACK };
    /** @type {(given: Record<string, unknown>) => object} Options may be an instance of a class, as a Hono app is. */
    const prepare = (given) =>
      Object.create(given, Object.getOwnPropertyDescriptors({ ...handlersOf(scopes, given, unix), ...place }));
    const server = Object(call([prepare(options), ...rest]));
    hook(server, "reload", (reload, [given]) => reload([isOptions(given) ? prepare(given) : given]));
    if (isReplayed) {
      const at = place.unix ?? String(server.port);
      scopes.journal.add(scopes.outside.id, "listening", {
        asked: unix ?? String(port),
        at,
        tls: server.protocol === "https",
      });
      if (!unix && Number(port) !== 0) showAsAsked(server, String(options.hostname ?? "localhost"), Number(port));
      const client = recordedClient(scopes);
      if (client)
        overlay(server, { requestIP: () => ({ address: client.host, family: client.family, port: client.port }) });
    } else reportInPlace(scopes, unix ?? server.port);
    return server;
  });
  if (!isReplayed) return;
  hook(Bun, "listen", (call, [options]) =>
    Object(options).port ? call([{ ...Object(options), port: 0, hostname: LOOPBACK }]) : call(),
  );
}

/**
 * @param {Scopes} scopes
 * @param {Record<string, unknown>} options
 * @param {string | undefined} unix
 * @returns {Record<string, unknown>} Those of the options that hold handlers.
 */
function handlersOf(scopes, options, unix) {
  const handlers = new WebHandlers(scopes, {
    hasErrorHandler: typeof options.error === "function",
    describe(request, server) {
      const from = Object(server).requestIP(request);
      return { client: clientAt(from?.address, from?.port), listener: unix ?? String(Object(server).port) };
    },
    whenLeft({ signal }, _, onLeft) {
      if (signal.aborted) onLeft();
      else signal.addEventListener("abort", onLeft);
    },
  });
  /** @type {(route: unknown) => unknown} A route is a handler, one for each method, or something that Bun sends by itself. */
  const scoped = (route) => {
    if (typeof route === "function") return handlers.forRequests(/** @type {Callable} */ (route));
    return isOptions(route) && Object.keys(route).some((key) => METHOD.test(key)) ? allScoped(route) : route;
  };
  /** @type {(table: object) => object} */
  const allScoped = (table) => Object.fromEntries(Object.entries(table).map(([key, route]) => [key, scoped(route)]));
  const { fetch, error } = options;
  /** @type {Record<string, unknown>} */
  const changed = {};
  if (typeof fetch === "function") changed.fetch = scoped(fetch);
  if (typeof error === "function") changed.error = handlers.forErrors(/** @type {Callable} */ (error));
  for (const name of ["routes", "static"]) if (isOptions(options[name])) changed[name] = allScoped(options[name]);
  return changed;
}

/**
 * @param {{ url: URL }} server
 * @param {string} hostname
 * @param {number} port
 * @returns {void}
 */
function showAsAsked(server, hostname, port) {
  const url = new URL(`${server.url.protocol}//${clientAt(hostname, port)}`);
  overlay(server, { hostname, port, url });
}

module.exports = { watchBunServers };

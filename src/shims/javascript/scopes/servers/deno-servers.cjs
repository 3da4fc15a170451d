/** @import { Shim } from "../../types.d.ts" */
/** @import { Callable, Scopes } from "../types.d.ts" */
const { isOptions } = require("../../rewrite-arguments.cjs");
const { hook, overlay } = require("../../hook.cjs");
const { LOOPBACK, reportInPlace, sparePath } = require("./listeners.cjs");
const { clientAt, recordedClient } = require("./served.cjs");
const { WebHandlers } = require("./web-handlers.cjs");

/**
 * Begins a scope for each request of `Deno.serve`.
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @returns {void}
 */
function watchDenoServers(shim, scopes) {
  const isReplayed = Boolean(scopes.settings.replayed);
  const client = recordedClient(scopes);
  hook(Deno, "serve", (call, args) => {
    const given = typeof args[0] !== "function" && isOptions(args[0]) ? args[0] : {};
    const handler = [args[0], args[1], given.handler].find((arg) => typeof arg === "function");
    if (!handler) return call();
    let listener = "";
    const handlers = new WebHandlers(scopes, {
      hasErrorHandler: typeof given.onError === "function",
      describe(_, about) {
        if (client)
          overlay(Object(about), { remoteAddr: { transport: "tcp", hostname: client.host, port: client.port } });
        const { hostname, port } = Object(about).remoteAddr;
        return { client: clientAt(hostname, port), listener };
      },
      // Deno prints a warning once `request.signal` has been looked at.
      whenLeft: (_, about, onLeft) => void Object(about).completed.then(onLeft, onLeft),
    });
    const options = { ...given };
    if (typeof given.onError === "function")
      options.onError = handlers.forErrors(/** @type {Callable} */ (given.onError));
    const asked = isReplayed && move(shim, options);
    const server = Object(call([options, handlers.forRequests(/** @type {Callable} */ (handler))]));
    const at = server.addr.path ?? String(server.addr.port);
    listener = asked ? (asked.path ?? String(asked.port)) : at;
    if (!asked) {
      reportInPlace(scopes, at);
      return server;
    }
    scopes.journal.add(scopes.outside.id, "listening", { asked: listener, at, tls: Boolean(given.cert) });
    if (asked.port !== 0) server.addr = { ...server.addr, ...asked };
    return server;
  });
  if (!isReplayed) return;
  for (const name of ["listen", "listenTls"]) {
    hook(Deno, name, (call, [options]) =>
      Object(options).port ? call([{ ...Object(options), port: 0, hostname: LOOPBACK }]) : call(),
    );
  }
}

/**
 * Changes the options to a place where only the recorder finds the server.
 * @param {Shim} shim
 * @param {Record<string, unknown>} options
 * @returns {{ path?: string, hostname?: unknown, port?: unknown }} The address that they had.
 */
function move(shim, options) {
  const { path, hostname = "0.0.0.0", port = 8000, onListen } = options;
  const asked = typeof path === "string" ? { path } : { hostname, port };
  Object.assign(options, asked.path ? { path: sparePath(shim) } : { hostname: LOOPBACK, port: 0 });
  if (typeof onListen === "function" && port !== 0) {
    options.onListen = (/** @type {object} */ address) => onListen({ ...address, ...asked });
  }
  return asked;
}

module.exports = { watchDenoServers };

/** @import { Shim } from "../types.d.ts" */
const { createRequire } = require("node:module");
const { isOptions, rewriteArguments } = require("../rewrite-arguments.cjs");
const { warnOfOwnProxy } = require("./own-proxies.cjs");

const UNIX_SOCKET = /^wss?\+unix:/;

/**
 * Bun's `fetch` and WebSocket don't use `node:net`. The first follows our proxy variables unless its options say otherwise,
 * and the second follows no proxy but the one in its options.
 * @param {Shim} shim
 * @returns {void}
 */
function routeBun(shim) {
  /** @type {(args: unknown[]) => unknown[]} */
  const forFetch = (args) =>
    // The first argument may hold the options too, beside the URL.
    args.map((options) => {
      if (!isOptions(options) || !(options.proxy || options.proxy === false)) return options;
      return Object.create(options, { proxy: { value: proxyFor(shim, options.proxy), enumerable: true } });
    });
  // `Bun.fetch` can't be replaced. Bun's own undici holds on to the native function.
  for (const owner of [globalThis, createRequire(__filename)("undici")])
    rewriteArguments(shim, owner, "fetch", forFetch);
  rewriteArguments(shim, globalThis, "WebSocket", (args) => {
    const [url, second] = args;
    if (args.length === 0 || UNIX_SOCKET.test(String(url))) return args;
    const options = isOptions(second) ? second : { protocols: second === undefined ? [] : [second].flat() };
    return [url, { ...options, proxy: proxyFor(shim, options.proxy) }];
  });

  // Bun has its own `ws`, whose class can't be replaced. Its request holds the options for the native WebSocket.
  Object.defineProperty(createRequire(__filename)("ws").prototype, "_req", {
    configurable: true,
    set(request) {
      Object.defineProperty(this, "_req", { value: request, writable: true, enumerable: true, configurable: true });
      if (shim.isIdle?.()) return;
      // With some options it goes by way of `node:http`, and is caught there.
      if (!request || request instanceof require("node:http").ClientRequest || UNIX_SOCKET.test(this.url)) return;
      const members = Object.getOwnPropertySymbols(request).map((symbol) => Reflect.get(request, symbol));
      const options = members.find((member) => isOptions(member) && "maxPayload" in member && "protocols" in member);
      if (!options) return shim.warn("catch a connection of ws", "this version of Bun keeps its options elsewhere");
      options.proxy = proxyFor(shim, options.proxy);
      const header = shim.ownerHeader?.(this.url, options);
      if (header) request.setHeader(...header);
    },
  });
}

/**
 * @param {Shim} shim
 * @param {unknown} chosen The program's `proxy` option.
 * @returns {unknown}
 */
function proxyFor(shim, chosen) {
  const { settings, hasEnded } = shim;
  const ours = settings.set.HTTP_PROXY;
  // Our proxy passes calls on to an inherited one, which `false` is meant to avoid. After a recording it is gone.
  const mayBeOurs = chosen === false && !settings.proxied && !(settings.mode === "record" && hasEnded());
  const proxy = mayBeOurs ? ours : (chosen ?? ours);
  if (proxy !== ours) warnOfOwnProxy(shim, proxy);
  return proxy;
}

module.exports = { routeBun };

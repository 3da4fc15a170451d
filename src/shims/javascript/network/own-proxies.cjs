// Bun's and Deno's native clients take one proxy. Where the program chooses that, only the gate sees their calls.
/** @import { Shim } from "../types.d.ts" */
const { isOptions, rewriteArguments } = require("../rewrite-arguments.cjs");

/**
 * @param {Shim} shim
 * @param {unknown} proxy As the client's options have it: a URL, an object with one, or `false`.
 * @returns {void}
 */
function warnOfOwnProxy({ settings, warn }, proxy) {
  const url = String(isOptions(proxy) && "url" in proxy ? proxy.url : proxy);
  if (settings.gated || url.includes(`${settings.proxy.host}:${settings.proxy.port}`)) return;
  warn(
    "catch a client that sets its own `proxy`",
    "without the gate its calls aren't kept, and a replay makes them live",
  );
}

/**
 * @param {Shim} shim
 * @returns {void}
 */
function watchDenoClients(shim) {
  rewriteArguments(shim, Deno, "createHttpClient", (args) => {
    const [options] = args;
    if (isOptions(options) && options.proxy) warnOfOwnProxy(shim, options.proxy);
    return args;
  });
}

module.exports = { warnOfOwnProxy, watchDenoClients };

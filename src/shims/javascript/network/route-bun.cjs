/** @import { Shim } from "../types.d.ts" */
const { isOptions, rewriteArguments } = require("../rewrite-arguments.cjs");

/**
 * Bun's fetch and WebSocket don't use `node:net`. The first follows proxy variables, the second only its own option.
 * @param {Shim} shim
 * @returns {void}
 */
function routeBun(shim) {
  const proxy = shim.settings.set.HTTP_PROXY;
  rewriteArguments(shim, globalThis, "WebSocket", (args) => {
    const [url, second] = args;
    if (args.length === 0 || /^wss?\+unix:/.test(String(url))) return args;
    const options = isOptions(second) ? second : { protocols: second === undefined ? [] : [second].flat() };
    return [url, { ...options, proxy: options.proxy ?? proxy }];
  });
}

module.exports = { routeBun };

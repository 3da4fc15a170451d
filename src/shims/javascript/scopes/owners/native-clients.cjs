/** @import { Shim } from "../../types.d.ts" */
/** @import { Scopes } from "../types.d.ts" */
const { createRequire } = require("node:module");
const { isOptions, rewriteArguments } = require("../../rewrite-arguments.cjs");
const { UNKNOWN } = require("../loan.cjs");
const { mayBeUntouched } = require("./untouched.cjs");

const SCOPE_HEADER = "Codeinstances-Scope";

/**
 * Bun's and Deno's `fetch` and `WebSocket` use no socket of `node:net`, so each call names its owner in a header.
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @returns {void}
 */
function ownNativeCalls(shim, scopes) {
  const { Headers, Request } = globalThis;

  /** @type {(target: unknown, options: Record<string, unknown>) => boolean} False if the header could reach a server. */
  function isReadByProxy(target, { unix, client, proxy = shim.settings.set.HTTP_PROXY, tls }) {
    if (scopes.current.id === UNKNOWN || scopes.journal.isOver) return false;
    if (unix || client || proxy !== shim.settings.set.HTTP_PROXY || Object(tls).cert) return false;
    const address = String(target instanceof Request ? target.url : target);
    if (!/^(?:http|ws)s?:/i.test(address)) return false;
    const { untouched } = scopes.settings;
    return untouched.length === 0 || (URL.canParse(address) && !mayBeUntouched(untouched, new URL(address)));
  }

  /** @type {(headers: unknown) => HeadersInit} */
  function withOwner(headers = {}) {
    const { id } = scopes.current;
    // Bun sends the names of a plain object as they are written.
    if (!(Symbol.iterator in Object(headers))) return { ...Object(headers), [SCOPE_HEADER]: id };
    const copy = new Headers(/** @type {HeadersInit} */ (headers));
    copy.set(SCOPE_HEADER, id);
    return copy;
  }

  /** @type {(args: unknown[]) => unknown[]} */
  function forFetch(args) {
    const [target, options] = [args[0], args[1] ?? {}];
    if (!isOptions(options) || !isReadByProxy(target, options)) return args;
    scopes.journal.flush();
    try {
      const headers = withOwner(options.headers ?? (target instanceof Request ? target.headers : undefined));
      if (options instanceof Request) return [target, new Request(options, { headers })];
      return [target, Object.create(options, { headers: { value: headers, enumerable: true } })];
    } catch {
      // The headers are faulty, or the body is used up. That is for `fetch` to say.
      return args;
    }
  }
  rewriteArguments(shim, globalThis, "fetch", forFetch);
  if (shim.runtime === "bun") {
    // Bun has its own undici, on the native `fetch`.
    const undici = createRequire(__filename)("undici");
    for (const name of ["fetch", "request"]) rewriteArguments(shim, undici, name, forFetch);
  }

  rewriteArguments(shim, globalThis, "WebSocket", (args) => {
    const [target, second] = args;
    const options = isOptions(second) ? second : { protocols: second === undefined ? [] : [second].flat() };
    if (!isReadByProxy(target, options)) return args;
    scopes.journal.flush();
    return [target, { ...options, headers: withOwner(options.headers) }];
  });
  shim.ownerHeader = (target, options) => {
    scopes.journal.flush();
    return isReadByProxy(target, options) ? [SCOPE_HEADER, scopes.current.id] : undefined;
  };
}

module.exports = { ownNativeCalls, SCOPE_HEADER };

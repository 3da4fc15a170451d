/** @import { Shim } from "../types.d.ts" */
/** @import { LookupAddress, LookupOptions } from "node:dns" */
const { askRecorder } = require("./ask-recorder.cjs");
const { lookupError } = require("./native-errors.cjs");

/** @typedef {Omit<LookupOptions, "family"> & { family?: number | string }} Options */

/**
 * @typedef {object} Lookups
 * @property {Map<string, string[]>} known The latest answer for each name.
 * @property {() => boolean} isReplaced Whether the program has put a `dns.lookup` of its own in place.
 */

/**
 * Has the proxy answer `dns.lookup`, so that replay needs no DNS.
 * @param {Shim} shim
 * @param {() => boolean} isReleased
 * @returns {Lookups}
 */
function routeLookups(shim, isReleased) {
  /** @type {Lookups} */
  const lookups = { known: new Map(), isReplaced: () => false };
  shim.whenLoaded(["dns", "dns/promises"], "route lookups", () => {
    replaceLookups(shim, lookups.known, isReleased);
    const dns = require("node:dns");
    const ours = dns.lookup;
    // Deno's sockets don't look there.
    lookups.isReplaced = () => shim.runtime !== "deno" && dns.lookup !== ours;
  });
  return lookups;
}

/**
 * @param {Shim} shim
 * @param {Map<string, string[]>} known
 * @param {() => boolean} isReleased
 * @returns {void}
 */
function replaceLookups(shim, known, isReleased) {
  const dns = require("node:dns");

  /** @type {(host: string, given: unknown) => Promise<LookupAddress | LookupAddress[]>} */
  async function lookUp(host, given) {
    /** @type {Options} */
    const options = typeof given === "number" ? { family: given } : (given ?? {});
    const wanted = Number(String(options.family ?? 0).replace("IPv", ""));
    /** @type {string[]} */
    const addresses = await askRecorder(shim.settings.proxy, "lookup", { host })
      .then((body) => JSON.parse(body).addresses ?? [])
      .catch(() => []);
    known.set(host, addresses);
    const found = addresses.map((address) => ({ address, family: require("node:net").isIP(address) }));
    const usable = found.filter(({ family }) => !wanted || family === wanted);
    const order = options.order ?? (options.verbatim === false ? "ipv4first" : dns.getDefaultResultOrder());
    if (order !== "verbatim") usable.sort((a, b) => (a.family - b.family) * (order === "ipv4first" ? 1 : -1));
    if (!usable[0]) throw lookupError(host);
    return options.all ? usable : usable[0];
  }

  dns.lookup = new Proxy(dns.lookup, {
    apply(native, receiver, args) {
      const callback = args.at(-1);
      if (!needsDns(args[0]) || typeof callback !== "function" || isReleased())
        return Reflect.apply(native, receiver, args);
      // An address needs no lookup, so this only has the runtime refuse bad options.
      Reflect.apply(native, receiver, ["127.0.0.1", ...args.slice(1, -1), () => {}]);
      // Outside the promise, so that what the callback throws is an uncaught exception, as usual.
      lookUp(args[0], args.length > 2 ? args[1] : undefined).then(
        (found) =>
          process.nextTick(callback, null, ...(Array.isArray(found) ? [found] : [found.address, found.family])),
        (error) => process.nextTick(callback, error),
      );
      return {};
    },
  });
  dns.promises.lookup = new Proxy(dns.promises.lookup, {
    apply(native, receiver, args) {
      const [host, options] = args;
      if (!needsDns(host) || isReleased()) return Reflect.apply(native, receiver, args);
      return Reflect.apply(native, receiver, ["127.0.0.1", options]).then(() => lookUp(host, options));
    },
  });
}

/**
 * @param {unknown} host
 * @returns {host is string}
 */
function needsDns(host) {
  return typeof host === "string" && host !== "" && host !== "localhost" && !require("node:net").isIP(host);
}

module.exports = { routeLookups };

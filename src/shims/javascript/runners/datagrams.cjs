// UDP and DNS queries can't be led to the proxy, so each is judged as a stray call.
/** @import { Shim } from "../types.d.ts" */
/** @import { Callable } from "./types.d.ts" */
const { hook } = require("../hook.cjs");
const { endpointOf, strayCall } = require("./stray-calls.cjs");

/**
 * @param {Shim} shim
 * @returns {void}
 */
function watchDatagrams(shim) {
  shim.whenLoaded(["dgram"], "watch UDP", () =>
    hook(require("node:dgram").Socket.prototype, "send", (call, args, socket) => {
      const to = destinationOf(/** @type {import("node:dgram").Socket} */ (socket), args);
      if (!to || !strayCall(to, "datagram")) return call();
      // A datagram may always be lost, so the sender isn't told.
      const callback = args.at(-1);
      if (typeof callback === "function") process.nextTick(callback, null, 0);
      return undefined;
    }),
  );
  shim.whenLoaded(["dns", "dns/promises"], "watch DNS queries", () => {
    const dns = require("node:dns");
    for (const api of [dns, dns.promises]) {
      for (const name of Object.keys(api).filter((one) => /^(?:resolve|reverse)/.test(one))) {
        // The module's own functions are bound to its default resolver, and bound afresh by `setServers`.
        for (const owner of [api, api.Resolver.prototype]) {
          hook(owner, name, (call, args, resolver) => {
            const [server = ""] = (resolver instanceof api.Resolver ? resolver : api).getServers();
            const to = /^[\d.]+:|]:/.test(server) ? server : endpointOf(server, 53);
            const refusal = server && strayCall(to, "query");
            if (!refusal) return call();
            const error = Object.assign(refusal, { code: "ESERVFAIL" });
            return api === dns ? process.nextTick(/** @type {Callable} */ (args.at(-1)), error) : Promise.reject(error);
          });
        }
      }
    }
  });
}

/**
 * @param {import("node:dgram").Socket} socket
 * @param {unknown[]} args Of `send`: a message, maybe an offset and a length, and unless it is connected a port and a host.
 * @returns {string | undefined}
 */
function destinationOf(socket, args) {
  try {
    const { address, port } = socket.remoteAddress();
    return endpointOf(address, port);
  } catch {
    const given = args.slice(1).filter((arg) => typeof arg !== "function");
    const [port, host] = given.length > 2 ? given.slice(2) : given;
    return Number(port) > 0 ? endpointOf(String(host || "localhost"), port) : undefined;
  }
}

module.exports = { watchDatagrams };

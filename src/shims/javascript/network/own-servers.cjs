/** @import { Shim } from "../types.d.ts" */
const { perRun } = require("../per-run.cjs");
const { rewriteArguments } = require("../rewrite-arguments.cjs");
const { askRecorder } = require("./ask-recorder.cjs");

const THIS_MACHINE = /^(?:localhost|(?:::ffff:)?127\.\d+\.\d+\.\d+|0\.0\.0\.0|::1?)$/i;

/**
 * @param {Shim} shim
 * @returns {(host: string, port: number) => boolean} Whether this process listens there. If so, the recorder is told.
 */
function watchOwnServers(shim) {
  const net = require("node:net");
  /** @type {Set<import("node:net").Server>} */
  const servers = new Set();
  rewriteArguments(shim, net.Server.prototype, "listen", (args, server) => {
    if (server instanceof net.Server && !servers.has(server)) {
      servers.add(server.once("close", () => servers.delete(server)));
    }
    return args;
  });
  const announcedIn = perRun(() => /** @type {Set<string>} */ (new Set()));
  return (host, port) => {
    const isOwn = shim.listensOn?.(host, port) ?? [...servers].some((server) => leadsTo(server.address(), host, port));
    const announced = announcedIn(shim.settings);
    const endpoint = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
    if (isOwn && !announced.has(endpoint) && !shim.hasEnded()) {
      announced.add(endpoint);
      // It saw any tries from before the server was up, and would take them for calls to replay.
      askRecorder(shim.settings.proxy, "own", { endpoint }).catch((error) => shim.warn("name its own server", error));
    }
    return isOwn;
  };
}

/**
 * @param {Pick<import("node:net").AddressInfo, "address" | "port"> | string | null} bound A server's address.
 * @param {string} host
 * @param {number} port
 * @returns {boolean}
 */
function leadsTo(bound, host, port) {
  return typeof bound === "object" && bound?.port === port && (bound.address === host || THIS_MACHINE.test(host));
}

module.exports = { leadsTo, THIS_MACHINE, watchOwnServers };

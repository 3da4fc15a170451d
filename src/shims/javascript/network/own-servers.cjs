/** @import { Shim } from "../types.d.ts" */
const net = require("node:net");
const { rewriteArguments } = require("../rewrite-arguments.cjs");

const THIS_MACHINE = /^(?:localhost|(?:::ffff:)?127\.\d+\.\d+\.\d+|0\.0\.0\.0|::1?)$/i;

/**
 * @param {Shim} shim
 * @returns {(host: string, port: number) => boolean} Whether this process listens there.
 */
function watchOwnServers(shim) {
  /** @type {Set<net.Server>} */
  const servers = new Set();
  rewriteArguments(shim, net.Server.prototype, "listen", (args, server) => {
    if (server instanceof net.Server && !servers.has(server)) {
      servers.add(server.once("close", () => servers.delete(server)));
    }
    return args;
  });
  return (host, port) =>
    [...servers].some((server) => {
      const bound = server.address();
      return typeof bound === "object" && bound?.port === port && (bound.address === host || THIS_MACHINE.test(host));
    });
}

module.exports = { watchOwnServers };

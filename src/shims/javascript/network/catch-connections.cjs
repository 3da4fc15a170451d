/** @import { ConnectOptions, Dialler, NativeConnect, Shim, Socket } from "../types.d.ts" */
const { hideProxyVariables } = require("./hide-proxy-variables.cjs");
const { connectionError, lookupError } = require("./native-errors.cjs");
const { watchOwnServers } = require("./own-servers.cjs");
const { routeLookups } = require("./route-lookups.cjs");

/**
 * Sends every TCP connection of `node:net`, and so of all that is built on it, to the proxy.
 * @param {Shim} shim
 * @returns {void}
 */
function catchConnections(shim) {
  const { proxy } = shim.settings;
  const address = `${proxy.host}:${proxy.port}`;
  if (shim.runtime === "deno" && Deno.permissions.querySync({ name: "net", host: address }).state !== "granted") {
    return shim.warn("catch the connections of node:net", "Deno's --allow-net leaves out the recorder's port");
  }
  // Our own files load now, since later the program may have mocked the file system or given up its rights.
  const makeDialler =
    shim.runtime === "bun" ? require("./dial-in-place.cjs").dialInPlace : require("./dial-beside.cjs").dialBeside;
  /** @type {() => boolean} A process that outlives a recording goes on as usual. After a replay it stays offline. */
  const isReleased = () => shim.settings.mode === "record" && shim.hasEnded();
  const known = routeLookups(shim, isReleased);
  if (!shim.settings.proxied) hideProxyVariables(shim);
  shim.whenLoaded(["net"], "catch connections", () => {
    try {
      replaceConnect(shim, makeDialler, known, isReleased);
    } catch (error) {
      // Without the hook, libraries need the proxy variables back.
      Object.assign(process.env, shim.settings.set);
      throw error;
    }
  });
}

/**
 * @param {Shim} shim
 * @param {(shim: Shim, native: NativeConnect) => Dialler} makeDialler
 * @param {ReadonlyMap<string, readonly string[]>} known The addresses that the proxy gave for each name.
 * @param {() => boolean} isReleased
 * @returns {void}
 */
function replaceConnect(shim, makeDialler, known, isReleased) {
  const net = require("node:net");
  const address = `${shim.settings.proxy.host}:${shim.settings.proxy.port}`;
  const native = /** @type {NativeConnect} */ (net.Socket.prototype.connect);
  const dialler = makeDialler(shim, native);
  const isOwnServer = watchOwnServers(shim);

  /** @type {(this: Socket, ...args: unknown[]) => Socket} */
  function connect(...args) {
    const [options, listener] = readArguments(args);
    const [host, port] = [options.host || "localhost", Number(options.port)];
    const isPort = Number.isInteger(port) && port > 0 && port < 65536;
    const isTcp = !options.path && !options.socket && options.fd === undefined && isPort && typeof host === "string";
    if (!isTcp || `${host}:${port}` === address || isOwnServer(host, port) || isReleased())
      return Reflect.apply(native, this, args);
    dialler.hold(this, options);
    if (typeof listener === "function") {
      this.once(
        shim.runtime === "bun" && this.encrypted ? "secureConnect" : "connect",
        /** @type {() => void} */ (listener),
      );
    }
    // After the caller has added its listeners.
    process.nextTick(findAddress, this, options, host, (/** @type {string | undefined} */ found) => {
      // An address from the program's own resolver may be one that the name wouldn't lead the proxy to.
      const target = found === undefined || known.get(host)?.includes(found) ? host : found;
      open(dialler, this, options, target, found ?? (host === "localhost" ? "127.0.0.1" : host));
    });
    return this;
  }
  Object.assign(net.Socket.prototype, { connect });
}

/**
 * @param {unknown[]} given
 * @returns {[ConnectOptions, unknown]}
 */
function readArguments(given) {
  const args = Array.isArray(given[0]) ? given[0] : given;
  const [first, second] = args;
  const isObject = typeof first === "object" && first !== null;
  return [isObject ? first : { port: first, host: typeof second === "string" ? second : undefined }, args.at(-1)];
}

/**
 * Looks the name up only if the program could tell the difference. Otherwise that is left to the proxy.
 * @param {Socket} socket
 * @param {ConnectOptions} options
 * @param {string} host
 * @param {(address?: string) => void} onFound
 * @returns {void}
 */
function findAddress(socket, { lookup, family, hints = 0, blockList }, host, onFound) {
  if (socket.destroyed) return;
  const net = require("node:net");
  if (net.isIP(host) || !(lookup || blockList || socket.listenerCount("lookup") > 0)) return onFound();
  const all = !family && net.getDefaultAutoSelectFamily();
  const resolve = lookup ?? /** @type {import("node:net").LookupFunction} */ (require("node:dns").lookup);
  resolve(host, { family, hints, ...(all && { all }) }, (error, answer, answerFamily) => {
    const found = Array.isArray(answer) ? answer : [{ address: answer, family: answerFamily }];
    for (const entry of found) socket.emit("lookup", error, entry.address, entry.family, host);
    if (socket.destroyed) return;
    if (error || !found[0]?.address) socket.destroy(error ?? lookupError(host));
    else onFound(found[0].address);
  });
}

/**
 * @param {Dialler} dialler
 * @param {Socket} socket
 * @param {ConnectOptions} options
 * @param {string} target
 * @param {string} address What the program is told that it reached.
 * @returns {void}
 */
function open(dialler, socket, options, target, address) {
  const port = Number(options.port);
  const family = require("node:net").isIPv6(address) ? "IPv6" : "IPv4";
  if (options.blockList?.check(address, family === "IPv6" ? "ipv6" : "ipv4")) {
    socket.destroy(Object.assign(new Error(`IP(${address}) is blocked by net.BlockList`), { code: "ERR_IP_BLOCKED" }));
    return;
  }
  dialler.join(socket, options, target, (failure) => {
    if (failure === "unresolved") socket.destroy(lookupError(target));
    else if (failure) socket.destroy(connectionError(failure, address, port));
    else {
      for (const [name, value] of Object.entries({ remoteAddress: address, remotePort: port, remoteFamily: family })) {
        Object.defineProperty(socket, name, { value, configurable: true });
      }
    }
  });
}

module.exports = { catchConnections };

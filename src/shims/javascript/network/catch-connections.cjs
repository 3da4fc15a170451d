/** @import { ConnectOptions, Dialler, NativeConnect, Shim, Socket } from "../types.d.ts" */
/** @import { Lookups } from "./route-lookups.cjs" */
const { existsSync } = require("node:fs");
const { databaseSocket } = require("./database-sockets.cjs");
const { hideProxyVariables } = require("./hide-proxy-variables.cjs");
const { nativeConnect } = require("./native-connect.cjs");
const { connectionError, lookupError, unixSocketError } = require("./native-errors.cjs");
const { watchOwnServers } = require("./own-servers.cjs");
const { routeLookups } = require("./route-lookups.cjs");

/** A listener for one of these is told the server's address. */
const ADDRESS_EVENTS = ["lookup", "connectionAttempt", "connectionAttemptFailed"];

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
  /**
   * A process that outlives a recording goes on as usual. After a replay it stays offline. Under a mocked file system the
   * run's files only seem to be gone, and then so does this one.
   * @type {() => boolean}
   */
  const isReleased = () =>
    shim.isIdle?.() ?? (shim.settings.mode === "record" && shim.hasEnded() && existsSync(__filename));
  const lookups = routeLookups(shim, isReleased);
  if (!shim.settings.proxied && !shim.isIdle) hideProxyVariables(shim);
  shim.whenLoaded(["net"], "catch connections", () => {
    try {
      replaceConnect(shim, makeDialler, lookups, isReleased);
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
 * @param {Lookups} lookups
 * @param {() => boolean} isReleased
 * @returns {void}
 */
function replaceConnect(shim, makeDialler, lookups, isReleased) {
  const net = require("node:net");
  const native = nativeConnect();
  const dialler = makeDialler(shim, native);
  const isOwnServer = watchOwnServers(shim);

  /** @type {(this: Socket, ...args: unknown[]) => Socket} */
  function connect(...args) {
    const [given, listener] = readArguments(args);
    const path = given.path && !given.socket && !isReleased() ? databaseSocket(shim, given.path) : undefined;
    const options = path ? { ...given, path: undefined, host: "localhost", port: shim.settings.proxy.port } : given;
    const [host, port] = [options.host || "localhost", Number(options.port)];
    const isPort = Number.isInteger(port) && port > 0 && port < 65536;
    const isTcp = !options.path && !options.socket && options.fd === undefined && isPort && typeof host === "string";
    const isProxy = host === shim.settings.proxy.host && port === shim.settings.proxy.port;
    if (!path && (!isTcp || isProxy || isOwnServer(host, port) || isReleased()))
      return Reflect.apply(native, this, args);
    dialler.hold(this, options);
    if (typeof listener === "function") {
      this.once(
        shim.runtime === "bun" && this.encrypted ? "secureConnect" : "connect",
        /** @type {() => void} */ (listener),
      );
    }
    if (path) {
      /** @type {(failure?: string) => void} */
      const onAnswer = (failure) => void (failure && this.destroy(unixSocketError(failure, given.path ?? path)));
      process.nextTick(() => this.destroyed || dialler.join(this, options, path, onAnswer));
      return this;
    }
    // After the caller has added its listeners.
    process.nextTick(() =>
      findAddresses(this, options, host, lookups, (found) => {
        const [first = host === "localhost" ? "127.0.0.1" : host] = found;
        // An address from the program's own resolver may be one that the name wouldn't lead the proxy to.
        const isUsual = host === "localhost" ? found.length > 1 : lookups.known.get(host)?.includes(first);
        open(shim, dialler, this, options, found.length === 0 || isUsual ? host : first, first);
      }),
    );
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
  // As the runtimes do, we take text that is no number for a path.
  if (typeof first === "string" && !(Number(first) >= 0)) return [{ path: first, port: 0 }, args.at(-1)];
  const isObject = typeof first === "object" && first !== null;
  return [isObject ? first : { port: first, host: typeof second === "string" ? second : undefined }, args.at(-1)];
}

/**
 * Looks the name up only if the program could tell the difference. Otherwise that is left to the proxy.
 * @param {Socket} socket
 * @param {ConnectOptions} options
 * @param {string} host
 * @param {Lookups} lookups
 * @param {(addresses: string[]) => void} onFound
 * @returns {void}
 */
function findAddresses(socket, { lookup, family, hints = 0, blockList }, host, lookups, onFound) {
  if (socket.destroyed) return;
  const net = require("node:net");
  const isWatched = ADDRESS_EVENTS.some((event) => socket.listenerCount(event) > 0);
  if (net.isIP(host) || !(lookup || blockList || isWatched || lookups.isReplaced())) return onFound([]);
  const all = !family && net.getDefaultAutoSelectFamily();
  const resolve = lookup ?? /** @type {import("node:net").LookupFunction} */ (require("node:dns").lookup);
  resolve(host, { family, hints, ...(all && { all }) }, (error, answer, answerFamily) => {
    const found = Array.isArray(answer) ? answer : [{ address: answer, family: answerFamily }];
    for (const entry of found) socket.emit("lookup", error, entry.address, entry.family, host);
    if (socket.destroyed) return;
    if (error || !found[0]?.address) socket.destroy(error ?? lookupError(host));
    else onFound(found.map(({ address }) => address));
  });
}

/**
 * @param {Shim} shim
 * @param {Dialler} dialler
 * @param {Socket} socket
 * @param {ConnectOptions} options
 * @param {string} target
 * @param {string} address What the program is told that it reached.
 * @returns {void}
 */
function open({ runtime }, dialler, socket, options, target, address) {
  const port = Number(options.port);
  const family = require("node:net").isIPv6(address) ? "IPv6" : "IPv4";
  if (options.blockList?.check(address, family === "IPv6" ? "ipv6" : "ipv4")) {
    socket.destroy(Object.assign(new Error(`IP(${address}) is blocked by net.BlockList`), { code: "ERR_IP_BLOCKED" }));
    return;
  }
  /** @type {(event: string, ...more: unknown[]) => unknown} Deno's sockets don't have these events. */
  const tell = (event, ...more) =>
    runtime !== "deno" && socket.emit(event, address, port, family === "IPv6" ? 6 : 4, ...more);
  tell("connectionAttempt");
  if (socket.destroyed) return;
  dialler.join(socket, options, target, (failure) => {
    if (failure === "unresolved") socket.destroy(lookupError(target));
    else if (failure) {
      const error = connectionError(failure, address, port);
      tell("connectionAttemptFailed", error);
      socket.destroy(error);
    } else {
      for (const [name, value] of Object.entries({ remoteAddress: address, remotePort: port, remoteFamily: family })) {
        Object.defineProperty(socket, name, { value, configurable: true });
      }
    }
  });
}

module.exports = { catchConnections, readArguments };

/** @import { Server } from "node:net" */
/** @import { Shim } from "../../types.d.ts" */
/** @import { Around, Scopes } from "../types.d.ts" */
const { nativeConnect } = require("../../network/native-connect.cjs");
const { isOptions } = require("../../rewrite-arguments.cjs");
const { hook, overlay } = require("../hook.cjs");
const { bridgeTo, isBridge } = require("./http2-bridge.cjs");
const { LOOPBACK, sparePath } = require("./moved-listeners.cjs");
const { serverPrototypes } = require("./node-servers.cjs");

const THIS_MACHINE = /^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|::1?)$/i;

/**
 * On replay, has each server of `node:net` listen where only the recorder finds it, and tells the recorder.
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @returns {void}
 */
function moveNodeListeners(shim, scopes) {
  /** @type {Map<string, { port?: number, host?: string, path?: string }>} By the port or path that was asked for. */
  const moved = new Map();
  let isListening = false;

  /** @type {Around<Server>} */
  function listening(call, args, server) {
    const asked = readAddress(args);
    if (!asked || isListening || isBridge(server)) return call();
    const name = asked.path ?? String(Number(asked.port ?? 0));
    const place = asked.path ? { path: sparePath(shim) } : { port: 0, host: LOOPBACK, ipv6Only: false };
    Reflect.deleteProperty(server, "address");
    server.prependOnceListener("listening", () => {
      const bound = server.address();
      const at = typeof bound === "string" ? { path: bound } : { host: LOOPBACK, port: bound?.port };
      if (name !== "0") {
        moved.set(name, at);
        const address = asked.host === "localhost" ? LOOPBACK : (asked.host ?? "::");
        const family = address.includes(":") ? "IPv6" : "IPv4";
        overlay(server, { address: () => asked.path ?? { address, family, port: Number(name) } });
      }
      report(scopes, server, name, at);
    });
    isListening = true;
    try {
      return call([{ ...asked, ...place }, ...args.filter((arg) => typeof arg === "function")]);
    } finally {
      isListening = false;
    }
  }

  shim.whenLoaded(["net"], "move the server's port", () => {
    const net = require("node:net");
    for (const prototype of shim.runtime === "bun" ? serverPrototypes() : [net.Server.prototype]) {
      hook(prototype, "listen", listening);
    }
    // A program that calls itself mustn't reach another copy, which may be running at the address that it asked for.
    hook(net.Socket.prototype, "connect", (call, given, socket) => {
      const args = Array.isArray(given[0]) ? given[0] : given;
      const asked = readAddress(args);
      const at = asked && THIS_MACHINE.test(asked.host ?? "localhost") && moved.get(asked.path ?? String(asked.port));
      if (!at || Object(asked).socket) return call();
      const listeners = args.filter((arg) => typeof arg === "function");
      return Reflect.apply(nativeConnect(), socket, [{ ...asked, ...at }, ...listeners]);
    });
  });
}

/**
 * @param {unknown[]} args Of `listen` or `connect`.
 * @returns {{ port?: unknown, host?: string, path?: string } | undefined} Nothing for a handle or a descriptor.
 */
function readAddress([first, second]) {
  if (isOptions(first)) return ("port" in first || first.path) && !first._handle && !first.handle ? first : undefined;
  if (typeof first === "string" && !(Number(first) >= 0)) return { path: first };
  return { port: typeof first === "function" ? 0 : first, host: typeof second === "string" ? second : undefined };
}

/**
 * @param {Scopes} scopes
 * @param {Server} server
 * @param {string} asked
 * @param {{ port?: number, host?: string, path?: string }} at
 * @returns {void}
 */
function report({ journal, outside }, server, asked, at) {
  const tls = server instanceof require("node:tls").Server || typeof Object(server).setSecureContext === "function";
  const isHttp2 = typeof Object(server).updateSettings === "function";
  // A server that also takes HTTP/1.1 offers it by name.
  if (!isHttp2 || (String(Object(server).ALPNProtocols).includes("http/1.1") && server.listenerCount("request") > 0)) {
    journal.add(outside.id, "listening", { asked, at: at.path ?? String(at.port), tls });
    return;
  }
  const connect = () => {
    const socket = Object(new (require("node:net").Socket)());
    nativeConnect().call(socket, at);
    return tls ? require("node:tls").connect({ socket, ALPNProtocols: ["h2"], rejectUnauthorized: false }) : socket;
  };
  const bridge = bridgeTo(connect, tls);
  bridge.listen({ port: 0, host: LOOPBACK, exclusive: true }, () =>
    journal.add(outside.id, "listening", { asked, at: String(Object(bridge.address()).port) }),
  );
}

module.exports = { moveNodeListeners };

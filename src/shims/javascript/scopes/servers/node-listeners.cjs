/** @import { Server } from "node:net" */
/** @import { Shim } from "../../types.d.ts" */
/** @import { Around, Scopes } from "../types.d.ts" */
const { nativeConnect } = require("../../network/native-connect.cjs");
const { isOptions } = require("../../rewrite-arguments.cjs");
const { hook, overlay } = require("../../hook.cjs");
const { LOOPBACK, reportInPlace, sparePath } = require("./listeners.cjs");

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
    if (!asked || isListening) return call();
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
      const tls = typeof Object(server).setSecureContext === "function";
      scopes.journal.add(scopes.outside.id, "listening", { asked: name, at: at.path ?? String(at.port), tls });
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
    hookListen(shim, listening);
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
 * While recording, so that a replay knows which of the program's other servers not to send the request to.
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @returns {void}
 */
function reportNodeListeners(shim, scopes) {
  shim.whenLoaded(["net"], "see where the program listens", () =>
    hookListen(shim, (call, _, server) => {
      server.prependOnceListener("listening", () => {
        const address = server.address();
        if (address) reportInPlace(scopes, typeof address === "string" ? address : address.port);
      });
      return call();
    }),
  );
}

/**
 * @param {Shim} shim
 * @param {Around<Server>} around
 * @returns {void}
 */
function hookListen({ runtime }, around) {
  const net = require("node:net");
  // Bun's HTTP servers have a `listen` of their own.
  const modules = runtime === "bun" ? [net, require("node:http"), require("node:https")] : [net];
  for (const { Server } of modules) hook(Server.prototype, "listen", around);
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

module.exports = { moveNodeListeners, reportNodeListeners };

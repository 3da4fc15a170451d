// Bun's native clients use no socket of `node:net`, and under a test runner there is no gate behind the shim.
/** @import { Shim } from "../types.d.ts" */
/** @import { TestRun } from "./types.d.ts" */
const { createRequire } = require("node:module");
const { hook } = require("../hook.cjs");
const { THIS_MACHINE } = require("../network/own-servers.cjs");
const { usedFromOutside } = require("./connections.cjs");
const { endpointOf, socketAt, strayCall } = require("./stray-calls.cjs");
const { lateCall, refuse, running, startedBy } = require("./whose-work.cjs");

/** These send nothing. */
const HARMLESS_FOR_REDIS = /^(?:constructor|close|duplicate)$/;

/**
 * @param {Shim} shim
 * @returns {void}
 */
function guardBunClients(shim) {
  const isOwn = watchServers(shim);
  /** @type {(url: unknown) => boolean} */
  const staysInside = (url) => {
    const { protocol = "", hostname = "", port = "" } = URL.canParse(String(url)) ? new URL(String(url)) : {};
    return !/^(?:http|ws|s3)/.test(protocol) || isOwn(hostname.replace(/^\[|\]$/g, ""), Number(port));
  };
  /** @type {(url: unknown) => Error | undefined} In a marked test, the proxy is the judge. */
  const refusalOfUrl = (url) => {
    if ((running.test && !startedBy.getStore()?.isOver) || staysInside(url)) return undefined;
    const { protocol, hostname, port } = new URL(String(url));
    return lateCall() ?? strayCall(`${hostname}:${port || (/^(?:http|ws):/.test(protocol) ? 80 : 443)}`);
  };
  hook(globalThis, "fetch", (call, args) => {
    const [url, options] = args;
    const { unix } = Object(options);
    const refusal = unix ? strayCall(socketAt(unix)) : refusalOfUrl(Object(url).url ?? url);
    if (refusal) return Promise.reject(refusal);
    // With a proxy of its own, or `false`, the request would go round ours.
    return running.test && "proxy" in Object(options)
      ? call([url, { ...Object(options), proxy: shim.settings.set.HTTP_PROXY }])
      : call();
  });
  guardWebSockets(staysInside, refusalOfUrl);

  hook(Bun, "connect", (call, args) => {
    const { hostname, port, unix } = Object(args[0]);
    const refusal = unix
      ? strayCall(socketAt(unix))
      : !isOwn(hostname, Number(port)) &&
        (refusalOf("Bun.connect", "node:net") ?? strayCall(endpointOf(hostname, port)));
    return refusal ? Promise.reject(refusal) : call();
  });
  const redis = Reflect.get(Bun, "RedisClient").prototype;
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(redis))) {
    if (typeof value !== "function" || HARMLESS_FOR_REDIS.test(name)) continue;
    hook(redis, name, (call) => {
      const refusal = refusalOf("Bun's RedisClient", "ioredis or redis");
      return refusal ? Promise.reject(refusal) : call();
    });
  }
  guardSql();
}

/**
 * @param {string} client
 * @param {string} others
 * @returns {Error | undefined} Nothing outside a marked test.
 */
function refusalOf(client, others) {
  return lateCall() ?? (running.test && refuse(`${client} can't be recorded or replayed in a test; use ${others}`));
}

/**
 * Every query, transaction and reservation asks its pool for a connection. Only a query leads to the pool's class.
 * @returns {void}
 */
function guardSql() {
  const SQL = Reflect.get(Bun, "SQL");
  for (const scheme of ["postgres", "mysql"]) {
    // It is never awaited, so it doesn't connect.
    const query = new SQL(`${scheme}://localhost/none`)`select 1`;
    const member = Object.getOwnPropertySymbols(query).find(({ description }) => description === "adapter");
    if (!member) throw new Error("this version of Bun keeps a query's pool elsewhere");
    hook(Object.getPrototypeOf(query[member]), "connect", (call, args) => {
      const refusal = refusalOf("Bun's SQL", "pg or postgres");
      return refusal && typeof args[0] === "function" ? args[0](refusal, null) : call();
    });
  }
}

/**
 * @param {(url: unknown) => boolean} staysInside
 * @param {(url: unknown) => Error | undefined} refusalOfUrl
 * @returns {void}
 */
function guardWebSockets(staysInside, refusalOfUrl) {
  /** @type {WeakMap<object, TestRun | undefined>} */
  const openedIn = new WeakMap();
  const native = WebSocket;
  // Bun has its own `ws`, whose class can't be replaced. A client sets `_req` as it opens: see route-bun.cjs.
  const ws = createRequire(__filename)("ws").prototype;
  const setRequest = Object.getOwnPropertyDescriptor(ws, "_req")?.set;
  Object.defineProperty(ws, "_req", {
    set(request) {
      const refusal = request && refusalOfUrl(this.url);
      if (refusal) throw refusal;
      openedIn.set(this, running.test);
      setRequest?.call(this, request);
    },
  });
  for (const prototype of [native.prototype, ws]) {
    hook(prototype, "send", (call, _, socket) => {
      const { url } = /** @type {WebSocket} */ (socket);
      if (!running.test || openedIn.get(socket) === running.test || staysInside(url)) return call();
      throw refuse(usedFromOutside(new URL(url).host));
    });
  }
  globalThis.WebSocket = new Proxy(native, {
    construct(_, args, target) {
      const refusal = refusalOfUrl(args[0]);
      if (refusal) throw refusal;
      const socket = Reflect.construct(native, args, target === WebSocket ? native : target);
      openedIn.set(socket, running.test);
      return socket;
    },
  });
}

/**
 * @param {Shim} shim
 * @returns {(host: string, port: number) => boolean} Whether this process listens there.
 */
function watchServers(shim) {
  /** @type {Set<number>} */
  const ports = new Set();
  for (const name of ["serve", "listen"]) {
    hook(Bun, name, (call) => {
      // A server may outlive the test that started it. What it does for a later test isn't the earlier one's work.
      const server = startedBy.run(undefined, call);
      ports.add(Object(server).port);
      return server;
    });
  }
  return (host, port) => (ports.has(port) && THIS_MACHINE.test(host)) || shim.listensOn?.(host, port) === true;
}

module.exports = { guardBunClients };

// A connection from outside a marked test leads to the real server, and one from inside leads to that test's session.
// So none may pass into a marked test, or out of it.
/** @import { Shim, Socket } from "../types.d.ts" */
/** @import { Callable, TestRun } from "./types.d.ts" */
const net = require("node:net");
const { hook } = require("../hook.cjs");
const { readArguments } = require("../network/catch-connections.cjs");
const { databaseSocket } = require("../network/database-sockets.cjs");
const { leadsTo } = require("../network/own-servers.cjs");
const { endpointOf, socketAt, strayCall } = require("./stray-calls.cjs");
const { lateCall, refuse, running, startedBy } = require("./whose-work.cjs");

/** These open a new connection when they find one closed. So do HTTP's pools, which show themselves by `unref`. */
const DATABASE_POOL = /node_modules[/\\](?:pg-pool|postgres|tarn|sequelize-pool)[/\\]/;

/** @typedef {{ to: string, test: TestRun | undefined, isPooled: boolean, isLocal: boolean, isStray?: boolean }} Origin */

/** @type {WeakMap<object, Origin>} */
const origins = new WeakMap();
/** @type {Set<Socket>} */
const open = new Set();
/** @type {WeakSet<object>} */
const unreferenced = new WeakSet();
/** @type {Map<string, string>} The running test's writes that were kept from a real server, each with its fault. */
const withheld = new Map();

/**
 * @param {Shim} shim
 * @returns {void}
 */
function watchConnections(shim) {
  const listensOn = watchServers();
  shim.listensOn = listensOn;
  const { prototype } = net.Socket;

  hook(prototype, "connect", (call, args, receiver) => {
    const socket = /** @type {Socket} */ (receiver);
    const [{ host, port, path, lookup }] = readArguments(args);
    const to = path ? socketAt(path) : endpointOf(host || "localhost", port);
    // nock and msw stop such a socket before it connects, and open another for a call that they let through.
    const isMocked = lookup?.name === "mockLookup" && !running.test;
    const isLocal = isMocked || (path ? !databaseSocket(shim, path) : listensOn(host || "localhost", Number(port)));
    // The shim leads no Unix socket to the proxy but a database's.
    const isStray = isLocal && !isMocked && !!path;
    const isJudged = isStray || (!isLocal && !running.test && !!(path || port));
    const refusal = (!isLocal && lateCall()) || (isJudged && strayCall(to));
    if (refusal) return refuseConnection(socket, refusal);
    const isPooled = !running.test && DATABASE_POOL.test(new Error().stack ?? "");
    follow(socket, { to, test: running.test, isPooled, isLocal, isStray });
    return call();
  });
  shim.whenLoaded(["tls"], "watch TLS connections", () =>
    hook(require("node:tls"), "connect", (call, args) => {
      const layer = /** @type {Socket} */ (call());
      const origin = args.map((arg) => origins.get(Object(arg).socket)).find(Boolean);
      if (origin) follow(layer, origin);
      return layer;
    }),
  );
  watchIdleness(shim);

  /** @type {(socket: Socket) => string | undefined} Where it leads, if it is open to a real server. */
  const realServerOf = (socket) => {
    const origin = origins.get(socket);
    if (origin) return origin.isLocal || origin.test === running.test ? undefined : origin.to;
    // It was opened before we were loaded, or is a server's side of a connection, a pipe, or the shim's own.
    const { remoteAddress: host, remotePort: port } = socket;
    if (!host || !port || Reflect.get(socket, "server") || port === shim.settings.proxy.port) return undefined;
    return listensOn(host, port) ? undefined : endpointOf(host, port);
  };
  /** @type {(socket: Socket, sent: () => string) => Error | undefined} */
  const refusalOf = (socket, sent) => {
    const origin = origins.get(socket);
    if (origin?.isStray) return strayCall(origin.to, "stream", true);
    // A hook may use a connection that an unmarked test has left in a pool.
    if (!running.test && !startedBy.getStore())
      return origin?.isLocal === false ? strayCall(origin.to, "stream", true) : undefined;
    const to = realServerOf(socket);
    const late = (to || origins.get(socket)?.isLocal === false) && lateCall();
    if (late || !running.test) return late || undefined;
    if (!to) {
      // Some clients connect again and repeat what they had sent. Then nothing is lost.
      if (withheld.size > 0) withheld.delete(sent());
      return undefined;
    }
    withheld.set(sent(), usedFromOutside(to));
    closeQuietly([socket]);
    return new Error(`codeinstances: ${usedFromOutside(to)}`);
  };
  for (const name of ["_write", "_writev"]) {
    hook(prototype, name, (call, args, receiver) => {
      const chunks = Array.isArray(args[0]) ? args[0].map(({ chunk }) => chunk) : [args[0]];
      const refusal = refusalOf(/** @type {Socket} */ (receiver), () => chunks.join(""));
      return refusal ? /** @type {Callable} */ (args.at(-1))(refusal) : call();
    });
  }
  shim.whenLoaded(["http2"], "watch HTTP/2 connections", () => watchHttp2(refusalOf));
}

/**
 * @param {Shim} shim
 * @returns {void}
 */
function watchIdleness(shim) {
  hook(net.Socket.prototype, "unref", (call, _, receiver) => {
    const socket = /** @type {Socket} */ (call() && receiver);
    unreferenced.add(socket);
    // A call from before the test has only now ended, and its connection would be next in the pool.
    if (running.test && open.has(socket) && origins.get(socket)?.test !== running.test) closeQuietly([socket]);
    return socket;
  });
  hook(net.Socket.prototype, "ref", (call, _, receiver) => {
    const socket = /** @type {Socket} */ (receiver);
    unreferenced.delete(socket);
    // `fetch` is about to use a connection from before we were loaded. If it finds that closed, it opens another.
    const isOfUndici = () => Object.getOwnPropertySymbols(socket).some(({ description }) => description === "parser");
    if (running.test && !origins.has(socket) && isOfUndici()) closeQuietly([socket]);
    return call();
  });
  for (const name of ["http", "https"]) {
    shim.whenLoaded([name], "watch idle connections", () =>
      // The module isn't whole until its loading has ended.
      process.nextTick(() => {
        for (const socket of Object.values(require(`node:${name}`).globalAgent.freeSockets).flat()) {
          if (origins.has(socket)) continue;
          follow(socket, {
            to: `${socket.remoteAddress}:${socket.remotePort}`,
            test: undefined,
            isPooled: true,
            isLocal: false,
          });
        }
      }),
    );
  }
}

/**
 * @param {string} to
 * @returns {string}
 */
function usedFromOutside(to) {
  return `the test used a connection to ${to} that was opened outside it, and so can't be recorded or replayed; open it in the test or in beforeEach`;
}

/**
 * An HTTP/2 session writes past its socket's stream.
 * @param {(socket: Socket, sent: () => string) => Error | undefined} refusalOf
 * @returns {void}
 */
function watchHttp2(refusalOf) {
  // The sessions' class isn't exported. This one never connects.
  const createConnection = () => Object.assign(new net.Socket(), { connecting: true });
  const sample = require("node:http2").connect("http://localhost", { createConnection });
  hook(Object.getPrototypeOf(sample), "request", (call, _, session) => {
    const members = Object.getOwnPropertySymbols(session).map((symbol) => Reflect.get(session, symbol));
    const socket = members.find((member) => member?.constructor && open.has(member)) ?? Object(session).socket;
    const refusal = socket && refusalOf(socket, () => "an HTTP/2 request");
    if (refusal) throw refusal;
    return call();
  });
  sample.on("error", () => {}).destroy();
}

/** @returns {(host: string, port: number) => boolean} */
function watchServers() {
  // Those that began before we were loaded can be found only this way.
  const earlier = /** @type {unknown[]} */ (Reflect.get(process, "_getActiveHandles")?.() ?? []);
  const servers = new Set(earlier.filter((handle) => handle instanceof net.Server));
  hook(net.Server.prototype, "listen", (call, _, server) => {
    if (server instanceof net.Server && !servers.has(server))
      servers.add(server.once("close", () => servers.delete(server)));
    // A server may outlive the test that started it. What it does for a later test isn't the earlier one's work.
    return startedBy.run(undefined, call);
  });
  return (host, port) => [...servers].some((server) => leadsTo(server.address(), host, port));
}

/**
 * @param {Socket} socket
 * @param {Origin} origin
 * @returns {void}
 */
function follow(socket, origin) {
  origins.set(socket, origin);
  if (origin.isLocal || open.has(socket)) return;
  open.add(socket.once("close", () => open.delete(socket)));
}

/**
 * @param {Socket} socket
 * @param {Error} refusal
 * @returns {Socket}
 */
function refuseConnection(socket, refusal) {
  socket.connecting = true;
  process.nextTick(() => socket.destroy(refusal));
  return socket;
}

/**
 * Closes connections as a server might. A pool that nobody listens to throws when it hears of that, as pg's does, which
 * would fail a test that has done nothing wrong.
 * @param {Socket[]} sockets
 * @returns {void}
 */
function closeQuietly(sockets) {
  for (const socket of sockets) {
    const { emit } = socket;
    socket.emit = (/** @type {string} */ event, /** @type {unknown[]} */ ...args) => {
      try {
        // A client that connects again by itself does so for whoever uses it next.
        return startedBy.run(undefined, () => Reflect.apply(emit, socket, [event, ...args]));
      } catch {
        return true;
      }
    };
  }
  // TLS first, where it was laid over another socket.
  for (const socket of sockets.reverse()) socket.destroy();
}

/**
 * Call before a marked test. Any other connection stays open for unmarked tests, and is refused to this one.
 * @returns {void}
 */
function emptyPools() {
  closeQuietly([...open].filter((socket) => unreferenced.has(socket) || origins.get(socket)?.isPooled));
}

/**
 * Call as the running test ends.
 * @returns {void}
 */
function closeTestsConnections() {
  for (const fault of withheld.values()) refuse(fault);
  withheld.clear();
  closeQuietly([...open].filter((socket) => origins.get(socket)?.test));
}

module.exports = { closeTestsConnections, emptyPools, usedFromOutside, watchConnections };

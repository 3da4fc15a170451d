/** @import { Shim } from "../../types.d.ts" */
/** @import { Connection, Context, Scopes } from "../types.d.ts" */
/** @import { Packages } from "../packages.cjs" */
const { subscribe } = require("node:diagnostics_channel");
const { hook } = require("../../hook.cjs");
const { UNKNOWN } = require("../loan.cjs");
const { connectionBehind } = require("./connection.cjs");

/** @type {WeakMap<Connection, string>} The owner of the stream that undici is about to open. */
const announced = new WeakMap();

/**
 * Notes each HTTP call's owner as the call is made, and tells the recorder once the call has been given a connection.
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @param {Packages} packages
 * @returns {void}
 */
function ownHttpCalls(shim, scopes, packages) {
  ownUndiciCalls(scopes, packages);
  shim.whenLoaded(["http", "https"], "tell whose HTTP calls are whose", () => ownNodeCalls(scopes));
  shim.whenLoaded(["http2"], "tell whose HTTP/2 calls are whose", () => ownHttp2Calls(scopes));
}

/**
 * Node's `fetch` and `WebSocket` are undici too.
 * @param {Scopes} scopes
 * @param {Packages} packages
 * @returns {void}
 */
function ownUndiciCalls(scopes, packages) {
  /** @type {WeakMap<object, string>} By request. */
  const owners = new WeakMap();
  /** @type {WeakMap<Connection, { completed: boolean, aborted: boolean }>} */
  const latest = new WeakMap();
  subscribe("undici:request:create", (message) => void owners.set(Object(message).request, scopes.current.id));
  subscribe("undici:client:sendHeaders", (message) => {
    const { request, socket, headers } = Object(message);
    const connection = connectionBehind(socket);
    if (!connection) return;
    const owner = owners.get(request) ?? UNKNOWN;
    if (!/^\S+ \S+ HTTP\/1/.test(headers)) return void announced.set(connection, owner);
    // With pipelining, the recorder may not have read the call before this one yet.
    const before = latest.get(connection);
    const isBehindOther = before && !before.completed && !before.aborted && owners.get(before) !== owner;
    if (isBehindOther) owners.set(request, UNKNOWN);
    latest.set(connection, request);
    connection.sendHttpCall(isBehindOther ? UNKNOWN : owner);
  });

  // A full pool keeps a call's handler in a queue, and dispatches it again in the context of whoever made room.
  /** @type {WeakMap<object, Context>} */
  const queued = new WeakMap();
  packages.whenLoaded(["undici/lib/dispatcher/pool-base.js", "undici/lib/pool-base.js"], ({ PoolBase }) => {
    const { prototype } = Object(PoolBase);
    const enqueue = Object.getOwnPropertySymbols(prototype).find(({ description }) => description === "dispatch");
    hook(prototype, enqueue ?? "", (call, [, handler]) => {
      queued.set(Object(handler), scopes.current);
      return call();
    });
    hook(Object.getPrototypeOf(prototype), "dispatch", (call, [, handler]) => {
      const context = queued.get(Object(handler));
      queued.delete(Object(handler));
      return context ? scopes.within(context, call) : call();
    });
  });
}

/**
 * @param {Scopes} scopes
 * @returns {void}
 */
function ownNodeCalls(scopes) {
  const { Agent, ClientRequest, IncomingMessage } = require("node:http");
  hook(Agent.prototype, "addRequest", (call, [request]) => {
    if (!scopes.contextOf(Object(request))) scopes.assign(Object(request), scopes.current);
    return call();
  });
  hook(ClientRequest.prototype, "onSocket", (call, [socket], request) => {
    // With no agent there is no queue. An agent of another class may have one.
    if (!Object(request).agent) scopes.assign(request, scopes.current);
    connectionBehind(socket)?.sendHttpCall(scopes.contextOf(request)?.id ?? scopes.onlyPossibleOwner);
    return call();
  });
  hook(ClientRequest.prototype, "emit", (call, [event, response], request) => {
    const context = scopes.contextOf(request);
    if (context && event === "response") scopes.assign(Object(response), context);
    return call();
  });
  scopes.bindEventsOf(ClientRequest.prototype);
  scopes.bindEventsOf(IncomingMessage.prototype);
}

/**
 * @param {Scopes} scopes
 * @returns {void}
 */
function ownHttp2Calls(scopes) {
  /** @type {WeakMap<Connection, number>} */
  const lastStreams = new WeakMap();
  /** @type {Set<object>} Only a session or a stream leads to its class. */
  const hooked = new Set();
  /** @type {(instance: unknown, adapt: (prototype: object) => void) => void} */
  const withClassOf = (instance, adapt) => {
    const prototype = Object.getPrototypeOf(instance);
    if (hooked.size < hooked.add(prototype).size) adapt(prototype);
  };

  /** @type {import("../types.d.ts").Around<import("node:http2").ClientHttp2Session>} */
  function requesting(call, _, session) {
    const connection = connectionBehind(session.socket);
    if (!connection) return call();
    const context = scopes.current;
    // A call that is made as the connection comes up has waited in some queue, as in gRPC.
    const owner = announced.get(connection) ?? (context === connection.loan ? scopes.onlyPossibleOwner : context.id);
    announced.delete(connection);
    /** @type {(stream: number) => void} */
    const claimFrom = (stream) => connection.sendHttpCall(owner, stream);
    // Streams are numbered upwards, so this holds for the new one, which may be sent before its number is returned.
    if (!session.connecting) claimFrom((lastStreams.get(connection) ?? 0) + 1);
    const stream = /** @type {import("node:http2").ClientHttp2Stream} */ (call());
    const onNumbered = () => {
      claimFrom(Number(stream.id));
      lastStreams.set(connection, Number(stream.id));
    };
    if (stream.id) onNumbered();
    else stream.once("ready", onNumbered);
    withClassOf(stream, (prototype) => scopes.bindEventsOf(prototype));
    scopes.assign(stream, owner === context.id ? context : { id: UNKNOWN });
    return stream;
  }

  hook(require("node:http2"), "connect", (call) => {
    const session = call();
    withClassOf(session, (prototype) => hook(prototype, "request", requesting));
    return session;
  });
}

module.exports = { ownHttpCalls };

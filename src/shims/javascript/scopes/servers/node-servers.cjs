/** @import { IncomingMessage as NodeRequest, ServerResponse } from "node:http" */
/** @import { IncomingHttpHeaders, ServerHttp2Stream } from "node:http2" */
/** @import { Server, Socket } from "node:net" */
/** @import { Shim } from "../../types.d.ts" */
/** @import { Around, Scopes, Served as ServedRequest } from "../types.d.ts" */
const { hook, overlay } = require("../../hook.cjs");
const { clientAt, headerList, recordedClient, Served } = require("./served.cjs");

const REQUEST_EVENTS = ["request", "checkContinue", "checkExpectation"];
const CLIENT_LEFT = /^(?:ECONNRESET|EPIPE|ERR_STREAM_PREMATURE_CLOSE|ERR_HTTP2_(?:STREAM|SESSION)_ERROR|ABORT_ERR)$/;

/**
 * Begins a scope for each request of `node:http`, `node:https` and `node:http2`. The hooks are on the classes, and so
 * beneath whatever a middleware puts on a response, such as compression.
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @returns {void}
 */
function watchNodeServers(shim, scopes) {
  shim.whenLoaded(["http", "https", "http2"], "keep requests apart", () => {
    const http = require("node:http");
    const beginHttp1 = watchHttp1(scopes);
    /** @type {Around<Server>} */
    const emitting = (call, [event, first, second, , rawHeaders], server) => {
      if (scopes.journal.isOver || typeof event !== "string") return call();
      if (event === "upgrade") scopes.endStartUp();
      const isNew = !scopes.contextOf(Object(first));
      if (isNew && REQUEST_EVENTS.includes(event) && first instanceof http.IncomingMessage) {
        const { scope } = beginHttp1(server, first, Object(second));
        return scopes.within(scope, shim.runtime === "deno" ? () => noteThrown(scope, call) : call);
      }
      if (isNew && event === "stream" && Object(first).session) {
        return scopes.within(beginHttp2(shim, scopes, server, Object(first), Object(second), rawHeaders).scope, call);
      }
      return call();
    };
    for (const prototype of serverPrototypes()) hook(prototype, "emit", emitting);
  });
}

/**
 * Deno catches what a handler throws, and drops the connection.
 * @param {import("../types.d.ts").Scope} scope
 * @param {() => unknown} call
 * @returns {unknown}
 */
function noteThrown(scope, call) {
  try {
    return call();
  } catch (error) {
    scope.fail(error);
    throw error;
  }
}

/** @returns {object[]} Bun's HTTP server doesn't descend from `net.Server`. */
function serverPrototypes() {
  const [{ Server }, http] = [require("node:net"), require("node:http")];
  return http.Server.prototype instanceof Server ? [Server.prototype] : [Server.prototype, http.Server.prototype];
}

/**
 * @param {Scopes} scopes
 * @returns {(server: Server, request: NodeRequest, response: ServerResponse) => ServedRequest}
 */
function watchHttp1(scopes) {
  const { IncomingMessage, ServerResponse } = require("node:http");
  /** @type {WeakMap<object, { served: ServedRequest, length: number }>} By request, while its body is coming. */
  const inputs = new WeakMap();
  /** @type {WeakMap<object, ServedRequest>} By response. */
  const outputs = new WeakMap();

  hook(IncomingMessage.prototype, "push", (call, [piece], request) => {
    const input = inputs.get(request);
    if (input && piece !== null) {
      input.length += Object(piece).length;
      input.served.input.onPiece(piece);
    } else if (input) {
      // Once the response is over, a body that nobody reads is thrown away before it gets here.
      const { headers, _dumped } = Object(request);
      const declared = headers["content-length"];
      if (declared === undefined ? !_dumped : Number(declared) === input.length) input.served.input.onEnd();
      inputs.delete(request);
    }
    return call();
  });
  hook(ServerResponse.prototype, "writeHead", (call, args, response) => {
    const result = call();
    const given = args.find((arg) => typeof arg === "object");
    outputs.get(response)?.respond(Object(response).statusCode, headersOf(Object(response), given));
    return result;
  });
  hook(ServerResponse.prototype, "addTrailers", (call, [trailers], response) => {
    const [result, served] = [call(), outputs.get(response)];
    if (served) served.trailers = headerList(trailers);
    return result;
  });
  watchOutput(ServerResponse.prototype, (response) => outputs.get(response));
  scopes.bindEventsOf(ServerResponse.prototype);

  return (server, request, response) => {
    const served = new Served(scopes, {
      method: request.method ?? "GET",
      target: request.url ?? "/",
      version: request.httpVersion,
      headers: headerList(request.rawHeaders),
      ...connectionFacts(scopes, server, request.socket),
    });
    const { "content-length": declared, "transfer-encoding": framing } = request.headers;
    if (framing || Number(declared) > 0) inputs.set(request, { served, length: 0 });
    else served.input.onEnd();
    outputs.set(response, served);
    for (const emitter of [request, response]) scopes.assign(emitter, served.scope);
    response.once("close", () => endSoon(served));
    return served;
  };
}

/**
 * @param {ServerResponse} response
 * @param {unknown} given To `writeHead`. Node doesn't store these unless the response has others.
 * @returns {import("../types.d.ts").Header[]}
 */
function headersOf(response, given) {
  const names = /** @type {string[]} */ (Object(response).getRawHeaderNames?.() ?? response.getHeaderNames());
  const stored = headerList(names.map((name) => [name, response.getHeader(name)]));
  return [...stored, ...headerList(given).filter(([name]) => name && !response.hasHeader(name))];
}

/**
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @param {Server} server
 * @param {ServerHttp2Stream} stream
 * @param {IncomingHttpHeaders} headers
 * @param {unknown} rawHeaders
 * @returns {ServedRequest}
 */
function beginHttp2(shim, scopes, server, stream, headers, rawHeaders) {
  /** @type {(all: unknown) => import("../types.d.ts").Header[]} */
  const regular = (all) => headerList(all).filter(([name]) => !name.startsWith(":"));
  const authority = headers.host === undefined ? headerList({ host: headers[":authority"] }) : [];
  const served = new Served(scopes, {
    method: headers[":method"] ?? "GET",
    target: headers[":path"] ?? "/",
    version: "2",
    headers: [...authority, ...regular(rawHeaders ?? headers)],
    ...connectionFacts(scopes, server, Object(stream.session?.socket)),
  });
  // Deno may have read part of the body before it announces the stream.
  const { buffer, ended } = Object(stream)._readableState;
  for (const piece of buffer) served.input.onPiece(piece);
  let isInputOver = stream.endAfterHeaders || ended;
  if (isInputOver) served.input.onEnd();
  hook(stream, "push", (call, [piece]) => {
    if (piece !== null) served.input.onPiece(piece);
    else if (!isInputOver && !stream.rstCode) served.input.onEnd();
    isInputOver ||= piece === null;
    return call();
  });
  for (const name of ["respond", "respondWithFile", "respondWithFD"]) {
    hook(stream, name, (call, args) => {
      const result = call();
      const [given, options] = name === "respond" ? args : args.slice(1);
      const status = headerList(given).find(([field]) => field === ":status")?.[1] ?? 200;
      served.respond(Number(status), regular(given));
      if (name !== "respond") warnUnkept(shim, `a body that ${name} sends`, "its bytes don't pass through JavaScript");
      if (name !== "respond" || Object(options).endStream || !served.hasBody) served.finish();
      return result;
    });
  }
  hook(stream, "sendTrailers", (call, [trailers]) => {
    if (headerList(trailers).length > 0) warnUnkept(shim, "a response's HTTP/2 trailers", "they come after its end");
    return call();
  });
  watchOutput(stream, () => served);
  scopes.bindEventsOf(stream);
  scopes.assign(stream, served.scope);
  stream.once("close", () => endSoon(served));
  return served;
}

/** @type {Set<string>} */
const warnedOf = new Set();

/** @type {(shim: Shim, part: string, why: string) => void} */
function warnUnkept(shim, part, why) {
  if (!warnedOf.has(part)) shim.warn(`keep or compare ${part}`, why);
  warnedOf.add(part);
}

/**
 * @param {object} owner A writable stream, or a class's prototype.
 * @param {(stream: object) => ServedRequest | undefined} servedBy
 * @returns {void}
 */
function watchOutput(owner, servedBy) {
  // This is how `pipeline` passes on the failure of what was being streamed.
  hook(owner, "destroy", (call, [error], stream) => {
    if (error && !Object(stream).destroyed && !CLIENT_LEFT.test(Object(error).code))
      servedBy(stream)?.scope.fail(error);
    return call();
  });
  /** @type {object | undefined} One method may call the other. */
  let writing;
  for (const name of ["write", "end"]) {
    hook(owner, name, (call, [piece, encoding], stream) => {
      const [served, outer] = [servedBy(stream), writing];
      if (!served || outer === stream) return call();
      served.send(piece, encoding);
      if (name === "end") served.finish();
      writing = stream;
      try {
        return call();
      } finally {
        writing = outer;
        if (!Object(stream).headersSent && !Object(stream).session) served.takeBack();
      }
    });
  }
}

/**
 * Ends the scope after the program's own listeners, which may start more work or clear a timer.
 * @param {ServedRequest} served
 * @returns {void}
 */
function endSoon({ scope }) {
  void Promise.resolve().then(() => scope.end());
}

/**
 * @param {Scopes} scopes
 * @param {Server} server
 * @param {Socket} socket
 * @returns {{ scheme: string, client: string | undefined, listener: string }}
 */
function connectionFacts(scopes, server, socket) {
  const client = recordedClient(scopes);
  if (client) overlay(socket, { remoteAddress: client.host, remotePort: client.port, remoteFamily: client.family });
  return {
    scheme: Object(socket).encrypted ? "https" : "http",
    client: clientAt(socket.remoteAddress, socket.remotePort),
    listener: listenerOf(server) ?? String(socket.localPort),
  };
}

/** @type {WeakMap<Server, string>} */
const listeners = new WeakMap();

/**
 * @param {Server} server
 * @returns {string | undefined} Nothing for a server that is handed its connections.
 */
function listenerOf(server) {
  const address = listeners.get(server) ?? server.address();
  const listener = typeof address === "string" ? address : address?.port.toString();
  if (listener) listeners.set(server, listener);
  return listener;
}

module.exports = { watchNodeServers };

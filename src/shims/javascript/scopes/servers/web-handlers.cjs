/** @import { BodyWatcher, Callable, Scopes, Served as ServedRequest } from "../types.d.ts" */
const { bytesOf } = require("../bytes-of.cjs");
const { Served } = require("./served.cjs");
const { kindOfBody, tap, watchRequestBody, withBody } = require("./web-bodies.cjs");

const { Response } = globalThis;

/**
 * What differs between `Bun.serve` and `Deno.serve`. `about` is a handler's second argument.
 * @typedef {object} WebServer
 * @property {(request: Request, about: unknown) => { client: string | undefined, listener: string }} describe
 * @property {(request: Request, about: unknown, onLeft: () => void) => void} whenLeft Is told if the client goes away.
 * @property {boolean} hasErrorHandler
 *
 * @typedef {{ served: ServedRequest, whenLeft: (onLeft: () => void) => void }} Answering
 */

/** Runs the handlers of one server, which take a `Request` and give a `Response`, in scopes. */
class WebHandlers {
  #scopes;
  #server;
  /** @type {(Answering & { error: unknown })[]} The requests whose error the server is about to hand to the program. */
  #failed = [];

  /**
   * @param {Scopes} scopes
   * @param {WebServer} server
   */
  constructor(scopes, server) {
    this.#scopes = scopes;
    this.#server = server;
  }

  /**
   * @param {Callable} handler
   * @returns {Callable}
   */
  forRequests(handler) {
    const handlers = this;
    /** @type {(this: unknown, request: Request, about: unknown) => unknown} */
    return function (request, about) {
      const call = () => Reflect.apply(handler, this, [request, about]);
      // Without `about`, the program has called its own handler, with Bun's `server.fetch()`.
      const isServed = !handlers.#scopes.journal.isOver && about !== undefined;
      const isUpgrade = request.headers.get("upgrade")?.toLowerCase() === "websocket";
      if (isServed && isUpgrade) handlers.#scopes.endStartUp();
      return isServed && !isUpgrade ? handlers.#serve(request, about, call) : call();
    };
  }

  /**
   * @param {Callable} handler
   * @returns {Callable}
   */
  forErrors(handler) {
    const handlers = this;
    /** @type {(this: unknown, ...args: unknown[]) => unknown} */
    return function (...args) {
      const call = () => Reflect.apply(handler, this, args);
      const index = handlers.#failed.findIndex(({ error }) => Object.is(error, args[0]));
      const [answering] = index < 0 ? [] : handlers.#failed.splice(index, 1);
      return answering ? handlers.#answer(answering, call, false) : call();
    };
  }

  /**
   * @param {Request} request
   * @param {unknown} about
   * @param {() => unknown} call
   * @returns {unknown}
   */
  #serve(request, about, call) {
    const [, scheme = "http", host = "", target = "/"] = /^(?:(https?)[^:]*:\/\/([^/]*))?(.*)$/.exec(request.url) ?? [];
    const headers = [...request.headers];
    // HTTP/2 has no such header.
    if (!request.headers.has("host")) headers.unshift(["host", host]);
    const facts = { method: request.method, target, version: "1.1", scheme, headers };
    const served = new Served(this.#scopes, { ...facts, ...this.#server.describe(request, about) });
    watchRequestBody(request, served.input);
    const whenLeft = (/** @type {() => void} */ onLeft) => this.#server.whenLeft(request, about, onLeft);
    return this.#answer({ served, whenLeft }, call, this.#server.hasErrorHandler);
  }

  /**
   * @param {Answering} answering
   * @param {() => unknown} call
   * @param {boolean} hasSecondChance
   * @returns {unknown}
   */
  #answer(answering, call, hasSecondChance) {
    const { served } = answering;
    /** @type {(error: unknown) => never} */
    const onError = (error) => {
      if (hasSecondChance) {
        served.scope.handled = [error];
        this.#failed.push({ ...answering, error });
      } else {
        served.scope.fail(error);
        this.#giveUp(served);
      }
      throw error;
    };
    /** @type {(response: unknown) => unknown} */
    const onResponse = (response) => {
      if (response instanceof Response && !response.bodyUsed) return this.#send(answering, response);
      // The server has its own complaint about that.
      served.scope.end();
      return response;
    };
    /** @type {unknown} */
    let result;
    try {
      result = this.#scopes.within(served.scope, call);
    } catch (error) {
      return onError(error);
    }
    return typeof Object(result).then === "function"
      ? Promise.resolve(result).then(onResponse, onError)
      : onResponse(result);
  }

  /**
   * The server answers with a page of its own.
   * @param {ServedRequest} served
   * @returns {void}
   */
  #giveUp(served) {
    served.respond(500, []);
    served.finish();
    served.scope.end();
  }

  /**
   * @param {Answering} answering
   * @param {Response} response
   * @returns {Response | Promise<Response>}
   */
  #send({ served, whenLeft }, response) {
    served.respond(response.status, [...response.headers]);
    let missing = Number(response.headers.get("content-length") ?? Number.NaN);
    /** @type {Required<BodyWatcher>} */
    const output = {
      onPiece(piece) {
        const bytes = bytesOf(piece);
        served.send(bytes);
        missing -= bytes.length;
        // The server may not ask for more.
        if (missing === 0) served.finish();
      },
      onEnd() {
        served.finish();
        served.scope.end();
      },
      onBroken(...errors) {
        for (const error of errors) served.scope.fail(error);
        served.scope.end();
      },
    };
    const kind = served.hasBody ? kindOfBody(response) : "out-of-reach";
    if (kind === "bytes") {
      /** @type {(bytes: ArrayBuffer) => void} */
      const keep = (bytes) => {
        output.onPiece(bytes);
        output.onEnd();
      };
      return response
        .clone()
        .arrayBuffer()
        .then(keep, output.onBroken)
        .then(() => response);
    }
    const body = kind === "file" ? response.clone().body : kind === "stream" && response.body;
    if (!body || body.locked) output.onEnd();
    else if (kind === "file")
      tap(body, output)
        .pipeTo(new WritableStream())
        .catch(() => {});
    else {
      whenLeft(() => served.scope.end());
      return withBody(
        response,
        tap(body, output, (work) => this.#scopes.within(served.scope, work)),
      );
    }
    return response;
  }
}

module.exports = { WebHandlers };

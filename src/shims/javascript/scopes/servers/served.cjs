/** @import { BodyWatcher, Header, RequestFacts, Scopes } from "../types.d.ts" */
const { bytesOf } = require("../bytes-of.cjs");
const { SCOPE_HEADER } = require("../owners/native-clients.cjs");
const { KeptBody } = require("./kept-body.cjs");

const BODILESS_STATUSES = [204, 304];
// While the recorder takes in a body, the calls of all other requests wait.
const LONGEST_KEPT_REQUEST = 16 * 1024 * 1024;
const LONGEST_KEPT_RESPONSE = 4 * 1024 * 1024;

/** A request that the program serves, and its response, on their way to the journal. */
class Served {
  hasResponded = false;
  /** Whether the response's body is sent at all. */
  hasBody;
  /** @type {Header[] | undefined} */
  trailers;
  #journal;
  #isWhole = false;
  #output = new KeptBody(LONGEST_KEPT_RESPONSE);
  /** @type {Buffer[]} Pieces from before the head, which Node makes only as the first of them is sent. */
  #early = [];

  /**
   * @param {Scopes} scopes
   * @param {RequestFacts} request
   */
  constructor(scopes, request) {
    const headers = request.headers.filter(([name]) => name.toLowerCase() !== SCOPE_HEADER.toLowerCase());
    this.#journal = scopes.journal;
    this.hasBody = request.method !== "HEAD";
    this.scope = scopes.begin("request", { ...request, headers });
    const input = new KeptBody(LONGEST_KEPT_REQUEST);
    /** @type {BodyWatcher} */
    this.input = {
      onPiece: (piece) => this.#journal.addBytes(this.scope.id, "in", input.take(bytesOf(piece))),
      onEnd: () => {
        if (!input.isCut) this.#journal.add(this.scope.id, "in-end");
      },
    };
  }

  /**
   * @param {number} status
   * @param {Header[]} headers
   * @returns {void}
   */
  respond(status, headers) {
    if (this.hasResponded || this.scope.hasEnded) return;
    this.hasResponded = true;
    this.hasBody &&= !BODILESS_STATUSES.includes(status);
    if (status >= 500) for (const error of this.scope.handled) this.scope.fail(error);
    this.#journal.add(this.scope.id, "response", { status, headers });
    for (const bytes of this.#early.splice(0)) this.#addOutput(bytes);
    if (this.#isWhole) this.#endOutput();
  }

  /**
   * @param {unknown} piece
   * @param {unknown} [encoding]
   * @returns {void}
   */
  send(piece, encoding) {
    if (this.#isWhole || this.scope.hasEnded) return;
    if (this.hasResponded) this.#addOutput(bytesOf(piece, encoding));
    else this.#early.push(bytesOf(piece, encoding));
  }

  /**
   * Call it before the last bytes are sent, since the client may stop the server as soon as it has them.
   * @returns {void}
   */
  finish() {
    if (this.#isWhole || this.scope.hasEnded) return;
    this.#isWhole = true;
    if (this.hasResponded) this.#endOutput();
  }

  /**
   * The server has refused the response, and the program may give another.
   * @returns {void}
   */
  takeBack() {
    if (this.hasResponded) return;
    this.#early = [];
    this.#isWhole = false;
  }

  /**
   * @param {Buffer} bytes
   * @returns {void}
   */
  #addOutput(bytes) {
    if (this.hasBody) this.#journal.addBytes(this.scope.id, "out", this.#output.take(bytes));
  }

  /** @returns {void} */
  #endOutput() {
    this.#journal.add(this.scope.id, "out-end", { ...this.#output.ending(), trailers: this.trailers });
    this.#journal.flush();
  }
}

/**
 * @param {unknown} headers An object, a list of pairs, or a list in which names and values take turns.
 * @returns {Header[]} With a header for each value.
 */
function headerList(headers) {
  /** @type {unknown[][]} */
  let pairs = Object.entries(Object(headers));
  if (Array.isArray(headers)) {
    pairs = Array.isArray(headers[0])
      ? headers
      : headers.flatMap((name, at) => (at % 2 ? [] : [[name, headers[at + 1]]]));
  }
  return pairs.flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => /** @type {Header} */ ([String(name), String(value)])),
  );
}

/**
 * @param {unknown} host
 * @param {unknown} port
 * @returns {string | undefined}
 */
function clientAt(host, port) {
  if (typeof host !== "string" || host === "") return undefined;
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/**
 * @param {Scopes} scopes
 * @returns {{ host: string, port: number, family: string } | undefined} On replay, where the recorded request came from.
 */
function recordedClient({ settings }) {
  const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(settings.replayed?.client ?? "") ?? [];
  return host ? { host, port: Number(port), family: host.includes(":") ? "IPv6" : "IPv4" } : undefined;
}

module.exports = { clientAt, headerList, recordedClient, Served };

// Parses one HTTP/1.1 message, with no I/O. Invariants:
// - However the input is split, the heads, body bytes, trailers and failure are the same.
// - Body bytes are given as soon as they are fed, as views of the input.
// - It never throws. Bad input gives a `failure` after all that was good before it.
// - Nothing follows `end`, `failure` or a 101 response; the bytes not used are in `leftover`.
import { decodeLatin1, NO_BYTES } from "../model/bytes.ts";
import type { Part } from "../model/exchange.ts";
import type { Failure } from "../model/failure.ts";
import { isInterim, type RequestHead } from "../model/http.ts";
import { type Framing, Http1Error, requestFraming, responseFraming } from "./http1-framing.ts";
import { parseFields, parseRequestHead, parseResponseHead } from "./http1-head.ts";

export const MAX_HEAD_BYTES = 1024 * 1024;
const LINE_FEED = 10;

type State = "head" | "counted" | "until-close" | "chunk-size" | "chunk" | "chunk-end" | "trailers" | "done";

export class Http1Parser {
  /** Set once a request's head has been read. */
  request: RequestHead | undefined;
  leftover: Uint8Array = NO_BYTES;
  readonly #responseTo: string | undefined;
  #state: State = "head";
  #line = "";
  #lines: string[] = [];
  #lineBytes = 0;
  #remaining = 0;

  /** Parses a request, or the response to a request with the given method. */
  constructor(responseTo?: string) {
    this.#responseTo = responseTo;
  }

  get done(): boolean {
    return this.#state === "done";
  }

  feed(bytes: Uint8Array): Part[] {
    const parts: Part[] = [];
    let offset = 0;
    try {
      while (offset < bytes.length && !this.done) {
        const inBody = this.#state === "counted" || this.#state === "chunk" || this.#state === "until-close";
        offset = inBody ? this.#readBody(bytes, offset, parts) : this.#readLine(bytes, offset, parts);
      }
      this.leftover = bytes.subarray(offset);
    } catch (error) {
      if (!(error instanceof Http1Error)) throw error;
      this.#finish(parts, { kind: "failure", reason: "protocol", message: error.message });
    }
    return parts;
  }

  /** The connection has ended, in the given way. */
  close(ending: Failure): Part[] {
    const whole = this.#state === "until-close" && ending.reason === "closed";
    this.#state = "done";
    return [whole ? { kind: "end" } : { kind: "failure", ...ending }];
  }

  #readBody(bytes: Uint8Array, offset: number, parts: Part[]): number {
    const piece = bytes.subarray(offset, Math.min(bytes.length, offset + this.#remaining));
    this.#remaining -= piece.length;
    const midChunk = this.#state === "chunk" && this.#remaining > 0;
    parts.push(midChunk ? { kind: "data", bytes: piece, rest: this.#remaining } : { kind: "data", bytes: piece });
    if (this.#remaining === 0) {
      if (this.#state === "chunk") this.#enter("chunk-end");
      else this.#finish(parts, { kind: "end" });
    }
    return offset + piece.length;
  }

  #readLine(bytes: Uint8Array, offset: number, parts: Part[]): number {
    const lineFeed = bytes.indexOf(LINE_FEED, offset);
    const end = lineFeed === -1 ? bytes.length : lineFeed + 1;
    this.#lineBytes += end - offset;
    if (this.#lineBytes > MAX_HEAD_BYTES) throw new Http1Error(`headers are over the limit of ${MAX_HEAD_BYTES} bytes`);
    this.#line += decodeLatin1(bytes.subarray(offset, end));
    if (lineFeed !== -1) {
      const line = this.#line.slice(0, this.#line.endsWith("\r\n") ? -2 : -1);
      this.#line = "";
      this.#onLine(line, parts);
    }
    return end;
  }

  #onLine(line: string, parts: Part[]): void {
    if (this.#state === "chunk-size") {
      const digits = /^0*([0-9a-f]{1,12})[ \t]*(?:;[^\r]*)?$/i.exec(line)?.[1];
      if (digits === undefined) throw new Http1Error(`not a chunk size: ${JSON.stringify(line.slice(0, 40))}`);
      this.#remaining = Number.parseInt(digits, 16);
      this.#enter(this.#remaining > 0 ? "chunk" : "trailers");
    } else if (this.#state === "chunk-end") {
      if (line !== "") throw new Http1Error("a chunk is longer than its size says");
      this.#enter("chunk-size");
    } else if (line !== "") {
      this.#lines.push(line);
    } else if (this.#state === "trailers") {
      const trailers = parseFields(this.#lines);
      this.#finish(parts, trailers.length > 0 ? { kind: "end", trailers } : { kind: "end" });
    } else if (this.#lines.length > 0) {
      this.#onHead(parts);
    }
  }

  #onHead(parts: Part[]): void {
    if (this.#responseTo === undefined) {
      const request = parseRequestHead(this.#lines);
      this.#startBody(requestFraming(request.version, request.headers), parts);
      this.request = request;
      return;
    }
    const response = parseResponseHead(this.#lines);
    const framing = responseFraming(this.#responseTo, response.status, response.headers);
    parts.push({ kind: "response", ...response });
    if (isInterim(response.status)) this.#enter("head");
    else if (response.status === 101) this.#enter("done");
    else this.#startBody(framing, parts);
  }

  #startBody(framing: Framing, parts: Part[]): void {
    this.#remaining = typeof framing === "number" ? framing : Number.POSITIVE_INFINITY;
    if (framing === 0) this.#finish(parts, { kind: "end" });
    else if (framing === "chunked") this.#enter("chunk-size");
    else this.#enter(framing === "close" ? "until-close" : "counted");
  }

  #enter(state: State): void {
    this.#state = state;
    this.#lines = [];
    this.#lineBytes = 0;
  }

  #finish(parts: Part[], last: Part): void {
    parts.push(last);
    this.#state = "done";
  }
}

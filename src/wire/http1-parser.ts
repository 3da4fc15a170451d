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
import {
  parseRequestFields,
  parseRequestLine,
  parseResponseFields,
  parseStatusLine,
  type RequestLine,
  type StatusLine,
} from "./http1-head.ts";

export const MAX_HEAD_BYTES = 1024 * 1024;
const [LINE_FEED, CARRIAGE_RETURN] = [10, 13];

type State = "head" | "counted" | "until-close" | "chunk-size" | "chunk" | "chunk-end" | "trailers" | "done";

export class Http1Parser {
  /** Set once a request's head has been read. */
  request: RequestHead | undefined;
  leftover: Uint8Array = NO_BYTES;
  readonly #responseTo: string | undefined;
  #state: State = "head";
  #start: RequestLine | StatusLine | undefined;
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
    if (this.#state === "chunk-end" && !mayBeEmptyLine(bytes, offset, end, this.#lineBytes)) {
      throw new Http1Error("a chunk is longer than its size says");
    }
    if (this.#lineBytes > MAX_HEAD_BYTES) throw new Http1Error("headers are over the limit of 1 MiB");
    this.#line += decodeLatin1(bytes.subarray(offset, end));
    if (lineFeed !== -1) {
      const isBare = !this.#line.endsWith("\r\n");
      // Only a head's lines may end in a bare line feed (RFC 9112, sections 2.2 and 7.1).
      if (isBare && this.#state !== "head" && this.#responseTo === undefined) {
        throw new Http1Error("a line of a chunked body doesn't end with CRLF");
      }
      const line = this.#line.slice(0, isBare ? -1 : -2);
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
      this.#enter("chunk-size");
    } else if (this.#state === "head" && !this.#start) {
      // Judged at once: a peer that speaks something else may never send an empty line.
      if (line !== "") this.#start = this.#responseTo === undefined ? parseRequestLine(line) : parseStatusLine(line);
    } else if (line !== "") {
      this.#lines.push(line);
    } else if (this.#state === "trailers") {
      const trailers = (this.#responseTo === undefined ? parseRequestFields : parseResponseFields)(this.#lines);
      this.#finish(parts, trailers.length > 0 ? { kind: "end", trailers } : { kind: "end" });
    } else if (this.#start) {
      if ("method" in this.#start) this.#onRequest(this.#start, parts);
      else this.#onResponse(this.#start, parts);
    }
  }

  #onRequest({ method, url, version }: RequestLine, parts: Part[]): void {
    const headers = parseRequestFields(this.#lines);
    const framing = requestFraming(version, headers);
    if (method === "CONNECT" && framing !== 0) throw new Http1Error("a CONNECT request has a body");
    this.#startBody(framing, parts);
    this.request = { method, url, version, headers };
  }

  #onResponse({ status, reason, version }: StatusLine, parts: Part[]): void {
    const headers = parseResponseFields(this.#lines);
    parts.push({ kind: "response", status, reason, version, headers });
    if (isInterim(status)) this.#enter("head");
    else if (status === 101) this.#enter("done");
    else this.#startBody(responseFraming(this.#responseTo ?? "", status, headers), parts);
  }

  #startBody(framing: Framing, parts: Part[]): void {
    this.#remaining = typeof framing === "number" ? framing : Number.POSITIVE_INFINITY;
    if (framing === 0) this.#finish(parts, { kind: "end" });
    else if (framing === "chunked") this.#enter("chunk-size");
    else this.#enter(framing === "close" ? "until-close" : "counted");
  }

  #enter(state: State): void {
    this.#state = state;
    this.#start = undefined;
    this.#lines = [];
    this.#lineBytes = 0;
  }

  #finish(parts: Part[], last: Part): void {
    parts.push(last);
    this.#state = "done";
  }
}

/** Whether a line of this size so far, whose latest bytes are these, can still be an empty one. */
function mayBeEmptyLine(bytes: Uint8Array, start: number, end: number, size: number): boolean {
  if (size === 1) return bytes[start] === LINE_FEED || bytes[start] === CARRIAGE_RETURN;
  return size === 2 && bytes[end - 1] === LINE_FEED && (end - start === 1 || bytes[start] === CARRIAGE_RETURN);
}

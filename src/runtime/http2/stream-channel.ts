import { constants, type Http2Stream, type IncomingHttpHeaders, type ServerHttp2Stream } from "node:http2";
import { concatBytes } from "../../model/bytes.ts";
import { messageOf } from "../../model/errors.ts";
import type { Channel, FailurePart, Part, ResponsePart } from "../../model/exchange.ts";
import type { Failure } from "../../model/failure.ts";
import { type Header, isInterim } from "../../model/http.ts";
import { deferred } from "../../model/waiting.ts";
import { receivedHeaders, sendHeaders } from "./header-fields.ts";
import { Inbox } from "./inbox.ts";
import { connectionLost, isConnectionLost, resetCodeOf, streamReset } from "./stream-failures.ts";

const { NGHTTP2_CANCEL, NGHTTP2_FLAG_END_STREAM, NGHTTP2_INTERNAL_ERROR, NGHTTP2_NO_ERROR } = constants;
const BODILESS_STATUSES = [204, 205, 304];

/** What a stream needs of its session. */
export interface StreamOwner {
  /** How the connection ended, if it has. */
  readonly ending: Failure | undefined;
  /** Ends the connection once every other stream is done too. Returns whether that came about in time. */
  lose(channel: StreamChannel, like: Failure): Promise<boolean>;
}

/**
 * One call on an HTTP/2 connection, facing either the program or the server. Every body waits for trailers, with or
 * without any: otherwise `close(code)` ends the body in good order before it resets the stream.
 */
export class StreamChannel implements Channel {
  readonly inbox: Inbox;
  readonly #stream: Http2Stream;
  readonly #owner: StreamOwner;
  readonly #closed = deferred();
  /** Node emits a response on the next tick, and the data that came with it at once. */
  readonly #earlyData: Uint8Array[] = [];
  #receivedTrailers: Header[] | undefined;
  #sent: Promise<void> = Promise.resolve();
  #onSent: (() => void) | undefined;
  #awaitsResponse: boolean;
  #bodiless = false;
  #readEnded = false;
  #writeEnded = false;
  #failed = false;

  private constructor(stream: Http2Stream, owner: StreamOwner, awaitsResponse: boolean) {
    this.inbox = new Inbox(stream);
    this.#stream = stream;
    this.#owner = owner;
    this.#awaitsResponse = awaitsResponse;
    stream.on("data", (bytes: Uint8Array) => this.#onData(bytes));
    stream.on("trailers", (fields: IncomingHttpHeaders, _flags: number, raw?: string[]) => {
      this.#receivedTrailers = receivedHeaders(fields, raw);
    });
    // A stream that is broken off emits "end" too.
    stream.on("end", () => stream.rstCode || owner.ending || this.#awaitsResponse || this.#endInput());
    stream.on("error", () => this.abandon());
    stream.on("close", () => this.abandon());
  }

  static fromProgram(stream: ServerHttp2Stream, owner: StreamOwner, method: string, flags: number): StreamChannel {
    const channel = new StreamChannel(stream, owner, false);
    channel.#bodiless = method === "HEAD";
    if (flags & NGHTTP2_FLAG_END_STREAM) channel.#endInput();
    return channel;
  }

  /** `bodiless`: the request ended with its headers. */
  static toServer(stream: Http2Stream, owner: StreamOwner, bodiless: boolean): StreamChannel {
    const channel = new StreamChannel(stream, owner, true);
    channel.#writeEnded = bodiless;
    const onHead = (fields: IncomingHttpHeaders, flags: number, raw?: string[]): void => {
      const status = Number(fields[":status"]);
      channel.inbox.add({ kind: "response", status, reason: "", version: "2", headers: receivedHeaders(fields, raw) });
      channel.#awaitsResponse = isInterim(status);
      for (const bytes of channel.#earlyData.splice(0)) channel.#onData(bytes);
      if (flags & NGHTTP2_FLAG_END_STREAM) channel.#endInput();
    };
    stream.on("headers", onHead).on("response", onHead);
    return channel;
  }

  /** Resolves when nothing of this stream is left to send. */
  get closed(): Promise<void> {
    return this.#closed.promise;
  }

  read(): Promise<readonly Part[]> {
    return this.inbox.read();
  }

  async write(parts: readonly Part[]): Promise<void> {
    try {
      const body: Uint8Array[] = [];
      for (const [index, part] of parts.entries()) {
        if (this.#failed || this.#writeEnded || this.#stream.destroyed) break;
        if (part.kind === "response") this.#respond(part, parts[index + 1]);
        else if (part.kind === "data") body.push(part.bytes);
        if (body.length > 0 && parts[index + 1]?.kind !== "data") this.#sendData(concatBytes(body.splice(0)));
        if (part.kind === "end") this.#endBody(part.trailers ?? []);
      }
    } catch (error) {
      return this.#fail({ kind: "failure", reason: "protocol", message: messageOf(error) });
    }
    await this.#sent;
    const failure = parts.find((part) => part.kind === "failure");
    if (failure) await this.#breakOff(failure);
  }

  /** The stream or its connection is gone. Unless the call was complete, its reader is told. */
  abandon(): void {
    const { ending } = this.#owner;
    this.inbox.add(ending ? connectionLost(ending) : streamReset(this.#stream.rstCode ?? NGHTTP2_NO_ERROR));
    this.#failed = true;
    this.inbox.close();
    this.#onSent?.();
    this.#closed.resolve();
  }

  refuseIfAfter(lastStream: number): void {
    if ((this.#stream.id ?? Number.POSITIVE_INFINITY) > lastStream)
      this.#fail(streamReset(constants.NGHTTP2_REFUSED_STREAM));
  }

  #onData(bytes: Uint8Array): void {
    if (this.#awaitsResponse) this.#earlyData.push(bytes);
    else if (bytes.length > 0) this.inbox.add({ kind: "data", bytes });
  }

  #respond({ status, headers }: ResponsePart, next: Part | undefined): void {
    const stream = this.#stream as ServerHttp2Stream;
    const block: Header[] = [[":status", String(status)], ...headers];
    if (isInterim(status)) {
      sendHeaders(block, (fields) => stream.additionalHeaders(fields));
      return;
    }
    const endStream = this.#bodiless || BODILESS_STATUSES.includes(status) || (next?.kind === "end" && !next.trailers);
    const options = { endStream, waitForTrailers: !endStream, sendDate: false };
    sendHeaders(block, (fields) => stream.respond(fields, options));
    if (endStream) this.#endOutput();
  }

  #sendData(bytes: Uint8Array): void {
    const { promise, resolve } = deferred();
    this.#stream.write(bytes, () => resolve());
    this.#awaitSending(promise, resolve);
  }

  #endBody(trailers: readonly Header[]): void {
    const { promise, resolve } = deferred();
    this.#stream.once("wantTrailers", () => {
      try {
        sendHeaders(trailers, (fields) => this.#stream.sendTrailers(fields));
      } catch (error) {
        this.#fail({ kind: "failure", reason: "protocol", message: messageOf(error) });
      }
      // Trailers are handed over on the next turn, and a reset must not overtake them.
      setImmediate(() => setImmediate(resolve));
    });
    this.#stream.end();
    this.#awaitSending(promise, resolve);
    this.#endOutput();
  }

  /** A stream that closes doesn't always call its writers back. */
  #awaitSending(sent: Promise<void>, giveUp: () => void): void {
    this.#sent = sent;
    this.#onSent = giveUp;
  }

  #endInput(): void {
    if (this.#readEnded) return;
    this.#readEnded = true;
    this.inbox.add(this.#receivedTrailers ? { kind: "end", trailers: this.#receivedTrailers } : { kind: "end" });
    if (this.#writeEnded) this.inbox.close();
  }

  #endOutput(): void {
    this.#writeEnded = true;
    if (this.#readEnded) this.inbox.close();
  }

  async #breakOff(failure: FailurePart): Promise<void> {
    if (this.#failed || (this.#readEnded && this.#writeEnded)) return;
    this.#failed = true;
    this.inbox.close();
    if (isConnectionLost(failure) && (await this.#owner.lose(this, failure))) return;
    const facesProgram = "respond" in this.#stream;
    const serversCode = this.#writeEnded ? NGHTTP2_NO_ERROR : NGHTTP2_INTERNAL_ERROR;
    this.#reset(resetCodeOf(failure) ?? (facesProgram ? serversCode : NGHTTP2_CANCEL));
  }

  #fail(failure: FailurePart): void {
    this.#failed = true;
    this.inbox.add(failure);
    this.inbox.close();
    this.#reset(NGHTTP2_INTERNAL_ERROR);
  }

  #reset(code: number): void {
    if (!this.#stream.destroyed) this.#stream.close(code);
  }
}

import { concatBytes } from "../../../model/bytes.ts";
import type { Codecs } from "../../../model/codecs.ts";
import type { Channel, Part, ResponsePart } from "../../../model/exchange.ts";
import type { Failure } from "../../../model/failure.ts";
import { isInterim, type RequestHead } from "../../../model/http.ts";
import { deferred } from "../../../model/waiting.ts";
import { namesWebSocket } from "../../../model/websocket.ts";
import { BodyEncoder, encodeRequestHead, encodeResponseHead } from "../../../wire/http1-encoder.ts";
import { keepsAlive, requestFraming, responseFraming } from "../../../wire/http1-framing.ts";
import { Http1Parser } from "../../../wire/http1-parser.ts";
import type { Peer } from "../../../wire/peer.ts";
import { encodeServerMessage, MessageReader } from "../../../wire/websocket-frames.ts";
import { encodeRefusal } from "./own-answer.ts";

/** A last request followed this soon by the end of input is a half-close, and not a program giving up. */
const HALF_CLOSE_MS = 50;

/** One call on an HTTP/1.1 connection, facing either the program or the server. */
export class Http1Channel implements Channel {
  readonly #peer: Peer;
  readonly #request: RequestHead;
  readonly #codecs: Codecs;
  readonly #parser: Http1Parser;
  readonly #finished = deferred();
  readonly #started = performance.now();
  #wake: (() => void) | undefined;
  #unsent: Uint8Array[] = [];
  #encoder = new BodyEncoder(0);
  #keepAlive: boolean;
  #answered = false;
  #upgraded = false;
  #messages: MessageReader | undefined;
  #readEnded = false;
  #writeEnded = false;
  #over = false;

  private constructor(peer: Peer, request: RequestHead, codecs: Codecs, parser: Http1Parser) {
    this.#codecs = codecs;
    this.#peer = peer;
    this.#request = request;
    this.#parser = parser;
    this.#keepAlive = keepsAlive(request.version, request.headers);
  }

  /** Continues a request whose head the parser has read, along with `arrived`. */
  static fromProgram(
    peer: Peer,
    request: RequestHead,
    codecs: Codecs,
    parser: Http1Parser,
    arrived: Part[],
  ): Http1Channel {
    const channel = new Http1Channel(peer, request, codecs, parser);
    channel.#onRead(arrived);
    return channel;
  }

  static toServer(peer: Peer, request: RequestHead, codecs: Codecs, parts: readonly Part[]): Http1Channel {
    const channel = new Http1Channel(peer, request, codecs, new Http1Parser(request.method));
    channel.#unsent = [encodeRequestHead(request)];
    channel.#encoder = new BodyEncoder(requestFraming(request.version, request.headers));
    void channel.write(parts);
    return channel;
  }

  /** Resolves when the call is over. Unless it is then `reusable`, the connection has been ended. */
  get finished(): Promise<void> {
    return this.#finished.promise;
  }

  get reusable(): boolean {
    return this.#over && this.#keepAlive;
  }

  async read(): Promise<readonly Part[]> {
    let parts: Part[] = [];
    while (parts.length === 0 && !this.#over) {
      const awaitsAnswer = this.#readEnded && !this.#upgraded;
      // Input after the message's end belongs to the next call, or to the protocol that the answer switches to.
      if (awaitsAnswer && (this.#peer.hasInput || this.#isHalfClosed())) await this.#nextTurn();
      else if (this.#peer.ending || (this.#peer.hasInput && !awaitsAnswer)) parts = this.#parseInput();
      else await this.#nextInput();
    }
    this.#onRead(parts);
    return parts;
  }

  async write(parts: readonly Part[]): Promise<void> {
    if (this.#over) return;
    const output = this.#unsent.splice(0);
    let failure: Failure | undefined;
    for (const part of parts) {
      if (part.kind === "failure") failure = part;
      else if (part.kind === "message") output.push(encodeServerMessage(part));
      else if (part.kind === "response") {
        output.push(encodeResponseHead(part));
        this.#onResponse(part);
      } else if (part.kind === "end" || !part.passed) {
        this.#encoder.encode(part, output);
        if (part.kind === "end") this.#writeEnded = true;
      }
    }
    const written = this.#peer.write(concatBytes(output));
    if (failure) {
      if (output.length > 0) await written;
      return this.#finish(failure);
    }
    const endsByClosing = this.#encoder.framing === "close" && parts.at(-1)?.kind === "end";
    if (endsByClosing || (this.#writeEnded && this.#readEnded && !this.#upgraded)) this.#finish();
    await written;
  }

  /** Resolves when the call is over, or has switched protocols. */
  #nextTurn(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  /** `Promise.race` with `finished` would hold on to something for every chunk of a long stream. */
  #nextInput(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
      void this.#peer.more().then(resolve);
    });
  }

  #parseInput(): Part[] {
    const { ending, hasInput } = this.#peer;
    if (!hasInput && ending) return this.#parser.close(ending);
    if (this.#upgraded) return this.#upgradedData(this.#peer.take());
    const parts = this.#parser.feed(this.#peer.take());
    this.#peer.unread(this.#parser.leftover);
    const last = parts.at(-1);
    if (last?.kind === "failure" && this.#parser.request && !this.#answered) {
      void this.#peer.write(encodeRefusal(400, "Bad Request", last.message));
    }
    return parts;
  }

  #upgradedData(bytes: Uint8Array): Part[] {
    const { messages, fault } = this.#messages?.feed(bytes) ?? {};
    const data = { kind: "data", bytes, messages } as const;
    if (!fault) return [data];
    // What we can't read is still the program's to judge, so from here on it is kept as plain bytes.
    this.#messages = undefined;
    return [data, { kind: "data", bytes: fault.bytes, passed: true }];
  }

  #onRead(parts: readonly Part[]): void {
    for (const part of parts) {
      if (part.kind === "response") this.#onResponse(part);
      else if (part.kind === "end") this.#readEnded = true;
      else if (part.kind === "failure") this.#finish(part);
    }
    if (this.#readEnded && this.#writeEnded && !this.#upgraded) this.#finish();
  }

  #isHalfClosed(): boolean {
    const fromProgram = this.#parser.request !== undefined;
    const soon = performance.now() - this.#started < HALF_CLOSE_MS;
    return this.#peer.ending?.reason === "closed" && fromProgram && !this.#keepAlive && soon;
  }

  #onResponse({ status, version, headers }: ResponsePart): void {
    if (isInterim(status)) return;
    this.#upgraded = status === 101;
    this.#answered = true;
    if (this.#upgraded) this.#wake?.();
    if (this.#upgraded && namesWebSocket(headers)) {
      this.#messages = new MessageReader(this.#codecs, this.#parser.request ? "client" : "server", headers);
    }
    const framing = this.#upgraded ? "close" : responseFraming(this.#request.method, status, headers);
    this.#keepAlive &&= framing !== "close" && keepsAlive(version, headers);
    if (this.#upgraded || this.#parser.request) this.#encoder = new BodyEncoder(framing);
  }

  #finish(failure?: Failure): void {
    if (this.#over) return;
    this.#over = true;
    if (failure) this.#keepAlive = false;
    if (!this.#keepAlive) this.#peer.end(failure);
    this.#finished.resolve();
    this.#wake?.();
  }
}

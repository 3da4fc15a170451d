import type { IHasher } from "hash-wasm";
import { Blanker } from "../../../match/blanker.ts";
import { tryDecodeBody } from "../../../match/decode-body.ts";
import { fillPlaceholders } from "../../../match/fill-placeholders.ts";
import type { IgnoreRule } from "../../../match/ignore-rule.ts";
import { readContent, significantFields } from "../../../match/read-content.ts";
import { withoutToolResults } from "../../../match/tool-results.ts";
import { decodeUtf8, encodeUtf8 } from "../../../model/bytes.ts";
import type { Codecs } from "../../../model/codecs.ts";
import { type Header, headerValue, type RequestHead } from "../../../model/http.ts";
import type { RequestName } from "../../../model/report.ts";
import type { Content, Field, RequestView } from "../../../model/request-view.ts";
import { type HttpCall, readWhole, requestPieces, sizeOf } from "../../../model/run.ts";
import type { Sanitizer } from "../../../model/sanitizer.ts";
import { type Message, namesWebSocket } from "../../../model/websocket.ts";
import { parseUrlencoded } from "../../../wire/urlencoded.ts";
import { MAX_HELD_BYTES, type RequestBody } from "./request-body.ts";

export interface RequestReaderSettings {
  readonly codecs: Codecs;
  readonly sanitizer?: Sanitizer;
  readonly ignore?: readonly IgnoreRule[];
  readonly ignoreToolResults?: boolean;
  /** SHA-256. With it, a recorded body that is too large to hold is seen as a digest, as a live one is. */
  readonly hasher?: IHasher;
}

/** Headers that ask for a part or a version of something, or that name the operation when the URL doesn't. */
const CONDITION =
  /^(?:(?:content-|if-|x-ms-)?range|if-(?:none-)?match|if-(?:un)?modified-since|x-amz-target|soapaction|x-http-method-override)$/i;

/** Reads requests for what they mean. Recorded and live ones go through the same steps. */
export class RequestReader {
  readonly #options: RequestReaderSettings;
  readonly #blanker: Blanker;

  constructor(options: RequestReaderSettings) {
    this.#options = options;
    this.#blanker = new Blanker(options.ignore ?? []);
  }

  /** The ignore rules that have applied to nothing seen so far. */
  get idleRules(): ReadonlySet<IgnoreRule> {
    return this.#blanker.idle;
  }

  request(head: RequestHead, body: RequestBody): RequestView {
    const content: Content =
      "sha256" in body
        ? { kind: "digest", sha256: body.sha256 }
        : this.read(this.plain(body, head.headers), head.headers, head.url);
    return { ...this.head(head), content };
  }

  call(call: HttpCall): RequestView {
    return this.request(call.request, this.bodyOf(call));
  }

  /** A live request, with a pattern's placeholder wherever this recorded call has one. */
  requestLike(call: HttpCall, head: RequestHead, body: RequestBody): RequestView {
    const [filled, recorded] = [this.filledHead(call.request, head), this.bodyOf(call)];
    if ("sha256" in body || "sha256" in recorded) return this.request(filled, body);
    const plain = fillPlaceholders(this.plain(recorded, call.request.headers), this.plain(body, head.headers));
    return { ...this.head(filled), content: this.read(plain, head.headers, head.url) };
  }

  /** A live message without its credentials, and with the recorded one's placeholders. */
  messageLike(recorded: Message | undefined, { type, bytes }: Message): Message {
    const plain = this.plain(bytes, []);
    return { type, bytes: recorded ? fillPlaceholders(this.plain(recorded.bytes, []), plain) : plain };
  }

  filledHead(recorded: RequestHead, live: RequestHead): RequestHead {
    const url = fillPlaceholders(encodeUtf8(this.name(recorded).url), encodeUtf8(this.name(live).url));
    return { ...live, url: decodeUtf8(url) };
  }

  /** For a report, which must hold no credential. */
  name(request: RequestHead): RequestName {
    const { method, url } = this.#options.sanitizer?.head(request) ?? request;
    return { method, url };
  }

  head(request: RequestHead): Omit<RequestView, "content"> {
    // With all its headers, since the sanitizer learns keys from them.
    const { method, url, headers } = this.#options.sanitizer?.head(request) ?? request;
    const conditions = headers
      .filter(([name]) => CONDITION.test(name))
      .map(([name, value]): Field => [name.toLowerCase(), value]);
    if (namesWebSocket(request.headers)) conditions.push(["upgrade", "websocket"]);
    const mark = url.includes("?") ? url.indexOf("?") : url.length;
    return {
      method,
      location: this.#blanker.text(url.slice(0, mark)),
      query: significantFields(parseUrlencoded(url.slice(mark + 1)), "query", this.#blanker),
      conditions: significantFields(conditions, "header", this.#blanker),
    };
  }

  /** A request's or an answer's body as it was sent, or a WebSocket message, which has no headers. */
  content(bytes: Uint8Array, headers: readonly Header[]): Content {
    return this.read(this.plain(bytes, headers), headers);
  }

  /** For what `plain` gave. A request's `url` may show that it is a model's. */
  read(plain: Uint8Array, headers: readonly Header[], url?: string): Content {
    if (plain.length > MAX_HELD_BYTES) return { kind: "binary", bytes: plain };
    const content = readContent(plain, headerValue(headers, "content-type") ?? "", this.#blanker);
    return this.#options.ignoreToolResults ? withoutToolResults(content, url) : content;
  }

  /** A body without its content encoding or its credentials. */
  plain(bytes: Uint8Array, headers: readonly Header[]): Uint8Array {
    const decoded = tryDecodeBody(bytes, headers, this.#options.codecs) ?? bytes;
    return this.#options.sanitizer?.body(decoded, headers) ?? decoded;
  }

  bodyOf(call: HttpCall): RequestBody {
    const { hasher } = this.#options;
    const pieces = requestPieces(call);
    if (!hasher || sizeOf(pieces) <= MAX_HELD_BYTES) return readWhole(pieces);
    hasher.init();
    for (const piece of pieces) hasher.update(piece.read());
    return { sha256: hasher.digest() };
  }
}

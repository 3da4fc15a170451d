import { Blanker } from "../../../match/blanker.ts";
import { tryDecodeBody } from "../../../match/decode-body.ts";
import { fillPlaceholders, hasPatternPlaceholder } from "../../../match/fill-placeholders.ts";
import type { IgnoreRule } from "../../../match/ignore-rule.ts";
import { readContent, significantFields } from "../../../match/read-content.ts";
import { ResentContent } from "../../../match/resent-content.ts";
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
}

/** Headers that ask for a part or a version of something, or that name the operation when the URL doesn't. */
const CONDITION =
  /^(?:(?:content-|if-|x-ms-)?range|if-(?:none-)?match|if-(?:un)?modified-since|x-amz-target|soapaction|x-http-method-override)$/i;

const PLAIN_JSON = /^application\/json\s*(?:;|$)/i;
const MOST_RECENT = 8;

export interface BodyReading {
  readonly content: Content;
  /** It holds a placeholder for a pattern, which stands for any text of that size. */
  readonly hasGaps: boolean;
}

/** Reads requests for what they mean. Recorded and live ones go through the same steps. */
export class RequestReader {
  readonly #options: RequestReaderSettings;
  readonly #blanker: Blanker;
  readonly #resent: ResentContent;
  /** A request that misses is compared with a few calls, and the next one with most of the same. */
  readonly #recent = new Map<
    RequestBody | HttpCall,
    { readonly revision: number | undefined; readonly content: Content }
  >();

  constructor(options: RequestReaderSettings) {
    this.#options = options;
    this.#blanker = new Blanker(options.ignore ?? []);
    this.#resent = new ResentContent(options.codecs, options.sanitizer);
  }

  /** The ignore rules that have applied to nothing seen so far. */
  get idleRules(): ReadonlySet<IgnoreRule> {
    return this.#blanker.idle;
  }

  request(head: RequestHead, body: RequestBody): RequestView {
    return { ...this.head(head), content: this.body(head, body).content };
  }

  call(call: HttpCall): RequestView {
    return { ...this.head(call.request), content: this.body(call.request, call).content };
  }

  /** Whether its URL or its body holds a placeholder for a pattern. */
  hasGaps(call: HttpCall): boolean {
    return hasPatternPlaceholder(encodeUtf8(this.name(call.request).url)) || this.body(call.request, call).hasGaps;
  }

  /** `source` is a live request's body, or the recorded call that has it. */
  body(head: RequestHead, source: RequestBody | HttpCall): BodyReading {
    const recent = this.#recent.get(source);
    if (recent && recent.revision === this.#resent.revision()) return { content: recent.content, hasGaps: false };
    const body = "seq" in source ? this.bodyOf(source) : source;
    if ("sha256" in body) return { content: { kind: "digest", sha256: body.sha256 }, hasGaps: false };
    const { headers, url } = head;
    const decoded = tryDecodeBody(body, headers, this.#options.codecs) ?? body;
    const isPlainJson = PLAIN_JSON.test(headerValue(headers, "content-type") ?? "") && decoded.length <= MAX_HELD_BYTES;
    const value = isPlainJson && !this.#blanker.readsSource ? this.#resent.read(decoded) : undefined;
    if (value === undefined) {
      const plain = this.#options.sanitizer?.body(decoded, headers) ?? decoded;
      return { content: this.read(plain, headers, url), hasGaps: hasPatternPlaceholder(plain) };
    }
    const content = this.#significant({ kind: "json", value: this.#blanker.json(value) }, url);
    const [oldest] = this.#recent.set(source, { revision: this.#resent.revision(), content }).keys();
    if (oldest && this.#recent.size > MOST_RECENT) this.#recent.delete(oldest);
    return { content, hasGaps: false };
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
    return this.#significant(readContent(plain, headerValue(headers, "content-type") ?? "", this.#blanker), url);
  }

  #significant(content: Content, url: string | undefined): Content {
    return this.#options.ignoreToolResults ? withoutToolResults(content, url) : content;
  }

  /** A body without its content encoding or its credentials. */
  plain(bytes: Uint8Array, headers: readonly Header[]): Uint8Array {
    const decoded = tryDecodeBody(bytes, headers, this.#options.codecs) ?? bytes;
    return this.#options.sanitizer?.body(decoded, headers) ?? decoded;
  }

  /** One that is too large to hold is seen as a digest, as a live one is. */
  bodyOf(call: HttpCall): RequestBody {
    const pieces = requestPieces(call);
    if (sizeOf(pieces) <= MAX_HELD_BYTES) return readWhole(pieces);
    const hasher = this.#options.codecs.sha256();
    for (const piece of pieces) hasher.update(piece.read());
    return { sha256: hasher.digest() };
  }
}

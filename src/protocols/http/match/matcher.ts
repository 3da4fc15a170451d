import { BodyIndex, type Reading } from "../../../match/body-index.ts";
import { CallQueue, queuesBy } from "../../../match/call-queue.ts";
import { canonicalContent, canonicalRoute, contentKeys } from "../../../match/canonical.ts";
import { fillPlaceholders, hasPatternPlaceholder } from "../../../match/fill-placeholders.ts";
import { commonPrefixLength, encodeUtf8, equalBytes } from "../../../model/bytes.ts";
import type { Codecs } from "../../../model/codecs.ts";
import type { RequestHead } from "../../../model/http.ts";
import type { Content } from "../../../model/request-view.ts";
import { type Call, type HttpCall, readWhole, requestPieces, sizeOf } from "../../../model/run.ts";
import type { Message } from "../../../model/websocket.ts";
import type { Match } from "../../answering.ts";
import type { RequestBody } from "./request-body.ts";
import { RequestReader, type RequestReaderSettings } from "./request-reader.ts";

export interface MatcherSettings extends RequestReaderSettings {
  /** The calls that have been given out. The caller adds to it. */
  readonly used: ReadonlySet<Call>;
}

/** Tells which recorded call a request is, by what it means. Repeats are found in recorded order. */
export class Matcher {
  readonly reader: RequestReader;
  readonly codecs: Codecs;
  readonly all: CallQueue<HttpCall>;
  /** Where tool results may differ: a matcher for which they may not. */
  readonly exact: Matcher | undefined;
  readonly #used: ReadonlySet<Call>;
  readonly #byRoute: Map<string, CallQueue<HttpCall>>;
  #byLocation: Map<string, CallQueue<HttpCall>> | undefined;
  /** The calls with a pattern's placeholder in their URL. */
  readonly #withGaps: CallQueue<HttpCall>;
  /** Made for a route only when its next call isn't the very bytes asked for. */
  readonly #byBody = new Map<CallQueue<HttpCall>, BodyIndex<HttpCall>>();
  readonly #routes = new WeakMap<RequestHead, string>();
  readonly #keyOf: (content: Content) => string;

  constructor(calls: readonly HttpCall[], options: MatcherSettings) {
    // Keys that a recording kept are learnt first, so that all of its calls are read as the live ones will be.
    for (const { request } of calls) options.sanitizer?.head(request);
    this.reader = new RequestReader(options);
    this.exact = options.ignoreToolResults ? new Matcher(calls, { ...options, ignoreToolResults: false }) : undefined;
    this.codecs = options.codecs;
    this.#keyOf = contentKeys(options.codecs);
    this.#used = options.used;
    this.#withGaps = new CallQueue(this.#used);
    this.all = new CallQueue(this.#used, [...calls]);
    this.#byRoute = queuesBy(calls, this.#used, ({ request }) => this.#ownRouteOf(request));
    for (const call of calls) if (hasPatternPlaceholder(encodeUtf8(call.request.url))) this.#withGaps.calls.push(call);
  }

  /** The first HTTP call of the recording that hasn't been used. */
  get next(): HttpCall | undefined {
    return this.all.next;
  }

  isUsed(call: HttpCall): boolean {
    return this.#used.has(call);
  }

  /** The recorded calls that can differ from this request only in their bodies. */
  routeOf(request: RequestHead): CallQueue<HttpCall> | undefined {
    const own = this.#byRoute.get(this.#ownRouteOf(request));
    if (own || this.#withGaps.calls.length === 0) return own;
    for (const calls of [this.#withGaps.unused(), this.#withGaps.used()]) {
      for (const { request: recorded } of calls) {
        const route = this.#ownRouteOf(recorded);
        if (this.#ownRouteOf(this.reader.filledHead(recorded, request)) === route) return this.#byRoute.get(route);
      }
    }
    return undefined;
  }

  nextOnRoute(request: RequestHead): HttpCall | undefined {
    return this.routeOf(request)?.next;
  }

  /** The recorded calls with this request's method, and its URL up to the query. */
  callsAt(request: RequestHead): CallQueue<HttpCall> | undefined {
    const locationOf = (head: RequestHead): string => `${head.method} ${this.reader.head(head).location}`;
    this.#byLocation ??= queuesBy(this.all.calls, this.#used, (call) => locationOf(call.request));
    return this.#byLocation.get(locationOf(this.routeOf(request)?.calls[0]?.request ?? request));
  }

  find(request: RequestHead, body: RequestBody): Match<HttpCall> {
    // Of calls that differ only in their tool results, the one with the same results is meant.
    const exact = this.exact?.find(request, body);
    if (exact?.kind === "found") return exact;
    const route = this.routeOf(request);
    if (!route) return { kind: "unknown" };
    const { next } = route;
    if (next && hasBody(next, body, this.codecs)) return { kind: "found", call: next };
    const index = this.#byBody.get(route) ?? new BodyIndex(route, this.#used, (call) => this.#read(call));
    this.#byBody.set(route, index);
    let plain: Uint8Array | undefined;
    const fits = (call: HttpCall): boolean => {
      if ("sha256" in body) return false;
      plain ??= this.reader.plain(body, request.headers);
      return this.#fits(call, request, plain);
    };
    const key = this.#keyOf(this.reader.body(request, body).content);
    const call = index.firstUnused(key, fits);
    if (call) return { kind: "found", call };
    const answers = index.count(key, fits);
    return answers > 0 ? { kind: "used-up", answers } : { kind: "unknown" };
  }

  /** Whether these bytes may yet grow into the request of an unused call. */
  mayBecomeKnown(request: RequestHead, start: Uint8Array): boolean {
    const starts = [start, this.reader.plain(start, request.headers)];
    for (const call of this.routeOf(request)?.unused() ?? []) {
      const recorded = readWhole(requestPieces(call));
      if (starts.some((bytes) => commonPrefixLength(bytes, recorded) === bytes.length)) return true;
    }
    return false;
  }

  isSameMessage(recorded: Message, live: Message): boolean {
    if (recorded.type !== live.type) return false;
    if (equalBytes(recorded.bytes, live.bytes)) return true;
    const [before, filled] = [this.reader.plain(recorded.bytes, []), this.reader.messageLike(recorded, live).bytes];
    if (equalBytes(before, filled)) return true;
    const meaningOf = (bytes: Uint8Array): string => canonicalContent(this.reader.read(bytes, []));
    return live.type === "text" && meaningOf(before) === meaningOf(filled);
  }

  #ownRouteOf(request: RequestHead): string {
    const route = this.#routes.get(request) ?? canonicalRoute(this.reader.head(request));
    this.#routes.set(request, route);
    return route;
  }

  #read(call: HttpCall): Reading {
    const { content, hasGaps } = this.reader.body(call.request, call);
    return { key: this.#keyOf(content), hasGaps };
  }

  /** Whether the live body means the same once it has the recorded one's gaps. */
  #fits(call: HttpCall, { headers, url }: RequestHead, live: Uint8Array): boolean {
    const body = this.reader.bodyOf(call);
    if ("sha256" in body) return false;
    const plain = this.reader.plain(body, call.request.headers);
    const filled = fillPlaceholders(plain, live);
    const recorded = (): Content => this.reader.read(plain, call.request.headers, call.request.url);
    return filled !== live && canonicalContent(this.reader.read(filled, headers, url)) === canonicalContent(recorded());
  }
}

function hasBody(call: HttpCall, body: RequestBody, codecs: Codecs): boolean {
  if ("sha256" in body) return body.sameAs === call;
  const pieces = requestPieces(call);
  if (sizeOf(pieces) !== body.length) return false;
  let at = 0;
  for (const piece of pieces) {
    if (!codecs.holdsAt(body, at, piece.read())) return false;
    at += piece.size;
  }
  return true;
}

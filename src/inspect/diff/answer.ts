import type { IHasher } from "hash-wasm";
import { canonicalContent, canonicalJson } from "../../match/canonical.ts";
import { contentChanges, fieldChanges, firstChanges } from "../../match/difference/content-changes.ts";
import { jsonChanges, stringChanges } from "../../match/difference/json-changes.ts";
import { MAX_HELD_BYTES } from "../../match/request-body.ts";
import type { RequestReader } from "../../match/request-reader.ts";
import { decodeUtf8, encodeUtf8 } from "../../model/bytes.ts";
import type { Change } from "../../model/change.ts";
import type { Side } from "../../model/events.ts";
import { headerValue } from "../../model/http.ts";
import type { Content, Field, Json } from "../../model/request-view.ts";
import { bodyPieces, type Call, readWhole, sizeOf } from "../../model/run.ts";
import { closeStatus } from "../../model/websocket.ts";
import { counted } from "../../model/wording.ts";
import { streamedEvents } from "./stream.ts";

/** The headers and trailers that are part of what an answer says. Most others differ between any two runs. */
const TELLING = /^(?:location|content-range|grpc-status|grpc-message)$/i;
const NORMAL_CLOSES = [null, 1000, 1001];

/** All of a call after its request, apart from timing, chunking and encoding. */
export interface AnswerView {
  /** The status, and how the call failed if it did. */
  readonly outcome: string;
  readonly headers: readonly Field[];
  readonly content: Content;
  /** WebSocket messages from the program and from the server. */
  readonly sent: readonly Json[];
  readonly received: readonly Json[];
}

export function viewAnswer(call: Call, reader: RequestReader, hasher: IHasher): AnswerView {
  const trailers = call.events.flatMap((event) => (event.kind === "end" ? (event.trailers ?? []) : []));
  const headers = [...(call.response?.headers ?? []), ...trailers].filter(([name]) => TELLING.test(name));
  const read = (bytes: Uint8Array): Json => {
    const content = reader.content(bytes, []);
    if (content.kind === "json") return content.value;
    if (content.kind === "text") return content.text;
    return `(${counted(bytes.length, "byte")}, sha256:${hasher.init().update(bytes).digest().slice(0, 16)})`;
  };
  return {
    outcome: outcomeOf(call),
    headers: headers.map(([name, value]): Field => [name.toLowerCase(), value]).sort(),
    content: contentOf(call, reader, hasher, read),
    sent: messagesOf(call, "request", read),
    received: messagesOf(call, "response", read),
  };
}

/** Equal for two answers exactly when there are no changes between them. */
export function canonicalAnswer({ outcome, headers, content, sent, received }: AnswerView): string {
  return canonicalJson([outcome, headers, sent, received]) + canonicalContent(content);
}

export function answerChanges(a: AnswerView, b: AnswerView): Change[] {
  return firstChanges([
    ...stringChanges({ path: "status" }, a.outcome, b.outcome),
    ...fieldChanges(a.headers, b.headers, (name) => ({ path: `header ${name}` })),
    ...firstChanges(oncePerStream(contentChanges(a.content, b.content))),
  ]);
}

export function messageChanges(a: AnswerView, b: AnswerView): Change[] {
  const sides = ["sent", "received"] as const;
  return firstChanges(sides.flatMap((path) => firstChanges(jsonChanges({ path }, a[path], b[path]))));
}

/** Each event of a stream repeats the answer's id and time. Rules apply to one event at a time. */
function* oncePerStream(changes: Iterable<Change>): Generator<Change> {
  const seen = new Set<string>();
  for (const change of changes) {
    const key = JSON.stringify([change.path.replace(/^events\[\d+\]\./, ""), change.excerpts]);
    if (seen.has(key)) continue;
    seen.add(key);
    yield change.ignore ? { ...change, ignore: change.ignore.replace(/^events\[\*\]\./, "") } : change;
  }
}

function outcomeOf({ response, failure, finished }: Call): string {
  // How a WebSocket's connection is torn down is a matter of timing.
  if (response?.status === 101) return "101";
  const trouble = failure?.side === "request" ? "the program gave up" : failure?.reason;
  return [response?.status, finished ? trouble : "unfinished"].filter(Boolean).join(", then ");
}

function contentOf(call: Call, reader: RequestReader, hasher: IHasher, read: (bytes: Uint8Array) => Json): Content {
  const pieces = bodyPieces(call, "response");
  if (sizeOf(pieces) > MAX_HELD_BYTES) {
    hasher.init();
    for (const piece of pieces) hasher.update(piece.read());
    return { kind: "digest", sha256: hasher.digest() };
  }
  const [bytes, headers] = [readWhole(pieces), call.response?.headers ?? []];
  const isStream = /^text\/event-stream/i.test(headerValue(headers, "content-type") ?? "");
  const events = isStream
    ? streamedEvents(decodeUtf8(reader.plain(bytes, headers)), (data) => read(encodeUtf8(data)))
    : [];
  return events.length > 0 ? { kind: "json", value: new Map([["events", events]]) } : reader.content(bytes, headers);
}

/** Pings and an ordinary close come and go with timing. */
function messagesOf(call: Call, side: Side, read: (bytes: Uint8Array) => Json): Json[] {
  return call.events.flatMap((event): Json[] => {
    if (event.kind !== "message" || event.side !== side || event.type === "ping" || event.type === "pong") return [];
    if (event.type !== "close") return [read(event.bytes.read())];
    const { code, reason } = closeStatus(event.bytes.read());
    return NORMAL_CLOSES.includes(code) ? [] : [`(close ${code} ${reason})`];
  });
}

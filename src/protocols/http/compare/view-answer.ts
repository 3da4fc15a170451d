import { type AnswerView, describeCallOutcome } from "../../../match/difference/answer-changes.ts";
import { encodeUtf8 } from "../../../model/bytes.ts";
import type { Codecs } from "../../../model/codecs.ts";
import type { Side } from "../../../model/events.ts";
import { headerValue } from "../../../model/http.ts";
import type { Content, Field, Json } from "../../../model/request-view.ts";
import { bodyPieces, type HttpCall, hasTooManyMessageBytes, readWhole, sizeOf } from "../../../model/run.ts";
import { closeStatus } from "../../../model/websocket.ts";
import { counted } from "../../../model/wording.ts";
import { MAX_HELD_BYTES } from "../match/request-body.ts";
import type { RequestReader } from "../match/request-reader.ts";
import { eventsIn } from "./event-framings.ts";
import { streamedEvents } from "./streamed-events.ts";

/** The headers and trailers that are part of what an answer says. Most others differ between any two runs. */
const TELLING = /^(?:location|content-range|grpc-status|grpc-message)$/i;
const NORMAL_CLOSES = [null, 1000, 1001];

export function viewAnswer(call: HttpCall, reader: RequestReader, codecs: Codecs): AnswerView {
  const trailers = call.events.flatMap((event) => (event.kind === "end" ? (event.trailers ?? []) : []));
  const headers = [...(call.response?.headers ?? []), ...trailers].filter(([name]) => TELLING.test(name));
  const byHash = (bytes: Uint8Array): Json =>
    `(${counted(bytes.length, "byte")}, sha256:${codecs.sha256().update(bytes).digest().slice(0, 16)})`;
  const read = (bytes: Uint8Array): Json => {
    const content = reader.content(bytes, []);
    if (content.kind === "json") return content.value;
    if (content.kind === "text") return content.text;
    return byHash(bytes);
  };
  const readMessage = hasTooManyMessageBytes(call) ? byHash : read;
  return {
    // How a WebSocket's connection is torn down is a matter of timing.
    outcome: call.response?.status === 101 ? "101" : describeCallOutcome(call, call.response?.status),
    headers: headers.map(([name, value]): Field => [name.toLowerCase(), value]).sort(),
    content: contentOf(call, reader, codecs, read),
    sent: messagesOf(call, "request", readMessage),
    received: messagesOf(call, "response", readMessage),
  };
}

function contentOf(call: HttpCall, reader: RequestReader, codecs: Codecs, read: (bytes: Uint8Array) => Json): Content {
  const pieces = bodyPieces(call, "response");
  if (sizeOf(pieces) > MAX_HELD_BYTES) {
    const hasher = codecs.sha256();
    for (const piece of pieces) hasher.update(piece.read());
    return { kind: "digest", sha256: hasher.digest() };
  }
  const [bytes, headers] = [readWhole(pieces), call.response?.headers ?? []];
  const texts = eventsIn(headerValue(headers, "content-type") ?? "", () => reader.plain(bytes, headers));
  const events = streamedEvents(texts, (data) => read(encodeUtf8(data)));
  return events.length > 0 ? { kind: "json", value: new Map([["events", events]]) } : reader.content(bytes, headers);
}

/** Pings and an ordinary close come and go with timing. */
function messagesOf(call: HttpCall, side: Side, read: (bytes: Uint8Array) => Json): Json[] {
  return call.events.flatMap((event): Json[] => {
    if (event.kind !== "message" || event.side !== side || event.type === "ping" || event.type === "pong") return [];
    if (event.type !== "close") return [read(event.bytes.read())];
    const { code, reason } = closeStatus(event.bytes.read());
    return NORMAL_CLOSES.includes(code) ? [] : [`(close ${code} ${reason})`];
  });
}

// MCP spreads one exchange over several HTTP calls, so a call's part in it shows only beside the others.
import { decodeUtf8 } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import { headerValue } from "../model/http.ts";
import { type Call, type HttpCall, isHttp, requestPieces } from "../model/run.ts";
import { contentEncodings } from "../wire/content-encoding.ts";
import { timedServerSentEvents } from "../wire/server-sent-events.ts";
import { type Fields, parseObjects, spelled, stringOf } from "./fields.ts";
import { plainBytes, readPayloads, responseBody, withinLimits } from "./payloads.ts";
import { RequestObjects } from "./request-objects.ts";

/** Tells MCP from other JSON-RPC services. */
const MCP_METHOD =
  /^(?:initialize|server\/discover|(?:tools|resources|prompts|completion|logging|subscriptions|notifications)\/.+)$/;
const SNIFFED_BYTES = 256;
/** An address whose first so many POSTs hold no JSON-RPC is no MCP server, and its later ones aren't read. */
const MOST_OTHER_POSTS = 20;

/** A POST that carries one message. */
export interface McpMessage {
  readonly kind: "message";
  readonly message: Fields;
  /** The answer to a request, wherever it came. */
  readonly answer: Fields | undefined;
  /** Set if that was on another call's stream: milliseconds into the run. */
  readonly answeredAt?: number;
}

/** `listen` is a GET for the server's own messages, and `leave` the DELETE that ends a session. */
export type McpPart = McpMessage | { readonly kind: "listen" | "leave" };

/** What each call to an MCP server is, by its `seq`. */
export function mcpOverHttp(calls: readonly Call[], codecs: Codecs): Map<number, McpPart> {
  const own = calls.filter(isHttp).filter(({ request }) => request.role !== "served");
  const otherPosts = new Map<string, number>();
  const posts = own.flatMap((call) => {
    const { method, url } = call.request;
    const others = otherPosts.get(url) ?? 0;
    if (method !== "POST" || others === MOST_OTHER_POSTS) return [];
    const message = withinLimits(() => messageIn(call, codecs));
    otherPosts.set(url, message ? Number.NEGATIVE_INFINITY : others + 1);
    return message ? [{ call, message }] : [];
  });
  const servers = new Set(
    posts.filter(({ message }) => MCP_METHOD.test(stringOf(message.method) ?? "")).map(({ call }) => call.request.url),
  );
  const parts = new Map<number, McpPart>();
  if (servers.size === 0) return parts;
  const waiting = new Map<string, { call: HttpCall; message: Fields }[]>();
  for (const { call, message } of posts) {
    if (!servers.has(call.request.url)) continue;
    const isRequest = "method" in message && "id" in message;
    const answer = isRequest ? withinLimits(() => ownAnswer(call, message, codecs)) : undefined;
    parts.set(call.seq, { kind: "message", message, answer });
    if (!isRequest || answer || (call.response?.status ?? 0) >= 300) continue;
    const key = keyOf(call.request.url, call, message);
    if (!waiting.get(key)?.push({ call, message })) waiting.set(key, [{ call, message }]);
  }
  for (const call of own) {
    const { method, url, headers } = call.request;
    if (method === "DELETE" && servers.has(url)) parts.set(call.seq, { kind: "leave" });
    if (method !== "GET") continue;
    const isStream = /event-stream/i.test(headerValue(call.response?.headers ?? [], "content-type") ?? "");
    if (!servers.has(url) && !isStream && !/event-stream/i.test(headerValue(headers, "accept") ?? "")) continue;
    const events = withinLimits(() => eventsIn(call, codecs)) ?? [];
    // In the transport of 2024, the stream has an address of its own, and begins by naming the one for POSTs.
    const named = events[0]?.name === "endpoint" ? resolved(events[0].data, url) : undefined;
    if (!servers.has(named ?? url)) continue;
    parts.set(call.seq, { kind: "listen" });
    for (const { data, time } of events) {
      const answer = parseObjects(data).find((message) => !("method" in message));
      const askers = (answer && waiting.get(keyOf(named ?? url, call, answer))) ?? [];
      const at = askers.findLastIndex((asker) => asker.call.request.time <= time);
      const [asker] = at === -1 ? [] : askers.splice(at, 1);
      if (asker) parts.set(asker.call.seq, { kind: "message", message: asker.message, answer, answeredAt: time });
    }
  }
  return parts;
}

/** Notifications may come first, and so may the server's own requests, whose ids can equal ours. */
export function answerTo(request: Fields, messages: readonly Fields[]): Fields | undefined {
  return messages.find((message) => spelled(message.id) === spelled(request.id) && !("method" in message));
}

/** Each session numbers its requests by itself. */
function keyOf(server: string, { request }: HttpCall, { id }: Fields): string {
  return JSON.stringify([server, headerValue(request.headers, "mcp-session-id"), spelled(id)]);
}

function messageIn(call: HttpCall, codecs: Codecs): Fields | undefined {
  const pieces = requestPieces(call);
  // Prompts are most of a file, and aren't parsed again. SDKs put this member before the parameters or after them.
  const ends = [
    pieces[0]?.read().subarray(0, SNIFFED_BYTES),
    ...pieces.slice(-2).map((piece) => piece.read().subarray(-SNIFFED_BYTES)),
  ];
  if (!ends.some((bytes) => bytes && decodeUtf8(bytes).includes('"jsonrpc"'))) return undefined;
  const message = new RequestObjects(codecs).of(call);
  return message?.jsonrpc === "2.0" ? message : undefined;
}

function ownAnswer(call: HttpCall, request: Fields, codecs: Codecs): Fields | undefined {
  return answerTo(request, readPayloads(responseBody(call), codecs).objects);
}

function eventsIn(call: HttpCall, codecs: Codecs): ReturnType<typeof timedServerSentEvents> {
  const headers = call.response?.headers ?? [];
  const chunks = call.events.flatMap((event) => (event.kind === "data" && event.side === "response" ? [event] : []));
  const whole = plainBytes({ pieces: chunks.map(({ bytes }) => bytes), headers }, codecs);
  return timedServerSentEvents(
    contentEncodings(headers).length === 0
      ? chunks.map(({ bytes, time }) => ({ bytes: bytes.read(), time }))
      : [{ bytes: whole, time: chunks.at(-1)?.time ?? 0 }],
  );
}

function resolved(reference: string, base: string): string | undefined {
  return URL.canParse(reference, base) ? new URL(reference, base).href : undefined;
}

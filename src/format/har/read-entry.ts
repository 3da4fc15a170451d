import * as v from "valibot";
import { formatEndpoint, formatOrigin, splitUrl } from "../../model/address.ts";
import { decodeUtf8, encodeUtf8 } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import { FAILURE_REASONS, type FailureReason } from "../../model/failure.ts";
import type { HttpVersion } from "../../model/http.ts";
import { MESSAGE_TYPES } from "../../model/websocket.ts";
import { responseFraming } from "../../wire/http1-framing.ts";
import { fitRequest, fitResponse, headText } from "../conversion/fit-headers.ts";
import { base64, FieldError, listOf, number, parseAt, text } from "../conversion/json-schemas.ts";
import type { TimedMessage, WholeCall } from "../conversion/whole-call.ts";
import {
  ENTRY,
  ENTRY_HEAD,
  type HarEntry,
  type HarEntryHead,
  SOCKET_MESSAGE,
  SOCKET_MESSAGE_HEAD,
} from "./har-schema.ts";
import { OPCODES } from "./opcodes.ts";
import { readMessage } from "./read-message.ts";

export interface HarCall extends WholeCall {
  readonly lostRequest: boolean;
  readonly lostResponse: boolean;
}

/** By the words in browsers' error codes. */
const REASONS: readonly (readonly [RegExp, FailureReason])[] = [
  [/REFUSED/i, "refused"],
  [/NOT_RESOLVED|UNKNOWN_HOST/i, "unresolved"],
  [/UNREACHABLE|DISCONNECTED/i, "unreachable"],
  [/TIMED_?OUT/i, "timeout"],
  [/CERT/i, "certificate"],
  [/SSL/i, "tls"],
  [/CLOSED|EMPTY_RESPONSE|INCOMPLETE|LENGTH_MISMATCH/i, "closed"],
];
const CANCELLED = /ERR_ABORTED|BINDING_ABORTED/i;

/** Undefined for an entry that is no HTTP call, such as a `data:` URL or a proxy's tunnel. */
export function readEntry(saved: unknown, place: string, codecs: Codecs): HarCall | undefined {
  const known = parseAt(place, ENTRY_HEAD, saved);
  const method = known.request.method.toUpperCase();
  const status = Math.max(0, known.response.status);
  const failure = savedFailure(known.response, status);
  if (method === "CONNECT" && !failure) return undefined;
  const url = urlOf(known.request.url, `${place}.request.url`, method);
  if (url === undefined) return undefined;
  const entry = parseAt(place, ENTRY, saved);
  const { request, response } = entry;
  const sent = readMessage(request, `${place}.request`);
  const received = readMessage(response, `${place}.response`);
  const isAnswered = status >= 100;
  const answer = { ...received, cutShort: failure !== undefined };
  const head = { status, reason: headText(response.statusText), version: versionOf(response) };
  return {
    ...timesOf(entry),
    request: { method, url, version: versionOf(request), ...fitRequest(sent, codecs) },
    response: isAnswered ? { ...head, ...fitResponse(method, status, answer, codecs) } : undefined,
    messages: status === 101 ? messagesOf(entry, place) : undefined,
    failure,
    lostRequest: sent.lost,
    lostResponse: received.lost && isAnswered && responseFraming(method, status, []) !== 0,
  };
}

/** As a client would have sent it: without a fragment or a user, and in ASCII. */
function urlOf(saved: unknown, place: string, method: string): string | undefined {
  const written = parseAt(place, text, saved).trim();
  if (/^(?!https?:|wss?:)[a-z][a-z0-9+-]*:(?!\d+$)/i.test(written)) return undefined;
  const absolute = written.includes("://") || method !== "CONNECT" ? written : `https://${written}`;
  const http = absolute.replace(/^ws/i, "http").replace(/#.*/s, "");
  const url = splitUrl(http) ?? (URL.canParse(http) ? splitUrl(new URL(http).href) : undefined);
  if (!url) throw new FieldError(`${place} isn't an absolute URL`);
  if (method === "CONNECT") return formatEndpoint(url);
  const target = decodeUtf8(encodeUtf8(url.target)).replace(/[^!-~]+/g, encodeURIComponent);
  return formatOrigin(url.scheme, url) + target;
}

/** HTTP/3 is replayed as HTTP/2 is. */
function versionOf({ httpVersion: written }: { httpVersion: string }): HttpVersion {
  if (/^(h|http\/)[23]/i.test(written)) return "2";
  return written.endsWith("1.0") ? "1.0" : "1.1";
}

function timesOf({
  startedDateTime: started,
  timings,
  time,
}: HarEntry): Pick<WholeCall, "started" | "answered" | "ended"> {
  // A phase that doesn't apply is saved as -1.
  const phases = Object.values(timings).reduce((sum, phase) => sum + Math.max(0, phase), 0);
  const ended = started + (time >= 0 ? time : phases);
  return { started, answered: Math.max(started, ended - Math.max(0, timings.receive)), ended };
}

function savedFailure(response: HarEntryHead["response"], status: number): WholeCall["failure"] {
  const error = response._error ?? response._failureText;
  const message = typeof error === "string" ? error : "";
  const exact = FAILURE_REASONS.find((reason) => reason === response._failure.reason);
  const side = response._failure.side === "request" ? "request" : "response";
  if (exact) return { side, reason: exact, message };
  // Browsers also say "aborted" of an answer whose body the page didn't read.
  if (status >= 100 && (message === "" || CANCELLED.test(message))) return undefined;
  if (CANCELLED.test(message)) return { side: "request", reason: "closed", message };
  const reason = REASONS.find(([words]) => words.test(message))?.[1] ?? "reset";
  return { side, reason, message: message || "the HAR has no answer" };
}

function messagesOf(entry: HarEntry, entryPlace: string): TimedMessage[] {
  const itemsOf = (member: "_webSocketMessages" | "_webSocketControl") =>
    parseAt(`${entryPlace}.${member}`, listOf(v.unknown()), entry[member]).map((saved, index) => {
      const place = `${entryPlace}.${member}[${index}]`;
      return { saved, place, ...parseAt(place, SOCKET_MESSAGE_HEAD, saved) };
    });
  const listed = itemsOf("_webSocketMessages");
  for (const control of itemsOf("_webSocketControl"))
    listed.splice(parseAt(`${control.place}.position`, number(), control.position), 0, control);
  return listed.flatMap(({ saved, place, opcode }) => {
    const type = MESSAGE_TYPES.find((candidate) => OPCODES[candidate] === opcode);
    if (!type) return [];
    const { data, type: direction, time } = parseAt(place, SOCKET_MESSAGE, saved);
    const bytes = type === "text" ? encodeUtf8(data) : parseAt(`${place}.data`, base64, data);
    return [{ type, bytes, side: direction.toLowerCase() === "send" ? "request" : "response", time: time * 1000 }];
  });
}

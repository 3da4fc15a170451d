import * as v from "valibot";
import { formatEndpoint, formatOrigin, splitUrl } from "../../model/address.ts";
import { decodeUtf8, encodeUtf8 } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import { FAILURE_REASONS, type FailureReason } from "../../model/failure.ts";
import { type HttpVersion, headerValue } from "../../model/http.ts";
import { MESSAGE_TYPES, namesWebSocket } from "../../model/websocket.ts";
import { responseFraming } from "../../wire/http1-framing.ts";
import { fitRequest, fitResponse, headText, unpackedLength } from "../conversion/fit-headers.ts";
import { base64, FieldError, listOf, number, parseAt, text } from "../conversion/json-schemas.ts";
import type { Shortfall } from "../conversion/shortfall.ts";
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
import { type HarMessage, readMessage } from "./read-message.ts";
import { UNFINISHED } from "./unfinished.ts";

export interface HarCall extends WholeCall {
  readonly missingRequest: Shortfall | undefined;
  readonly missingResponse: Shortfall | undefined;
  /** A body was saved as text that it wasn't. */
  readonly garbled: boolean;
  /** A WebSocket, from a tool that saves no messages. */
  readonly lacksMessages: boolean;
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
const REDIRECTS = [301, 302, 303, 307, 308];
/** Stands for a request body that wasn't saved, so that a request without one doesn't match. */
const UNSAVED_BODY = encodeUtf8("[the HAR lacks this body]");

/**
 * Undefined for an entry that is no HTTP call, such as a `data:` URL or a proxy's tunnel. `isOurs` says that `export` wrote
 * the file.
 */
export function readEntry(saved: unknown, place: string, codecs: Codecs, isOurs: boolean): HarCall | undefined {
  const known = parseAt(place, ENTRY_HEAD, saved);
  const method = known.request.method.toUpperCase();
  const status = Math.max(0, known.response.status);
  const failure = savedFailure(known.response, status);
  if (method === "CONNECT" && !failure) return undefined;
  const url = urlOf(known.request.url, `${place}.request.url`, method);
  if (url === undefined) return undefined;
  const entry = parseAt(place, ENTRY, saved);
  const { request, response } = entry;
  const sent = readMessage(request, `${place}.request`, { lengthMayDiffer: isOurs });
  const received = readMessage(response, `${place}.response`, {
    lengthMayDiffer: isOurs || failure !== undefined,
    cancelled: CANCELLED.test(errorText(known.response)),
  });
  const isAnswered = status >= 100;
  const hasBody = isAnswered && responseFraming(method, status, []) !== 0;
  const missingResponse = hasBody ? missingOnceUnpacked(received, codecs) : undefined;
  // Browsers never save a redirect's body, and clients don't read it.
  const isRedirect = REDIRECTS.includes(status) && headerValue(received.headers, "location") !== undefined;
  const unfinished = (missingResponse !== undefined && !isRedirect) || failure?.message === UNFINISHED.message;
  const answer = { ...received, cutShort: failure !== undefined || unfinished };
  const isUnsaved = sent.missing?.saved === 0 && method !== "GET" && method !== "HEAD";
  const question = isUnsaved ? { ...sent, body: UNSAVED_BODY } : sent;
  const head = { status, reason: headText(response.statusText), version: versionOf(response) };
  return {
    ...timesOf(entry),
    request: { method, url, version: versionOf(request), ...fitRequest(question, codecs) },
    response: isAnswered ? { ...head, ...fitResponse(method, status, answer, codecs) } : undefined,
    messages: status === 101 ? messagesOf(entry, place) : undefined,
    failure,
    unfinished,
    missingRequest: sent.missing,
    missingResponse,
    garbled: sent.garbled || (hasBody && received.garbled),
    lacksMessages: status === 101 && namesWebSocket(received.headers) && entry._webSocketMessages === undefined,
  };
}

/** `size` is that of the decoded body, so one that was saved compressed only seems short. */
function missingOnceUnpacked(message: HarMessage, codecs: Codecs): Shortfall | undefined {
  const { missing } = message;
  if (!missing) return undefined;
  const length = unpackedLength(message, codecs);
  return length === missing.whole || length === Infinity ? undefined : missing;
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

function errorText(response: HarEntryHead["response"]): string {
  const error = response._error ?? response._failureText;
  return typeof error === "string" ? error : "";
}

function savedFailure(response: HarEntryHead["response"], status: number): WholeCall["failure"] {
  const message = errorText(response);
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

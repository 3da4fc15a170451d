import { formatEndpoint, formatOrigin, splitUrl } from "../../model/address.ts";
import { decodeUtf8, encodeUtf8 } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import { FAILURE_REASONS, type FailureReason } from "../../model/failure.ts";
import type { HttpVersion } from "../../model/http.ts";
import { MESSAGE_TYPES } from "../../model/websocket.ts";
import { responseFraming } from "../../wire/http1-framing.ts";
import { fitRequest, fitResponse, headText } from "../conversion/fit-headers.ts";
import type { JsonField } from "../conversion/json-field.ts";
import type { TimedMessage, WholeCall } from "../conversion/whole-call.ts";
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
export function readEntry(entry: JsonField, codecs: Codecs): HarCall | undefined {
  const [request, response] = [entry.at("request"), entry.at("response")];
  const method = request.at("method").httpMethod().toUpperCase();
  const status = Math.max(0, response.at("status").integer(-1, 999, 0));
  const failure = savedFailure(response, status);
  if (method === "CONNECT" && !failure) return undefined;
  const url = urlOf(request.at("url"), method);
  if (url === undefined) return undefined;
  const sent = readMessage(request, request.at("postData"));
  const received = readMessage(response, response.at("content"));
  const isAnswered = status >= 100;
  const answer = { ...received, cutShort: failure !== undefined };
  const head = { status, reason: headText(response.at("statusText").text("")), version: versionOf(response) };
  return {
    ...timesOf(entry),
    request: { method, url, version: versionOf(request), ...fitRequest(sent, codecs) },
    response: isAnswered ? { ...head, ...fitResponse(method, status, answer, codecs) } : undefined,
    messages: status === 101 ? messagesOf(entry) : undefined,
    failure,
    lostRequest: sent.lost,
    lostResponse: received.lost && isAnswered && responseFraming(method, status, []) !== 0,
  };
}

/** As a client would have sent it: without a fragment or a user, and in ASCII. */
function urlOf(field: JsonField, method: string): string | undefined {
  const written = field.text().trim();
  if (/^(?!https?:|wss?:)[a-z][a-z0-9+-]*:(?!\d+$)/i.test(written)) return undefined;
  const absolute = written.includes("://") || method !== "CONNECT" ? written : `https://${written}`;
  const http = absolute.replace(/^ws/i, "http").replace(/#.*/s, "");
  const url = splitUrl(http) ?? (URL.canParse(http) ? splitUrl(new URL(http).href) : undefined);
  if (!url) throw field.wrong("an absolute URL");
  if (method === "CONNECT") return formatEndpoint(url);
  const target = decodeUtf8(encodeUtf8(url.target)).replace(/[^!-~]+/g, encodeURIComponent);
  return formatOrigin(url.scheme, url) + target;
}

/** HTTP/3 is replayed as HTTP/2 is. */
function versionOf(message: JsonField): HttpVersion {
  const written = message.at("httpVersion").text("");
  if (/^(h|http\/)[23]/i.test(written)) return "2";
  return written.endsWith("1.0") ? "1.0" : "1.1";
}

function timesOf(entry: JsonField): Pick<WholeCall, "started" | "answered" | "ended"> {
  const started = entry.at("startedDateTime").timestamp();
  const phase = (name: string): number => Math.max(0, entry.at("timings").at(name).number(0));
  const phases = ["blocked", "dns", "connect", "send", "wait", "receive"].reduce((sum, name) => sum + phase(name), 0);
  const time = entry.at("time").number(-1);
  const ended = started + (time >= 0 ? time : phases);
  return { started, answered: Math.max(started, ended - phase("receive")), ended };
}

function savedFailure(response: JsonField, status: number): WholeCall["failure"] {
  const { value: error } = response.at("_error").exists ? response.at("_error") : response.at("_failureText");
  const message = typeof error === "string" ? error : "";
  const exact = FAILURE_REASONS.find((reason) => reason === response.at("_failure").at("reason").value);
  const side = response.at("_failure").at("side").value === "request" ? "request" : "response";
  if (exact) return { side, reason: exact, message };
  // Browsers also say "aborted" of an answer whose body the page didn't read.
  if (status >= 100 && (message === "" || CANCELLED.test(message))) return undefined;
  if (CANCELLED.test(message)) return { side: "request", reason: "closed", message };
  const reason = REASONS.find(([words]) => words.test(message))?.[1] ?? "reset";
  return { side, reason, message: message || "the HAR has no answer" };
}

function messagesOf(entry: JsonField): TimedMessage[] {
  const listed = entry.at("_webSocketMessages").items();
  for (const control of entry.at("_webSocketControl").items())
    listed.splice(control.at("position").number(), 0, control);
  return listed.flatMap((message) => {
    const type = MESSAGE_TYPES.find((candidate) => OPCODES[candidate] === message.at("opcode").number(1));
    if (!type) return [];
    const data = message.at("data");
    const bytes = type === "text" || !data.exists ? encodeUtf8(data.text("")) : data.base64();
    const side = message.at("type").text().toLowerCase() === "send" ? "request" : "response";
    return [{ type, bytes, side, time: message.at("time").number(0) * 1000 }];
  });
}

import { formatOrigin, parseEndpoint } from "../../model/address.ts";
import { decodeUtf8, encodeBase64, encodeLatin1, textOf } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { Side } from "../../model/events.ts";
import { type Header, headerValue } from "../../model/http.ts";
import { type Call, durationOf, type HttpCall, type Run } from "../../model/run.ts";
import { VERSION } from "../../model/version.ts";
import { namesWebSocket } from "../../model/websocket.ts";
import { callNumbers } from "../../model/wording.ts";
import { connection } from "../../protocols/connection/connection.ts";
import { requiresForCalls } from "../../protocols/features.ts";
import { toConnectRequest } from "../failed-connection.ts";
import { exportBody } from "./export-body.ts";
import { OPCODES } from "./opcodes.ts";
import { UNFINISHED } from "./unfinished.ts";

type Members = Record<string, unknown>;

/** A HAR 1.2 document. Its `entries` is a generator, so that only one call's bodies are in memory at a time. */
export function exportHar(run: Run, codecs: Codecs, onWarning: (message: string) => void): Members {
  function* entries(): Generator<Members> {
    const leftOut = new Map<string, number[]>();
    for (const call of run.calls) {
      const { request: opening } = call;
      const request =
        opening.kind === "open" && opening.protocol === connection.name ? toConnectRequest(opening) : opening;
      if (request.kind === "request") yield entryOf({ ...call, request }, run.start.startedAt, codecs, onWarning);
      else if (!leftOut.get(request.protocol)?.push(call.seq)) leftOut.set(request.protocol, [call.seq]);
    }
    for (const [protocol, seqs] of leftOut)
      onWarning(
        `${callNumbers(seqs)} ${seqs.length === 1 ? "is" : "are"} left out, since a HAR file can't hold ${protocol} calls`,
      );
  }
  const comment = run.id ?? "an unfinished run";
  const creator = { name: "codeinstances", version: VERSION };
  return { log: { version: "1.2", creator, comment, _requires: requiresForCalls(run.start), entries: entries() } };
}

/** A failed connection is written as a CONNECT. */
export function fitsInHar({ request }: Call): boolean {
  return request.kind === "request" || request.protocol === connection.name;
}

function entryOf(call: HttpCall, startedAt: number, codecs: Codecs, onWarning: (message: string) => void): Members {
  const { request, response, failure } = call;
  const sent = exportBody(call, "request", codecs, onWarning);
  const received = exportBody(call, "response", codecs, onWarning);
  const { size: _, compression: __, encoding, ...postData } = sent.content;
  const isWebSocket = namesWebSocket(request.headers);
  const trouble = failure ?? (call.finished ? undefined : UNFINISHED);
  return {
    startedDateTime: new Date(startedAt + request.time).toISOString(),
    time: durationOf(call),
    request: {
      method: request.method,
      url: isWebSocket ? request.url.replace(/^http/, "ws") : absoluteUrl(call),
      ...headOf(call, "request"),
      queryString: pairs(new URLSearchParams(/\?(.*)/s.exec(request.url)?.[1])),
      bodySize: sent.bodySize,
      postData: sent.bodySize > 0 ? { text: "", ...postData, _encoding: encoding } : undefined,
    },
    response: {
      status: response?.status ?? 0,
      statusText: headerText(response?.reason ?? ""),
      ...headOf(call, "response"),
      redirectURL: headerText(headerValue(response?.headers ?? [], "location") ?? ""),
      bodySize: response ? received.bodySize : -1,
      content: received.content,
      _error: trouble?.message,
      _failure: trouble && { side: trouble.side, reason: trouble.reason },
    },
    cache: {},
    timings: timingsOf(call),
    ...(isWebSocket && webSocketMembers(call, startedAt)),
  };
}

/** A connection that failed before any request has only `host:port`. */
function absoluteUrl({ request }: HttpCall): string {
  const endpoint = parseEndpoint(request.url);
  return endpoint ? `${formatOrigin(endpoint.port === 80 ? "http" : "https", endpoint)}/` : request.url;
}

function headOf(call: HttpCall, side: Side): Members {
  const { version = call.request.version, headers = [] } = call[side] ?? {};
  const trailers = call.events.flatMap((event) =>
    event.kind === "end" && event.side === side ? (event.trailers ?? []) : [],
  );
  const plain = headers.filter((header) => !isRareEncoding(header, headers));
  return {
    httpVersion: version === "2" ? "http/2.0" : `HTTP/${version}`,
    cookies: [],
    headers: headerPairs(plain),
    _headers: plain.length < headers.length ? headerPairs(headers) : undefined,
    headersSize: -1,
    _trailers: trailers.length > 0 ? headerPairs(trailers) : undefined,
  };
}

/** mitmproxy refuses a whole file for one content encoding that it doesn't know, or for two in a row. */
function isRareEncoding([name, value]: Header, headers: readonly Header[]): boolean {
  if (!isEncoding([name, value])) return false;
  return !/^(gzip|deflate|br|zstd|identity)$/i.test(value) || headers.filter(isEncoding).length > 1;
}

function isEncoding([name]: Header): boolean {
  return name.toLowerCase() === "content-encoding";
}

function headerText(bytes: string): string {
  return textOf(encodeLatin1(bytes)) ?? bytes;
}

function headerPairs(headers: readonly Header[]): Members[] {
  return pairs(headers.map(([name, value]) => [name, headerText(value)]));
}

function pairs(fields: Iterable<readonly [string, string]>): Members[] {
  return Array.from(fields, ([name, value]) => ({ name, value }));
}

/** They add up to the entry's `time`. Connecting isn't timed apart. */
function timingsOf(call: HttpCall): Members {
  const { request, response, events } = call;
  const ended = (events.at(-1) ?? request).time;
  const answered = Math.min(response?.time ?? ended, ended);
  const sent = Math.min(events.find(({ kind }) => kind === "end")?.time ?? request.time, answered);
  const between = (from: number, to: number): number => Math.max(0, Math.round((to - from) * 1000) / 1000);
  const measured = { send: between(request.time, sent), wait: between(sent, answered) };
  return { blocked: -1, dns: -1, connect: -1, ssl: -1, ...measured, receive: between(answered, ended) };
}

/** Chrome lists only text and binary messages, so the others go beside them, each with its place among all. */
function webSocketMembers({ events }: HttpCall, startedAt: number): Members {
  const [messages, control]: [Members[], Members[]] = [[], []];
  for (const [position, { side, time, type, bytes }] of events.filter((event) => event.kind === "message").entries()) {
    const message = {
      type: side === "request" ? "send" : "receive",
      time: (startedAt + time) / 1000,
      opcode: OPCODES[type],
      data: type === "text" ? decodeUtf8(bytes.read()) : encodeBase64(bytes.read()),
    };
    if (type === "text" || type === "binary") messages.push(message);
    else control.push({ ...message, position });
  }
  return { _resourceType: "websocket", _webSocketMessages: messages, _webSocketControl: control };
}

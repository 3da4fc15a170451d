import { crc32 } from "node:zlib";
import { settle } from "../../src/llm/billing/settle.ts";
import { decodeCall } from "../../src/llm/decode-call.ts";
import type { Conversation } from "../../src/model/conversation.ts";
import type { Header } from "../../src/model/http.ts";
import type { Call } from "../../src/model/run.ts";
import { codecs } from "../../src/runtime/codecs.ts";

export interface Exchange {
  path?: string;
  request: unknown;
  requestHeaders?: Header[];
  /** A whole answer, or `chunks`, which arrive 10 ms apart. With neither, no response came. */
  answer?: unknown;
  chunks?: unknown[];
  status?: number;
  headers?: Header[];
  end?: "reset" | "gave-up" | "unfinished";
}

export function bytesOf(body: unknown) {
  return body instanceof Uint8Array ? body : Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
}

export function callOf({ path = "/gateway", requestHeaders = [], status = 200, headers = [], end, ...rest }: Exchange) {
  const chunks = rest.chunks ?? (rest.answer === undefined ? undefined : [rest.answer]);
  const at = { call: 1, time: 100 };
  const data = (side: string, body: unknown, time: number) => {
    const bytes = bytesOf(body);
    return { ...at, time, kind: "data", side, bytes: { size: bytes.length, read: () => bytes } };
  };
  const url = path.startsWith("/") ? `https://models.test${path}` : path;
  const request = { ...at, kind: "request", method: "POST", url, version: "1.1", headers: requestHeaders };
  const response = chunks && { ...at, kind: "response", status, reason: "", version: "1.1", headers };
  const side = end === "reset" ? "response" : "request";
  const failed = end === "reset" || end === "gave-up";
  const failure = failed ? { ...at, kind: "failure", side, reason: "reset", message: "connection reset" } : undefined;
  const answered = chunks?.map((chunk, index) => data("response", chunk, 110 + index * 10)) ?? [];
  const events = [request, data("request", rest.request, 100), response, ...answered, failure].filter(Boolean);
  return { seq: 1, request, response, failure, finished: end !== "unfinished", events } as Call;
}

export function decoded(exchange: Exchange, when = "2026-12-01") {
  const call = callOf(exchange);
  const draft = decodeCall(call, codecs);
  return draft?.kind === "model" ? settle(draft, call.request.url, new Date(when)) : draft;
}
export const conversation = (exchange: Exchange) => decoded(exchange) as Conversation;

export const sse = (...events: unknown[]) => events.map((event) => `data: ${bytesOf(event)}\n\n`);
export const text = (text: string) => ({ kind: "text", text }) as const;
export const reasoning = (text: string) => ({ kind: "reasoning", text }) as const;

export function awsMessage(name: string, payload: unknown, header = ":event-type") {
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const checked = (bytes: Buffer) => Buffer.concat([bytes, word(crc32(bytes))]);
  const flag = "\x04flag\x00";
  const headers = Buffer.from(
    `${flag}${String.fromCharCode(header.length)}${header}\x07\0${String.fromCharCode(name.length)}${name}`,
  );
  const body = bytesOf(payload);
  const prelude = checked(Buffer.concat([word(16 + headers.length + body.length), word(headers.length)]));
  return checked(Buffer.concat([prelude, headers, body]));
}

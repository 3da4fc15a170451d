import type { Header } from "../../src/model/http.ts";
import type { Call } from "../../src/model/run.ts";
import { RequestReader } from "../../src/protocols/http/match/request-reader.ts";
import { codecs } from "../../src/runtime/codecs.ts";

export const reader = new RequestReader({ codecs });

export interface CallOptions {
  readonly url?: string;
  readonly headers?: Header[];
  readonly answer?: string[];
  readonly answerHeaders?: Header[];
  /** When it began and ended. */
  readonly span?: [number, number];
}

/** A finished POST. A body that isn't text or bytes is sent as JSON. */
export function madeCall(seq: number, body: unknown, options: CallOptions = {}): Call {
  const { url = "https://api.test/chat", headers = [], answer = ["ok"], answerHeaders = [] } = options;
  const [start, end] = options.span ?? [seq * 10, seq * 10 + 5];
  const data = (side: string, value: unknown) => {
    const bytes =
      value instanceof Uint8Array ? value : Buffer.from(typeof value === "string" ? value : JSON.stringify(value));
    return { kind: "data", side, call: seq, time: start, bytes: { size: bytes.length, read: () => bytes } };
  };
  const request = { kind: "request", call: seq, time: start, method: "POST", url, version: "1.1", headers };
  const response = { kind: "response", call: seq, time: end, status: 200, headers: answerHeaders };
  const ended = (side: string) => ({ kind: "end", side, call: seq, time: end });
  const chunks = answer.map((chunk) => data("response", chunk));
  const events = [request, data("request", body), ended("request"), response, ...chunks, ended("response")];
  return { seq, request, response, failure: undefined, finished: true, events } as Call;
}

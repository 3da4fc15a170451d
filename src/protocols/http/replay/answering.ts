import { decodeBase64, decodeLatin1 } from "../../../model/bytes.ts";
import type { GivenAnswer, Part } from "../../../model/exchange.ts";
import { type Header, type RequestHead, withoutHeaders } from "../../../model/http.ts";
import type { HttpCall } from "../../../model/run.ts";
import type { Answering } from "../../answering.ts";
import { HttpFinder } from "./finder.ts";
import { answerHarmlessly } from "./harmless-answer.ts";
import { interruption, refusal } from "./refusal.ts";

export const answering: Answering<RequestHead, HttpCall> = {
  finder: async (calls, settings) => new HttpFinder(calls, settings),
  refusal,
  interruption,
  givenAnswer,
  answerHarmlessly,
  alpnOf: ({ request }) => (request.version === "2" ? "h2" : "http/1.1"),
  label: ({ method, url }) => `${method} ${url.replace(/\?.*/s, "")}`,
  credentialPlaces: ({ url, headers }) => [
    ["its URL", url],
    ...headers.map(([name, value]) => [`its ${name} header`, withoutBasicEncoding(value)] as const),
  ],
};

function givenAnswer({ method, version }: RequestHead, answer: GivenAnswer): Part[] {
  if ("error" in answer) return [{ kind: "failure", reason: "reset", message: answer.error }];
  const { status, body } = answer;
  const unframed = withoutHeaders(answer.headers, "content-length", "transfer-encoding");
  const headers: Header[] = status === 204 ? unframed : [...unframed, ["content-length", String(body.length)]];
  const data: Part[] = method === "HEAD" || status === 204 || status === 304 ? [] : [{ kind: "data", bytes: body }];
  return [{ kind: "response", status, reason: "", version, headers }, ...data, { kind: "end" }];
}

function withoutBasicEncoding(value: string): string {
  const encoded = /^basic +([A-Z0-9+/]+=*)$/i.exec(value)?.[1];
  return encoded && encoded.length % 4 === 0 ? decodeLatin1(decodeBase64(encoded)) : value;
}

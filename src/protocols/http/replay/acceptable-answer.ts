import { tryDecodeBody } from "../../../match/decode-body.ts";
import type { Codecs } from "../../../model/codecs.ts";
import { type Header, headerTokens, headerValue, type RequestHead, withoutHeaders } from "../../../model/http.ts";
import { bodyPieces, type HttpCall, readWhole } from "../../../model/run.ts";
import { contentEncodings } from "../../../wire/content-encoding.ts";

export interface DecodedAnswer {
  readonly headers: readonly Header[];
  readonly body: Uint8Array;
}

/** They describe the encoded bytes. */
const ENCODING_HEADERS = [
  "content-encoding",
  "content-length",
  "content-md5",
  "content-digest",
  "repr-digest",
  "digest",
];

/** The answer without its content encoding, if this client can't read it. Undefined where the recorded bytes will do. */
export function decodedAnswerFor(request: RequestHead, call: HttpCall, codecs: Codecs): DecodedAnswer | undefined {
  const { response } = call;
  // A range of encoded bytes can't be decoded by itself.
  if (!response || response.status === 206) return undefined;
  const offers = headerTokens(request.headers, "accept-encoding");
  if (contentEncodings(response.headers).every((encoding) => accepts(offers, encoding))) return undefined;
  // The server ignored this same offer, and the program dealt with that.
  if (spelled(offers) === spelled(headerTokens(call.request.headers, "accept-encoding"))) return undefined;
  const body = tryDecodeBody(readWhole(bodyPieces(call, "response")), response.headers, codecs);
  if (!body) return undefined;
  const headers = withoutHeaders(response.headers, ...ENCODING_HEADERS);
  const isBodiless = request.method === "HEAD" || response.status === 304;
  if (!isBodiless && headerValue(response.headers, "content-length") !== undefined) {
    const isWhole = call.events.some((event) => event.kind === "end" && event.side === "response");
    // An answer that was cut short must not pass for whole.
    headers.push(["content-length", String(body.length + (isWhole ? 0 : 1))]);
  }
  return { headers, body };
}

function accepts(offers: readonly string[], encoding: string): boolean {
  const offerOf = (name: string): string | undefined =>
    offers.find((offer) => offer.replace(/^x-|\s*;.*/g, "") === name);
  const offer = offerOf(encoding.replace(/^x-/, "")) ?? offerOf("*");
  return offer !== undefined && !/;\s*q\s*=\s*0(?:\.0*)?$/.test(offer);
}

function spelled(offers: readonly string[]): string {
  return offers.toSorted().join();
}

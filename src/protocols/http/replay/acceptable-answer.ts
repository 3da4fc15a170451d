import { tryDecodeBody } from "../../../match/decode-body.ts";
import { NO_BYTES } from "../../../model/bytes.ts";
import type { Codecs } from "../../../model/codecs.ts";
import { headerTokens, type RequestHead } from "../../../model/http.ts";
import { bodyPieces, type HttpCall, readWhole } from "../../../model/run.ts";
import { contentEncodings } from "../../../wire/content-encoding.ts";
import { type ChangedAnswer, changedAnswer } from "./changed-answer.ts";

/** The answer without its content encoding, if this client can't read it. Undefined where the recorded bytes will do. */
export function decodedAnswerFor(request: RequestHead, call: HttpCall, codecs: Codecs): ChangedAnswer | undefined {
  const { response } = call;
  // A range of encoded bytes can't be decoded by itself.
  if (!response || response.status === 206) return undefined;
  const offers = headerTokens(request.headers, "accept-encoding");
  if (contentEncodings(response.headers).every((encoding) => accepts(offers, encoding))) return undefined;
  // The server ignored this same offer, and the program dealt with that.
  if (spelled(offers) === spelled(headerTokens(call.request.headers, "accept-encoding"))) return undefined;
  const pieces = bodyPieces(call, "response");
  const body = tryDecodeBody(readWhole(pieces), response.headers, codecs);
  return (
    body &&
    changedAnswer(
      request,
      call,
      pieces.map((_, at) => (at === pieces.length - 1 ? body : NO_BYTES)),
    )
  );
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

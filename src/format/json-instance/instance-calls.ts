import { decodeUtf8, encodeUtf8 } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { Origin } from "../../model/events.ts";
import { responseFraming } from "../../wire/http1-framing.ts";
import { fitRequest, fitResponse, headerOf, type SavedMessage } from "../conversion/fit-headers.ts";
import { type Shortfall, statedLength } from "../conversion/shortfall.ts";
import type { WholeCall } from "../conversion/whole-call.ts";
import type { JsonCall } from "./instance-schema.ts";

type JsonMessage = Pick<JsonCall["request"], "header" | "body">;

export function wholeCallOf(call: JsonCall, codecs: Codecs): WholeCall {
  const { request, response, error = "", at_ms: started } = call;
  const { method, url } = request;
  const status = response?.status ?? 502;
  const unfinished = Boolean(missingFromResponse(call));
  const answer = response ? { ...messageOf(response), cutShort: unfinished } : badGateway(error);
  const ended = started + call.duration_ms;
  return {
    started,
    answered: ended,
    ended,
    request: { method, url, version: "1.1", ...fitRequest(messageOf(request), codecs) },
    response: {
      status,
      reason: response ? "" : "Bad Gateway",
      version: "1.1",
      ...fitResponse(method, status, answer, codecs),
    },
    unfinished,
  };
}

/** A response that comes with an error was broken off, though the file doesn't say how much is missing. */
export function missingFromResponse({ request, response, error }: JsonCall): Shortfall | undefined {
  if (!response || responseFraming(request.method, response.status, []) === 0) return undefined;
  return missingFrom(response) ?? (error ? { saved: response.body.length } : undefined);
}

export function missingFrom(message: JsonMessage): Shortfall | undefined {
  const { headers, body } = messageOf(message);
  const whole = statedLength(headers, body);
  // A placeholder may be shorter than the secret that it replaced.
  if (whole <= body.length || /redacted/i.test(decodeUtf8(body))) return undefined;
  return { saved: body.length, whole };
}

/** For a call of a fork. */
export function originOf({ from_seq: from, given }: JsonCall): Origin {
  if (from > 0) return { source: "recording", from };
  return { source: given ? "given" : "live" };
}

function messageOf({ header, body }: JsonMessage): SavedMessage {
  return { headers: [...header].flatMap(([name, values]) => values.map((value) => headerOf(name, value))), body };
}

function badGateway(error: string): SavedMessage {
  return { headers: [["Content-Type", "text/plain; charset=utf-8"]], body: encodeUtf8(error) };
}

import { encodeUtf8 } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { Origin } from "../../model/events.ts";
import { fitRequest, fitResponse, headerOf, type SavedMessage } from "../conversion/fit-headers.ts";
import type { WholeCall } from "../conversion/whole-call.ts";
import type { JsonCall } from "./instance-schema.ts";

export function wholeCallOf(call: JsonCall, codecs: Codecs): WholeCall {
  const { request, response, error = "", at_ms: started } = call;
  const { method, url } = request;
  const status = response?.status ?? 502;
  const answer = response ? messageOf(response) : badGateway(error);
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
  };
}

/** For a call of a fork. */
export function originOf({ from_seq: from, given }: JsonCall): Origin {
  if (from > 0) return { source: "recording", from };
  return { source: given ? "given" : "live" };
}

function messageOf({ header, body }: Pick<JsonCall["request"], "header" | "body">): SavedMessage {
  return { headers: [...header].flatMap(([name, values]) => values.map((value) => headerOf(name, value))), body };
}

function badGateway(error: string): SavedMessage {
  return { headers: [["Content-Type", "text/plain; charset=utf-8"]], body: encodeUtf8(error) };
}

import { splitUrl } from "../../model/address.ts";
import { encodeUtf8, NO_BYTES } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { Origin } from "../../model/events.ts";
import { fitRequest, fitResponse, headerOf, type SavedMessage } from "../conversion/fit-headers.ts";
import type { JsonField } from "../conversion/json-field.ts";
import type { WholeCall } from "../conversion/whole-call.ts";

export function bodyOf(body: JsonField): Uint8Array {
  if (!body.exists) return NO_BYTES;
  return body.at("base64").exists ? body.at("base64").base64() : encodeUtf8(body.at("text").text(""));
}

export function wholeCallOf(call: JsonField, codecs: Codecs): WholeCall {
  if (call.at("kind").text() !== "http") throw call.at("kind").wrong('"http"');
  const [request, response] = [call.at("request"), call.at("response")];
  const [method, url] = [request.at("method").httpMethod(), request.at("url").text()];
  if (!splitUrl(url)) throw request.at("url").wrong("an absolute URL");
  const failed = !response.exists && call.at("error").exists;
  const status = failed ? 502 : response.at("status").integer(100, 999);
  const answer = failed ? badGateway(call.at("error").text()) : messageOf(response);
  const started = call.at("at_ms").number(0);
  const ended = started + call.at("duration_ms").number(0);
  return {
    started,
    answered: ended,
    ended,
    request: { method, url, version: "1.1", ...fitRequest(messageOf(request), codecs) },
    response: {
      status,
      reason: failed ? "Bad Gateway" : "",
      version: "1.1",
      ...fitResponse(method, status, answer, codecs),
    },
  };
}

/** For a call of a fork. */
export function originOf(call: JsonField): Origin {
  const from = call.at("from_seq").integer(0, 2 ** 32, 0);
  if (from > 0) return { source: "recording", from };
  return { source: call.at("given").value ? "given" : "live" };
}

function messageOf(message: JsonField): SavedMessage {
  const headers = message
    .at("header")
    .members()
    .flatMap(([name, values]) => values.items().map((value) => headerOf(name, value.text())));
  return { headers, body: bodyOf(message.at("body")) };
}

function badGateway(error: string): SavedMessage {
  return { headers: [["Content-Type", "text/plain; charset=utf-8"]], body: encodeUtf8(error) };
}

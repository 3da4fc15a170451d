// The answers that come from us, and neither from a server nor from a recording.
import { isList, isObject } from "../../../match/difference/spelling.ts";
import { decodeUtf8 } from "../../../model/bytes.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { GivenAnswer, Part } from "../../../model/exchange.ts";
import { headerValue } from "../../../model/http.ts";
import { type Json, JsonNumber } from "../../../model/request-view.ts";
import { parseJson } from "../../../wire/json.ts";
import { isQuestion } from "../mcp-call.ts";
import { lineOf } from "../messages.ts";

/** "Internal error". The SDKs take some of the codes that JSON-RPC leaves free to mean a lost connection or a timeout. */
const ERROR_CODE = new JsonNumber("-32603");

/** A request of the server's has no room for an error, so that call breaks, and takes the requests that wait on it along. */
export function refusal(request: ByteCallHead, why: string): Part[] {
  const message = `codeinstances: ${why}`;
  return isQuestion(request) ? [{ kind: "failure", reason: "reset", message }] : errorAnswer(request, message);
}

/** A body that isn't a JSON object is a tool's text. A status that HTTP counts as an error makes it an error's message. */
export function givenAnswer(request: ByteCallHead, given: GivenAnswer): Part[] {
  if ("error" in given) return errorAnswer(request, given.error);
  const text = decodeUtf8(given.body);
  if (given.status >= 400) return errorAnswer(request, text || `status ${given.status}`);
  const value = parseJson(text) ?? null;
  if (!isObject(value)) return answer(request, "result", object({ content: [object({ type: "text", text })] }));
  const member = value.has("jsonrpc") ? ["result", "error"].find((key) => value.has(key)) : undefined;
  return member ? answer(request, member, value.get(member) ?? null) : answer(request, "result", value);
}

export function errorAnswer(request: ByteCallHead, message: string): Part[] {
  return answer(request, "error", object({ code: ERROR_CODE, message }));
}

/** A notification gets none. */
export function answer(request: ByteCallHead, member: string, value: Json): Part[] {
  const id = isQuestion(request) ? undefined : parseJson(headerValue(request.headers, "id") ?? "");
  if (id === undefined) return [{ kind: "end" }];
  const answerTo = (one: Json): Json => object({ jsonrpc: "2.0", id: one, [member]: value });
  return [{ kind: "data", bytes: lineOf(isList(id) ? id.map(answerTo) : answerTo(id)) }, { kind: "end" }];
}

function object(members: Readonly<Record<string, Json>>): Json {
  return new Map(Object.entries(members));
}

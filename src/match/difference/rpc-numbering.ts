// A JSON-RPC client numbers its requests, so one request more or fewer changes the `id` of all that follow.
import type { Change } from "../../model/change.ts";
import type { Content, Json } from "../../model/request-view.ts";
import { isList, isObject } from "./spelling.ts";

/** MCP's SDKs repeat the id as the token for progress reports. */
const NUMBERING = /^(?:\[\d+\]\.)?(?:id|params\._meta\.progressToken)$/;

export function isRpc(content: Content): boolean {
  if (content.kind !== "json") return false;
  const first = isList(content.value) ? content.value[0] : content.value;
  return first !== undefined && isObject(first) && first.has("jsonrpc");
}

/** What a request asks, whichever number it has. */
export function withoutNumbering(content: Content): Content {
  if (content.kind !== "json" || !isRpc(content)) return content;
  const plain = (message: Json): Json => without(without(message, ["id"]), ["params", "_meta", "progressToken"]);
  return { kind: "json", value: isList(content.value) ? content.value.map(plain) : plain(content.value) };
}

/** For a change in a JSON-RPC request. The rule starts at the top, since a bare `id` would hide the arguments' ids too. */
export function withNumberingRule(change: Change): Change {
  if (change.kind !== "changed" || !NUMBERING.test(change.path)) return change;
  const ignore = change.path.replace(/^\[\d+\]/, "[*]").replace(/^id$/, "$.id");
  return { ...change, ignore, narrowest: [ignore] };
}

function without(value: Json, [key = "", ...rest]: readonly string[]): Json {
  if (!isObject(value) || !value.has(key)) return value;
  const members = new Map(value);
  if (rest.length > 0) members.set(key, without(value.get(key) ?? null, rest));
  else members.delete(key);
  return members;
}

import { canonicalJson } from "../../match/canonical.ts";
import { isObject } from "../../match/difference/spelling.ts";
import { writeJson } from "../../match/mix/json-fields.ts";
import { withNewIds } from "../../match/rpc-ids.ts";
import { decodeUtf8, encodeUtf8 } from "../../model/bytes.ts";
import type { Json } from "../../model/request-view.ts";
import type { RpcMessage } from "../../wire/json-rpc-lines.ts";

export const CANCELLED = "notifications/cancelled";
/** Its answer comes only when the subscription ends. */
export const LISTEN = "subscriptions/listen";

/** What a client and a server say to get to know each other. It is the same for every process of that server. */
const INTRODUCTION = /^(?:initialize|notifications\/initialized|server\/discover|ping|logging\/setLevel|[\w/]+\/list)$/;
const READS = /^(?:resources\/(?:read|subscribe|unsubscribe)|prompts\/get|completion\/complete|tasks\/(?:get|result))$/;

/** Empty for an answer. */
export function methodOf(message: RpcMessage): string {
  return textAt(message, "method") ?? "";
}

export function isAnswer(message: RpcMessage): boolean {
  return !message.has("method");
}

export function isRequest(message: RpcMessage): boolean {
  return message.has("method") && message.has("id");
}

export function isIntroduction(message: RpcMessage): boolean {
  return INTRODUCTION.test(methodOf(message));
}

/** A tool may do anything, and so may a method that MCP doesn't have. */
export function mayWrite(message: RpcMessage): boolean {
  const method = methodOf(message);
  return isRequest(message) && !isIntroduction(message) && !READS.test(method) && method !== LISTEN;
}

/** Equal for a request and its answer. */
export function idOf(message: RpcMessage): string {
  return canonicalJson(message.get("id") ?? null);
}

/** As `idOf` gives it for the request that this message cancels. */
export function cancelledId(message: RpcMessage): string | undefined {
  const id = methodOf(message) === CANCELLED ? valueAt(message, "params", "requestId") : undefined;
  return id === undefined ? undefined : canonicalJson(id);
}

export function valueAt(value: Json | undefined, ...path: string[]): Json | undefined {
  return path.reduce((at, key) => (at && isObject(at) ? at.get(key) : undefined), value);
}

export function textAt(value: Json | undefined, ...path: string[]): string | undefined {
  const text = valueAt(value, ...path);
  return typeof text === "string" ? text : undefined;
}

/** Only a member that is there is replaced. Undefined takes it out. */
export function replacedAt(value: Json, [key = "", ...rest]: readonly string[], replacement: Json | undefined): Json {
  if (!isObject(value) || !value.has(key)) return value;
  const members = new Map(value);
  if (rest.length > 0) members.set(key, replacedAt(value.get(key) ?? null, rest, replacement));
  else if (replacement === undefined) members.delete(key);
  else members.set(key, replacement);
  return members;
}

export function lineOf(value: Json): Uint8Array {
  return encodeUtf8(`${writeJson(value)}\n`);
}

/** A line of the server's, as it was unless it has an id to change. */
export function renumbered(bytes: Uint8Array, ids: ReadonlyMap<string, Json>): Uint8Array {
  const text = ids.size > 0 ? withNewIds(decodeUtf8(bytes), ids) : undefined;
  return text === undefined ? bytes : encodeUtf8(`${text}\n`);
}

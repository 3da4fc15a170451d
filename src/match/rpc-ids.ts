// A JSON-RPC client tells answers apart by their `id`, and waits for ever for one that has another. So where a request
// matched though its id has changed, the recorded answer must be given the new one.

import { type Json, JsonNumber } from "../model/request-view.ts";
import { parseJson } from "../wire/json.ts";
import { canonicalJson } from "./canonical.ts";
import { isList, isObject, spellJson } from "./difference/spelling.ts";

export type RpcMessage = ReadonlyMap<string, Json>;

/** A place that names a request: where the request has the value, and where the server repeats it. */
interface IdPlace {
  readonly asked: readonly string[];
  readonly echoed: readonly string[];
}

const ID: IdPlace = { asked: ["id"], echoed: ["id"] };
/** MCP's SDKs use a request's id for this too. */
const PROGRESS_TOKEN: IdPlace = { asked: ["params", "_meta", "progressToken"], echoed: ["params", "progressToken"] };
/** What other protocols on a WebSocket call the id. */
const OTHER_IDS = ["request_id", "requestId", "req_id"].map((key): IdPlace => ({ asked: [key], echoed: [key] }));
/** Since MCP's revision 2026-07-28, all that a subscription brings names the request that began it. */
const SUBSCRIPTION_IDS = ["params", "result"].map(
  (member): IdPlace => ({ asked: ["id"], echoed: [member, "_meta", "io.modelcontextprotocol/subscriptionId"] }),
);
const PLACES = [ID, PROGRESS_TOKEN, ...SUBSCRIPTION_IDS, ...OTHER_IDS];

/** The values that requests have now, by the keys of those that they had when recorded. */
export type NewIds = Map<string, Json>;

/** The JSON-RPC requests in a body: one, or a batch. */
export function rpcRequestsIn(text: string): RpcMessage[] {
  if (!text.includes('"method"') || !text.includes('"id"')) return [];
  return messagesIn(parseJson(text)).filter(
    (message) => message.has("method") && valueAt(message, ID.asked) !== undefined,
  );
}

/** On a WebSocket, any message with an id awaits answers, unless it is itself the answer to a request of the server's. */
export function socketRequestsIn(text: string): RpcMessage[] {
  return messagesIn(parseJson(text)).filter(
    (message) => askedKeys(message).length > 0 && !message.has("result") && !message.has("error"),
  );
}

/** Whether both ask for the same operations, whatever their arguments. */
export function isSameOperation(recorded: readonly RpcMessage[], live: readonly RpcMessage[]): boolean {
  const operations = (requests: readonly RpcMessage[]): string => canonicalJson(requests.map(operationOf));
  return recorded.length > 0 && operations(recorded) === operations(live);
}

/** The keys under which answers will name this request. */
export function askedKeys(request: RpcMessage): string[] {
  return PLACES.flatMap((place) => keyOf(place, valueAt(request, place.asked)) ?? []);
}

/** The keys of the requests that a server's message, or batch of them, is about. */
export function echoedKeys(text: string): string[] {
  return messagesIn(parseJson(text)).flatMap(keysEchoedBy);
}

export function keysEchoedBy(message: RpcMessage): string[] {
  return echoesIn(message).map(([key]) => key);
}

/** The ids that make a server's messages be about this request, whichever request they name now. */
export function idsOfRequest(request: RpcMessage, messages: readonly RpcMessage[]): NewIds {
  const ids: NewIds = new Map();
  for (const [key, place] of messages.flatMap(echoesIn)) {
    const value = valueAt(request, place.asked);
    if (value !== undefined && keyOf(place, value) !== key) ids.set(key, value);
  }
  return ids;
}

/** Sets what each recorded request's ids have become. One that is as it was is taken out, since ids may be used again. */
export function learnIds(ids: NewIds, recorded: readonly RpcMessage[], live: readonly RpcMessage[]): NewIds {
  for (const [before, now] of paired(recorded, live)) {
    for (const place of PLACES) {
      const [key, value] = [keyOf(place, valueAt(before, place.asked)), valueAt(now, place.asked)];
      if (key === undefined) continue;
      if (value === undefined || keyOf(place, value) === key) ids.delete(key);
      else ids.set(key, value);
    }
  }
  return ids;
}

/** A server's message or batch with the new ids. Undefined if it has none to change. */
export function withNewIds(text: string, ids: ReadonlyMap<string, Json>): string | undefined {
  const value = ids.size > 0 ? parseJson(text) : undefined;
  if (value === undefined) return undefined;
  let changed = false;
  const renamed = (message: Json): Json =>
    (isObject(message) ? echoesIn(message) : []).reduce((result, [key, place]) => {
      const id = ids.get(key);
      changed ||= id !== undefined;
      return id === undefined ? result : withValueAt(result, place.echoed, id);
    }, message);
  const result = isList(value) ? value.map(renamed) : renamed(value);
  return changed ? spellJson(result) : undefined;
}

/** A server's own request has an id of the server's, which may happen to equal one of the program's. */
function echoesIn(message: RpcMessage): [key: string, place: IdPlace][] {
  const isOwnRequest = message.has("method") && !message.has("result") && !message.has("error");
  return PLACES.flatMap((place): [string, IdPlace][] => {
    const key = place === ID && isOwnRequest ? undefined : keyOf(place, valueAt(message, place.echoed));
    return key === undefined ? [] : [[key, place]];
  });
}

/** A batch that matched loosely may have gained, lost or moved requests. Each pairs up with the most alike that is left. */
function paired(recorded: readonly RpcMessage[], live: readonly RpcMessage[]): [RpcMessage, RpcMessage][] {
  const pairs: [RpcMessage, RpcMessage][] = [];
  const [left, unpaired] = [new Set(recorded), new Set(live)];
  const likenesses = [
    (request: RpcMessage): Json => [operationOf(request), request.get("params") ?? null],
    operationOf,
    (): Json => null,
  ];
  for (const likeness of likenesses) {
    const waiting = new Map<string, RpcMessage[]>();
    for (const request of [...left].reverse()) {
      const key = canonicalJson(likeness(request));
      if (!waiting.get(key)?.push(request)) waiting.set(key, [request]);
    }
    for (const now of unpaired) {
      const before = waiting.get(canonicalJson(likeness(now)))?.pop();
      if (before && left.delete(before) && unpaired.delete(now)) pairs.push([before, now]);
    }
  }
  return pairs;
}

function operationOf(request: RpcMessage): Json {
  return request.get("method") ?? request.get("type") ?? null;
}

function messagesIn(value: Json | undefined): RpcMessage[] {
  return value === undefined ? [] : (isList(value) ? value : [value]).filter(isObject);
}

function keyOf({ echoed }: IdPlace, id: Json | undefined): string | undefined {
  return id === undefined ? undefined : `${echoed.join(".")} ${canonicalJson(id)}`;
}

/** Only a string or a number is an id. */
function valueAt(message: RpcMessage, path: readonly string[]): Json | undefined {
  const value = path.reduce<Json | undefined>((at, key) => (at && isObject(at) ? at.get(key) : undefined), message);
  return typeof value === "string" || value instanceof JsonNumber ? value : undefined;
}

function withValueAt(value: Json, [key, ...rest]: readonly string[], id: Json): Json {
  if (key === undefined || !isObject(value)) return id;
  return new Map(value).set(key, withValueAt(value.get(key) ?? null, rest, id));
}

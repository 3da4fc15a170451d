import * as v from "valibot";
import { OBSTACLES } from "../model/client-policy.ts";
import type { RunEvent } from "../model/events.ts";
import { FAILURE_REASONS } from "../model/failure.ts";
import type { Header } from "../model/http.ts";
import { CALL_ROLES, SCOPE_KINDS } from "../model/scope.ts";
import { MESSAGE_TYPES } from "../model/websocket.ts";
import { bytes, count, date, ending, integer, mapOf, rest, time } from "./field-schemas.ts";
import type { Fields } from "./frame.ts";
import { REQUIRES } from "./requires.ts";
import { WORKSPACE_SCHEMAS } from "./workspace-fields.ts";

const text = v.string();
const flag = v.boolean();
const call = count;
const growth = v.optional(integer);
const side = v.picklist(["request", "response"]);
const stream = v.picklist(["stdin", "stdout", "stderr"]);
const version = v.picklist(["1.0", "1.1", "2"]);
const zone = v.pipe(text, v.excludes("\0"));
const isHeader = (pair: unknown): boolean =>
  Array.isArray(pair) && pair.length === 2 && typeof pair[0] === "string" && typeof pair[1] === "string";
/** A schema for each header would take longer than all the rest of checking a frame. */
const headers = v.custom<readonly Header[]>((list) => Array.isArray(list) && list.every(isHeader));
const role = v.optional(v.picklist(CALL_ROLES));
const scope = v.object({
  kind: v.picklist(SCOPE_KINDS),
  name: text,
  earlier: v.optional(count),
  listener: v.optional(text),
  otherListeners: v.optional(v.array(text)),
  client: v.optional(text),
  folders: v.optional(mapOf(text)),
});
const variable = v.object({
  name: text,
  value: text,
  placeholders: v.array(text),
  guessed: v.optional(flag),
  unsearched: v.optional(flag),
  base64: v.optional(flag),
  keyKinds: v.optional(mapOf(text)),
  setBy: v.optional(v.picklist(["command", "program", "file"])),
  file: v.optional(text),
});

type SchemasOf<Event> = { [Field in Exclude<keyof Event, "kind">]: v.GenericSchema<unknown, Event[Field]> };

/** The compiler demands a row for every kind of event, and for each of its fields a schema of the right type. */
const SCHEMAS: { [Event in RunEvent<unknown> as Event["kind"]]: SchemasOf<Event> } = {
  start: {
    time,
    tool: text,
    requires: REQUIRES,
    startedAt: date,
    command: v.array(text),
    directory: text,
    labels: v.optional(mapOf(text)),
    env: mapOf(v.nullable(text)),
    variables: v.optional(v.array(variable)),
    secrets: v.optional(mapOf(text)),
    baseUrls: v.optional(mapOf(count)),
    keptSecrets: v.optional(flag),
    terminals: v.array(stream),
    fork: v.optional(v.object({ parent: v.nullable(text), at: v.union([count, v.literal("divergence")]) })),
    scope: v.optional(scope),
    proxied: v.optional(flag),
    gated: v.optional(flag),
    tools: v.optional(v.array(text)),
    truncated: v.optional(v.array(stream)),
    caveats: v.optional(v.array(text)),
    values: v.optional(v.object({ keepEntropy: flag, hashSeed: count, timeZone: zone, systemTimeZone: zone })),
  },
  request: { time, call, method: text, url: text, version, headers, via: v.optional(text), role },
  open: { time, call, protocol: text, endpoint: text, headers, role },
  response: { time, call, status: v.pipe(count, v.maxValue(999)), reason: text, version, headers },
  data: { time, call, side, bytes, rest },
  message: { time, call, side, type: v.picklist(MESSAGE_TYPES), bytes, rest },
  end: { time, call, side, trailers: v.optional(headers), growth },
  failure: { time, call, side, reason: v.picklist(FAILURE_REASONS), message: text, growth },
  stdio: { time, stream, bytes },
  values: { time, bytes },
  origin: { time, seq: call, source: v.picklist(["recording", "given", "live", "refused"]), from: v.optional(call) },
  signal: { time, signal: text },
  unrecorded: {
    time,
    endpoint: text,
    reason: v.picklist([
      "not-http",
      "passthrough",
      "untrusted",
      "rejected",
      "after-rejection",
      "own",
      "unused",
      "out-of-reach",
      "unreadable",
      "unattributed",
      "udp",
      ...OBSTACLES,
    ]),
  },
  lookup: { time, host: text, addresses: v.array(text) },
  variable: { time, variable },
  ...WORKSPACE_SCHEMAS,
  exit: { time, ...ending, overlapped: v.optional(v.boolean()) },
};

const ROWS: ReadonlyMap<string, readonly [string, v.GenericSchema][]> = new Map(
  Object.entries(SCHEMAS).map(([kind, row]) => [kind, Object.entries(row)]),
);

export function isEventKind(kind: string): kind is RunEvent["kind"] {
  return ROWS.has(kind);
}

export function hasField(kind: RunEvent["kind"], field: string): boolean {
  return Object.hasOwn(SCHEMAS[kind], field);
}

/** A copy of the fields that this kind of event has, without `kind`; or the name of the first that is wrong. */
export function eventFields(kind: string, source: object): Record<string, unknown> | string {
  const fields: Record<string, unknown> = {};
  for (const [field, schema] of ROWS.get(kind) ?? []) {
    const value = (source as Fields)[field];
    if (!v.is(schema, value)) return field;
    // msgpackr would write an undefined value as an extension, which no reader accepts.
    if (value !== undefined) fields[field] = value;
  }
  return fields;
}

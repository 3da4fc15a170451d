import type { RunEvent } from "../model/events.ts";
import { FAILURE_REASONS } from "../model/failure.ts";
import { MESSAGE_TYPES } from "../model/websocket.ts";
import { type Check, flag, listOf, mapOf, nullable, oneOf, optional, present, shaped, text } from "./field-checks.ts";
import { type Fields, isCount } from "./frame.ts";

const within =
  (limit: number): Check =>
  (value) =>
    typeof value === "number" && Math.abs(value) <= limit;
/** A `Date` can hold their sum. */
const [date, time] = [within(7e15), within(1e15)];
const call: Check = isCount;
const status: Check = (value) => isCount(value) && value <= 999;
const growth = optional(Number.isSafeInteger);
const side = oneOf("request", "response");
const stream = oneOf("stdin", "stdout", "stderr");
const version = oneOf("1.0", "1.1", "2");
const zone: Check = (value) => typeof value === "string" && !value.includes("\0");
const headers = listOf((value) => Array.isArray(value) && value.length === 2 && value.every(text));

/** The compiler demands a row for every kind of event, and a check for each of its fields. */
const CHECKS: { [Event in RunEvent as Event["kind"]]: Record<Exclude<keyof Event, "kind">, Check> } = {
  start: {
    time,
    tool: text,
    startedAt: date,
    command: listOf(text),
    directory: text,
    env: mapOf(nullable(text)),
    secrets: optional(mapOf(text)),
    keptSecrets: optional(flag),
    terminals: listOf(stream),
    fork: optional(shaped({ parent: nullable(text), at: (value) => value === "divergence" || isCount(value) })),
    proxied: optional(flag),
    trafficOnly: optional(flag),
    truncated: optional(listOf(stream)),
    caveats: optional(listOf(text)),
    values: optional(shaped({ keepEntropy: flag, hashSeed: isCount, timeZone: zone, systemTimeZone: zone })),
  },
  request: { time, call, method: text, url: text, version, headers },
  response: { time, call, status, reason: text, version, headers },
  data: { time, call, side, bytes: present, rest: optional(isCount) },
  message: { time, call, side, type: oneOf(...MESSAGE_TYPES), bytes: present, rest: optional(isCount) },
  end: { time, call, side, trailers: optional(headers), growth },
  failure: { time, call, side, reason: oneOf(...FAILURE_REASONS), message: text, growth },
  stdio: { time, stream, bytes: present },
  values: { time, bytes: present },
  origin: { time, seq: call, source: oneOf("recording", "given", "live", "refused"), from: optional(call) },
  signal: { time, signal: text },
  unrecorded: {
    time,
    endpoint: text,
    reason: oneOf("not-http", "passthrough", "untrusted", "rejected", "own", "unused"),
  },
  lookup: { time, host: text, addresses: listOf(text) },
  exit: { time, code: nullable(Number.isSafeInteger), signal: nullable(text), timedOut: flag },
};

const ROWS: ReadonlyMap<string, readonly [string, Check][]> = new Map(
  Object.entries(CHECKS).map(([kind, row]) => [kind, Object.entries(row)]),
);

export function isEventKind(kind: string): boolean {
  return ROWS.has(kind);
}

export function hasField(kind: RunEvent["kind"], field: string): boolean {
  return field in CHECKS[kind];
}

/** A copy of the fields that this kind of event has, without `kind`; or the name of the first that is wrong. */
export function eventFields(kind: string, source: object): Record<string, unknown> | string {
  const fields: Record<string, unknown> = {};
  for (const [field, check] of ROWS.get(kind) ?? []) {
    const value = (source as Fields)[field];
    if (!check(value)) return field;
    if (value !== undefined) fields[field] = value;
  }
  return fields;
}

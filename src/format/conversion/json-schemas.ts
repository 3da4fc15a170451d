// Schemas for JSON that other tools wrote. They forgive what those tools differ in: null counts as absent, a member's
// name may be in any letter case, and a number may be in quotes. Each message ends a sentence that starts with a place.
import * as v from "valibot";
import { decodeBase64 } from "../../model/bytes.ts";
import { type Fields, isMap } from "../frame.ts";

/** A member that is missing or wrong. The caller knows what that means for the file. */
export class FieldError extends Error {
  override readonly name = "FieldError";
}

export type Schema<Output> = v.GenericSchema<unknown, Output>;

/** valibot's own messages quote the value, which may be a credential. */
const CONFIG = { abortEarly: true, message: "is invalid" };

/** `place` is the path of `value` in its file, such as `log.entries[2]`. */
export function parseAt<Output>(place: string, schema: Schema<Output>, value: unknown): Output {
  const result = v.safeParse(schema, value, CONFIG);
  if (result.success) return result.output;
  const [{ path = [], input, message }] = result.issues;
  const steps = path.map(({ key }) => (typeof key === "number" ? `[${key}]` : `.${key}`));
  const where = (place + steps.join("")).replace(/^\./, "") || "the top level";
  throw new FieldError(`${where} ${input === undefined || input === null ? "is missing" : message}`);
}

const anyObject = v.nullish(v.custom<Fields>(isMap, "isn't an object"), {});

/** An object with these members. One that is absent is read as empty. */
export function members<Entries extends v.ObjectEntries>(
  entries: Entries,
): Schema<v.InferOutput<v.ObjectSchema<Entries, undefined>>> {
  const names = Object.keys(entries);
  const byOurNames = (object: Fields): Fields => {
    const found: Record<string, unknown> = {};
    for (const name of names) found[name] = memberOf(object, name) ?? undefined;
    return found;
  };
  return v.pipe(anyObject, v.transform<Fields, unknown>(byOurNames), v.object(entries));
}

function memberOf(object: Fields, name: string): unknown {
  if (Object.hasOwn(object, name)) return object[name];
  const wanted = name.toLowerCase();
  for (const key in object) if (key.length === name.length && key.toLowerCase() === wanted) return object[key];
  return undefined;
}

/** An object with any names, sorted by them, since their order in the file means nothing. */
export function sortedMap<Value>(value: Schema<Value>): Schema<Map<string, Value>> {
  const sorted = (object: Fields): unknown => new Map(Object.entries(object).sort(([a], [b]) => (a < b ? -1 : 1)));
  return v.pipe(anyObject, v.transform(sorted), v.map(v.string(), value));
}

const MAX_ITEMS = 1_000_000;

/** Of any length, with items that aren't looked at. One that is absent is read as empty. */
export const anyList: Schema<unknown[]> = v.nullish(v.custom<unknown[]>(Array.isArray, "isn't a list"), []);

export function listOf<Item>(item: Schema<Item>): Schema<Item[]> {
  return v.pipe(anyList, v.maxLength(MAX_ITEMS, `has more than ${MAX_ITEMS} items`), v.array(item));
}

export const text: Schema<string> = v.pipe(
  v.union([v.string(), v.number(), v.boolean()], "isn't text"),
  v.transform(String),
);

export const textOrEmpty: Schema<string> = v.nullish(text, "");

/** `fallback` stands for a number that is absent, or an empty string. */
export function number(fallback?: number): Schema<number> {
  const unquoted = (value: unknown): unknown => {
    if (value === "" || value === undefined) return fallback ?? value;
    return typeof value === "string" ? Number(value) : value;
  };
  const wrong = "isn't a number";
  return v.pipe(v.unknown(), v.transform(unquoted), v.number(wrong), v.minValue(-1e14, wrong), v.maxValue(1e14, wrong));
}

export function integer(least: number, most: number, fallback?: number): Schema<number> {
  const wrong = `isn't a whole number from ${least} to ${most}`;
  return v.pipe(number(fallback), v.integer(wrong), v.minValue(least, wrong), v.maxValue(most, wrong));
}

export const httpMethod: Schema<string> = v.pipe(
  text,
  v.trim(),
  v.regex(/^[\w!#$%&'*+.^`|~-]+$/, "isn't an HTTP method"),
);

/** Text that `convert` turns into a value. It returns undefined for text that isn't what is `wanted`. */
function converted<Value>(wanted: string, convert: (written: string) => Value | undefined): Schema<Value> {
  return v.pipe(
    text,
    v.rawTransform(({ dataset, addIssue, NEVER }) => {
      const value = convert(dataset.value);
      if (value === undefined) addIssue({ message: `isn't ${wanted}` });
      return value ?? NEVER;
    }),
  );
}

/** In either alphabet. */
export const base64: Schema<Uint8Array> = converted("base64", (written) => {
  try {
    return decodeBase64(written.replaceAll("-", "+").replaceAll("_", "/"));
  } catch {
    return undefined;
  }
});

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:[.,](\d+))? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?$/i;

/** Milliseconds since the Unix epoch. A time without a zone is taken as UTC. */
export const timestamp: Schema<number> = converted("an ISO 8601 time", (written) => {
  const [, day, clock, fraction = "0", hours = "+00", minutes = "00"] = TIMESTAMP.exec(written.trim()) ?? [];
  const time = day ? Date.parse(`${day}T${clock}${hours}:${minutes}`) : Number.NaN;
  return Number.isNaN(time) ? undefined : time + Number(`0.${fraction}`) * 1000;
});

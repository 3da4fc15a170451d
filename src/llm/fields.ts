import { type Json, JsonNumber } from "../model/request-view.ts";
import { parseJson } from "../wire/json.ts";
import { jsonObjectTexts } from "../wire/json-sequence.ts";

/** Such as an id among a tool's arguments, which `JSON.parse` would round. */
const LONG_INTEGER = /\d{16}(?<![\w".]\d{16})/;

/** A JSON object of which nothing is known. The readers here take a value of the wrong type for a missing one. */
export type Fields = Readonly<Record<string, unknown>>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function withoutNulls(value: unknown): Fields {
  return Object.fromEntries(Object.entries(fieldsOf(value)).filter(([, member]) => member !== null));
}

/** The objects in a list. A lone object is a list of one. */
export function listOf(value: unknown): Fields[] {
  return (Array.isArray(value) ? value : [value]).filter(isFields);
}

/** Undefined for an empty string too: streams send one for "nothing new". */
export function stringOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function countOf(value: unknown): number | undefined {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

/** The last value that a stream gave for something. */
export function latest<T>(payloads: readonly Fields[], read: (payload: Fields) => T | undefined): T | undefined {
  for (let index = payloads.length - 1; index >= 0; index--) {
    const value = read(payloads[index] ?? {});
    if (value !== undefined && value !== null) return value;
  }
  return undefined;
}

/** A string as it is, anything else as JSON. */
export function spelled(value: unknown): string {
  return typeof value === "string" ? value : value === undefined || value === null ? "" : jsonText(value);
}

function jsonText(value: unknown): string {
  if (value instanceof JsonNumber) return value.text;
  if (Array.isArray(value)) return `[${value.map(jsonText).join(",")}]`;
  if (!isFields(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}:${jsonText(member)}`);
  return `{${members.join(",")}}`;
}

/** The outermost objects in a text, as far as they are JSON. Throws only past the limits. */
export function parseObjects(text: string): Fields[] {
  const objects: Fields[] = [];
  for (const object of jsonObjectTexts(text)) {
    try {
      const exact = LONG_INTEGER.test(object) ? parseJson(object) : undefined;
      objects.push(exact === undefined ? JSON.parse(object) : plainValue(exact));
    } catch {
      break;
    }
  }
  return objects;
}

/** Undefined unless the text holds exactly one object. */
export function soleObject(text: string): Fields | undefined {
  const objects = parseObjects(text);
  return objects.length === 1 ? objects[0] : undefined;
}

function plainValue(json: Json): unknown {
  if (json instanceof JsonNumber) return /^-?\d{16,}$/.test(json.text) ? json : Number(json.text);
  if (json instanceof Map) return Object.fromEntries([...json].map(([key, member]) => [key, plainValue(member)]));
  return Array.isArray(json) ? json.map(plainValue) : json;
}

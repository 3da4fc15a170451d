import { jsonObjectTexts } from "../wire/json-sequence.ts";

/** A JSON object of which nothing is known. The readers here take a value of the wrong type for a missing one. */
export type Fields = Readonly<Record<string, unknown>>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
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
  return typeof value === "string" ? value : value === undefined || value === null ? "" : JSON.stringify(value);
}

/** The outermost objects in a text, as far as they are JSON. Throws only past the nesting limit. */
export function parseObjects(text: string): Fields[] {
  const objects: Fields[] = [];
  for (const object of jsonObjectTexts(text)) {
    try {
      objects.push(JSON.parse(object));
    } catch {
      break;
    }
  }
  return objects;
}

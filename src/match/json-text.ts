import type { Json } from "../model/request-view.ts";
import { parseJson } from "../wire/json.ts";
import { canonicalJson } from "./canonical.ts";

/** The object or list that a string spells, as a tool's arguments and its result often do. */
export function embeddedJson(text: string): Json | undefined {
  return /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
}

/** The same text for every spelling of one JSON value. Undefined if it isn't JSON. */
export function canonicalJsonText(text: string): string | undefined {
  const value = parseJson(text);
  return value === undefined ? undefined : canonicalJson(value);
}

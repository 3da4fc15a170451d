import { parseJson } from "../wire/json.ts";
import { canonicalJson } from "./canonical.ts";

/** The same text for every spelling of one JSON value. Undefined if it isn't JSON. */
export function canonicalJsonText(text: string): string | undefined {
  const value = parseJson(text);
  return value === undefined ? undefined : canonicalJson(value);
}

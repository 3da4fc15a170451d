import { type Json, JsonNumber, type RequestView } from "../../model/request-view.ts";
import { canonicalContent, canonicalRoute } from "../canonical.ts";

export function isList(value: Json): value is readonly Json[] {
  return Array.isArray(value);
}

export function isObject(value: Json): value is ReadonlyMap<string, Json> {
  return value instanceof Map;
}

/** JSON on one line, for people: keys keep their order and numbers their digits. */
export function spellJson(value: Json): string {
  if (value instanceof JsonNumber) return value.text;
  if (isList(value)) return `[${value.map(spellJson).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{${Array.from(value, ([key, item]) => `${JSON.stringify(key)}: ${spellJson(item)}`).join(", ")}}`;
}

/** A text that is equal for equal requests, and has their words. */
export function spellRequest(view: RequestView): string {
  return `${canonicalRoute(view)} ${canonicalContent(view.content)}`;
}

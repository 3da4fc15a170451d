import { type Json, JsonNumber, type RequestView, ResentObject } from "../../model/request-view.ts";
import { canonicalContent, canonicalJson, canonicalRoute, type ItemSpelling } from "../canonical.ts";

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

/** A text that is equal for equal requests, and has their words. `skips` is asked of each resent object, and may leave it out. */
export function spellRequest(view: RequestView, skips?: (item: ResentObject) => boolean): string {
  const spellItem: ItemSpelling = (item) => (item instanceof ResentObject && skips?.(item) ? "" : canonicalJson(item));
  return `${canonicalRoute(view)} ${canonicalContent(view.content, spellItem)}`;
}

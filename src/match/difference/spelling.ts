import { decodeLatin1 } from "../../model/bytes.ts";
import { type Content, type Json, JsonNumber, type RequestView } from "../../model/request-view.ts";

export function isList(value: Json): value is readonly Json[] {
  return Array.isArray(value);
}

export function isObject(value: Json): value is ReadonlyMap<string, Json> {
  return value instanceof Map;
}

/** JSON on one line. With `sorted`, equal values are spelled alike. */
export function spellJson(value: Json, sorted = false): string {
  if (value instanceof JsonNumber) return value.text;
  if (isList(value)) return `[${value.map((item) => spellJson(item, sorted)).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const members = [...value];
  if (sorted) members.sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([key, item]) => `${JSON.stringify(key)}: ${spellJson(item, sorted)}`).join(", ")}}`;
}

/** A text that is equal for equal contents, and has their words. */
export function spellContent(content: Content): string {
  switch (content.kind) {
    case "json":
      return spellJson(content.value, true);
    case "form":
      return JSON.stringify(content.fields);
    case "multipart":
      return content.parts
        .map((part) => JSON.stringify([part.name, part.filename, part.contentType, spellContent(part.content)]))
        .join("\n");
    case "text":
      return content.text;
    case "binary":
      return decodeLatin1(content.bytes);
    case "digest":
      return `sha256:${content.sha256}`;
  }
}

export function spellRequest({ method, location, query, conditions, content }: RequestView): string {
  return `${JSON.stringify([method, location, query, conditions])} ${spellContent(content)}`;
}

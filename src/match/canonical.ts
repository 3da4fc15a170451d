import { encodeBase64 } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import { remembered } from "../model/remembered.ts";
import { type Content, type Json, JsonNumber, type RequestView, ResentObject } from "../model/request-view.ts";
import { keyFor } from "../model/strings.ts";

// Each function gives the same text for two values exactly when they mean the same.

export function canonicalRoute({ method, location, query, conditions }: Omit<RequestView, "content">): string {
  return JSON.stringify([method, location, query, conditions]);
}

/** Gives the text for an object in a list, unless that list is itself inside such an object. */
export type ItemSpelling = (item: ReadonlyMap<string, Json>) => string;

export function canonicalContent(content: Content, spellItem?: ItemSpelling): string {
  switch (content.kind) {
    case "json":
      return `json ${spellItem ? spelledWith(content.value, spellItem) : canonicalJson(content.value)}`;
    case "form":
      return `form ${JSON.stringify(content.fields)}`;
    case "multipart":
      return `multipart ${JSON.stringify(
        content.parts.map((part) => [part.name, part.filename, part.contentType, canonicalContent(part.content)]),
      )}`;
    case "text":
      return `text ${content.text}`;
    case "binary":
      return `binary ${encodeBase64(content.bytes)}`;
    case "digest":
      return `digest ${content.sha256}`;
  }
}

export function canonicalJson(value: Json): string {
  return value instanceof ResentObject ? canonicalResent(value) : spelledWith(value, canonicalJson);
}

const canonicalResent = remembered((item: ResentObject): string => spelledWith(item, canonicalJson));

function spelledWith(value: Json, spellItem: ItemSpelling): string {
  if (value instanceof JsonNumber) return canonicalNumber(value);
  if (Array.isArray(value))
    return `[${value.map((item) => (item instanceof Map ? spellItem(item) : spelledWith(item, spellItem))).join()}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  const keys = [...value.keys()].sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${spelledWith(value.get(key), spellItem)}`).join()}}`;
}

/** Makes short keys, which are equal for two bodies exactly when they mean the same. What is resent isn't hashed again. */
export function contentKeys(codecs: Pick<Codecs, "sha256">): (content: Content) => string {
  const keyOf: ItemSpelling = (item) => keyFor(codecs, canonicalJson(item));
  const resentKey = remembered(keyOf);
  return (content) =>
    keyFor(
      codecs,
      canonicalContent(content, (item) => (item instanceof ResentObject ? resentKey(item) : keyOf(item))),
    );
}

/** The exact decimal value, with no rounding. */
export function canonicalNumber({ text }: JsonNumber): string {
  const match = /^(-?)(\d+)(?:\.(\d+))?(?:e([+-]?\d{1,9}))?$/i.exec(text);
  if (!match) return text;
  const [, sign, whole = "", fraction = "", exponent = "0"] = match;
  const digits = (whole + fraction).replace(/^0+/, "");
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return end === 0 ? "0" : `${sign}${digits.slice(0, end)}e${Number(exponent) - fraction.length + digits.length - end}`;
}

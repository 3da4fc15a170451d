import { encodeBase64 } from "../model/bytes.ts";
import { type Content, type Json, JsonNumber, type RequestView } from "../model/request-view.ts";

// Each function gives the same text for two values exactly when they mean the same.

export function canonicalRoute({ method, location, query, conditions }: Omit<RequestView, "content">): string {
  return JSON.stringify([method, location, query, conditions]);
}

export function canonicalContent(content: Content): string {
  switch (content.kind) {
    case "json":
      return `json ${canonicalJson(content.value)}`;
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
  if (value instanceof JsonNumber) return canonicalNumber(value);
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join()}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  const keys = [...value.keys()].sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonicalJson(value.get(key))}`).join()}}`;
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

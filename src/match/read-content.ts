import { textOf } from "../model/bytes.ts";
import { headerValue } from "../model/http.ts";
import type { Content, Field, FormPart } from "../model/request-view.ts";
import { parseJson } from "../wire/json.ts";
import { headerParameter, type MultipartPart, parseMultipart } from "../wire/multipart.ts";
import { parseUrlencoded } from "../wire/urlencoded.ts";
import type { Blanker } from "./blanker.ts";
import type { FieldPlace } from "./ignore-rule.ts";
import { withoutSigning } from "./signed-url.ts";

const JSON_TYPE = /^[^;]*[/+]json\s*(?:;|$)/i;
const FORM_TYPE = /^application\/x-www-form-urlencoded\s*(?:;|$)/i;

/** What a decoded body says. Its type is only a hint: `curl -d` calls everything a form, and `fetch` plain text. */
export function readContent(bytes: Uint8Array, contentType: string, blanker: Blanker): Content {
  const parts = parseMultipart(bytes, contentType)?.map((part) => readPart(part, blanker));
  if (parts) return { kind: "multipart", parts: significant(parts, ({ name }) => name, "form", blanker) };
  const text = textOf(bytes);
  if (text === undefined) return { kind: "binary", bytes };
  const json = JSON_TYPE.test(contentType) || /^\s*[[{]/.test(text) ? readJson(text, blanker) : undefined;
  if (json) return json;
  const form = text.replace(/\r?\n$/, "");
  if (FORM_TYPE.test(contentType) && form.includes("=") && !/\s/.test(form))
    return { kind: "form", fields: significantFields(parseUrlencoded(form), "form", blanker) };
  return { kind: "text", text: blanker.text(text) };
}

/** Sorted by name, without signatures and ignored values. */
export function significantFields(fields: readonly Field[], place: FieldPlace, blanker: Blanker): Field[] {
  return significant(fields, ([name]) => name, place, blanker).map(([name, value]) => [name, blanker.text(value)]);
}

function significant<T>(items: readonly T[], nameOf: (item: T) => string, place: FieldPlace, blanker: Blanker): T[] {
  return withoutSigning(items, nameOf)
    .filter((item) => blanker.keeps(place, nameOf(item)))
    .sort((a, b) => Number(nameOf(a) > nameOf(b)) - Number(nameOf(a) < nameOf(b)));
}

function readJson(text: string, blanker: Blanker): Content | undefined {
  const value = parseJson(blanker.jsonSource(text));
  return value === undefined ? undefined : { kind: "json", value: blanker.json(value) };
}

/** A file or a plain field may be a prompt, so its every byte counts even if it looks like JSON. */
function readPart({ headers, bytes }: MultipartPart, blanker: Blanker): FormPart {
  const disposition = headerValue(headers, "content-disposition") ?? "";
  const name = headerParameter(disposition, "name") ?? headerValue(headers, "content-id") ?? "";
  const filename = headerParameter(disposition, "filename*") ?? headerParameter(disposition, "filename");
  const contentType = headerValue(headers, "content-type");
  const part = { name, filename: filename && blanker.text(filename), contentType };
  const text = textOf(bytes);
  if (text === undefined) return { ...part, content: { kind: "binary", bytes } };
  const json = filename === undefined && JSON_TYPE.test(contentType ?? "") ? readJson(text, blanker) : undefined;
  return { ...part, content: json ?? { kind: "text", text: blanker.text(text) } };
}

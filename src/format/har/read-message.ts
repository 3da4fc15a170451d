import { encodeLatin1, encodeUtf8, NO_BYTES } from "../../model/bytes.ts";
import { type Header, headerValue } from "../../model/http.ts";
import { headerParameter } from "../../wire/multipart.ts";
import { headerOf, type SavedMessage } from "../conversion/fit-headers.ts";
import { anyList, base64, number, parseAt, textOrEmpty } from "../conversion/json-schemas.ts";
import { foreignCharset } from "./charset.ts";
import {
  FORM_FIELDS,
  FORM_PARTS,
  type FormPart,
  type HarContent,
  type HarEntry,
  type HarHeader,
} from "./har-schema.ts";
import { bytesSavedAsLatin1, encodeEscapedUtf8 } from "./text-bytes.ts";

export interface HarMessage extends SavedMessage {
  /** There was a body, and the HAR hasn't all of it. */
  readonly lost: boolean;
}

type Body = Pick<HarMessage, "headers" | "body"> & { readonly lost?: boolean };

const SIZE = number(0);

/** `place` is the message's path in the file. */
export function readMessage(message: HarEntry["request" | "response"], place: string): HarMessage {
  const [content, member] = "postData" in message ? [message.postData, "postData"] : [message.content, "content"];
  const listed = readHeaders(message._headers ?? message.headers);
  const { headers, body, lost } = readBody(content, `${place}.${member}`, withType(listed, content));
  const sizes = [
    content.size,
    Number(headerValue(listed, "content-length")),
    // Some count the framing of an empty body here, but those save its text.
    content.text === undefined ? parseAt(`${place}.bodySize`, SIZE, message.bodySize) : 0,
  ];
  const trailers = readHeaders(message._trailers);
  const decoded = content._decoded;
  return {
    headers,
    body,
    trailers: trailers.length > 0 ? trailers : undefined,
    decoded: typeof decoded === "boolean" ? decoded : undefined,
    lost: lost || (body.length === 0 && decoded !== true && sizes.some((size) => size > 0)),
  };
}

function readHeaders(list: readonly HarHeader[]): Header[] {
  return list.flatMap(({ name, value }) => {
    const written = name.trim();
    if (written === "" || written.startsWith(":")) return [];
    // Browsers join repeats of Set-Cookie with line feeds.
    return value.split(/\r?\n/).map((line) => headerOf(written, line.trim()));
  });
}

/** Some tools name the type only beside the body. */
function withType(headers: Header[], { mimeType: type }: HarContent): Header[] {
  const isNamed = headerValue(headers, "content-type") !== undefined;
  return isNamed || !type.includes("/") ? headers : [...headers, headerOf("Content-Type", type)];
}

function readBody(content: HarContent, place: string, headers: readonly Header[]): Body {
  const { text, size } = content;
  if (!text) return bodyFromParams(content.params, `${place}.params`, headers);
  const encoding =
    parseAt(`${place}.encoding`, textOrEmpty, content.encoding) ||
    parseAt(`${place}._encoding`, textOrEmpty, content._encoding);
  if (encoding.trim().toLowerCase() === "base64") return { headers, body: parseAt(`${place}.text`, base64, text) };
  const charset = foreignCharset(text, headers);
  if (!charset) {
    // mitmproxy has the size of the compressed body in `size`.
    const saved = parseAt(`${place}.compression`, SIZE, content.compression);
    const latin1 = bytesSavedAsLatin1(text, headers, size === text.length ? size : size + saved);
    return { headers, body: latin1 ?? encodeEscapedUtf8(text) };
  }
  if (/^(iso-8859-1|latin-?1|windows-1252)$/.test(charset) && !/[\u0100-\uffff]/.test(text))
    return { headers, body: encodeLatin1(text) };
  const relabel = ([name, value]: Header): Header =>
    name.toLowerCase() === "content-type" ? [name, value.replace(/charset\s*=[^;]*/i, "charset=utf-8")] : [name, value];
  return { headers: headers.map(relabel), body: encodeUtf8(text) };
}

function bodyFromParams(saved: unknown, place: string, headers: readonly Header[]): Body {
  if (parseAt(place, anyList, saved).length === 0) return { headers, body: NO_BYTES };
  const type = headerValue(headers, "content-type") ?? "";
  if (!/^\s*multipart\//i.test(type)) {
    const fields = parseAt(place, FORM_FIELDS, saved).map(({ name, value }): [string, string] => [name, value]);
    return { headers, body: encodeUtf8(new URLSearchParams(fields).toString()) };
  }
  const params = parseAt(place, FORM_PARTS, saved);
  const named = headerParameter(type, "boundary");
  const boundary = named || "codeinstances-imported-form";
  const bounded = ([name, value]: Header): Header =>
    !named && name.toLowerCase() === "content-type" ? [name, `${value}; boundary=${boundary}`] : [name, value];
  return {
    headers: headers.map(bounded),
    body: encodeUtf8(`${params.map((param) => `--${boundary}\r\n${formPart(param)}\r\n`).join("")}--${boundary}--\r\n`),
    lost: params.some(({ fileName, value }) => fileName !== undefined && /^(\(binary\))?$/.test(value)),
  };
}

function formPart({ name, fileName, contentType, value }: FormPart): string {
  const quoted = (word: string): string => `"${word.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const file = fileName === undefined ? "" : `; filename=${quoted(fileName)}`;
  const type = contentType && `\r\nContent-Type: ${contentType}`;
  return `Content-Disposition: form-data; name=${quoted(name)}${file}${type}\r\n\r\n${value}`;
}

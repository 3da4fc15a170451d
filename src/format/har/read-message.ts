import * as v from "valibot";
import { encodeLatin1, encodeUtf8, NO_BYTES } from "../../model/bytes.ts";
import { type Header, headerValue } from "../../model/http.ts";
import { headerParameter } from "../../wire/multipart.ts";
import { headerOf, type SavedMessage } from "../conversion/fit-headers.ts";
import { anyList, base64, number, parseAt, textOrEmpty } from "../conversion/json-schemas.ts";
import { type Shortfall, statedLength } from "../conversion/shortfall.ts";
import { foreignCharset } from "./charset.ts";
import {
  FORM_FIELDS,
  FORM_PARTS,
  type FormPart,
  type HarContent,
  type HarEntry,
  type HarHeader,
} from "./har-schema.ts";
import { type Circumstances, decodedSize, missingFromRequest, missingFromResponse } from "./missing-bytes.ts";
import { bytesSavedAsLatin1, encodeEscapedUtf8 } from "./text-bytes.ts";

export interface HarMessage extends SavedMessage {
  /** Set if the HAR hasn't all of the body. */
  readonly missing: Shortfall | undefined;
  /** The body was saved as text, with U+FFFD in place of the bytes that weren't text. */
  readonly garbled: boolean;
}

interface Body extends Pick<HarMessage, "headers" | "body"> {
  readonly isBase64?: boolean;
  readonly lacksFile?: boolean;
}

const SIZE = number(0);

/** `place` is the message's path in the file. */
export function readMessage(
  message: HarEntry["request" | "response"],
  place: string,
  circumstances: Circumstances,
): HarMessage {
  const isRequest = "postData" in message;
  const [content, member] = isRequest ? [message.postData, "postData"] : [message.content, "content"];
  const listed = withType(readHeaders(message._headers ?? message.headers), content);
  const { headers, body, isBase64 = false, lacksFile } = readBody(content, `${place}.${member}`, listed);
  const { text, size, _decoded: decoded } = content;
  const sizes = { size, compression: sizeOrNone(content.compression), bodySize: sizeOrNone(message.bodySize) };
  const saved = { headers: listed, text, isBase64, length: body.length, ...sizes };
  const missing = (): Shortfall | undefined => {
    // A body that is built from `params` needn't have the length of the one that was sent.
    if (!text && body.length > 0) return lacksFile ? { saved: body.length } : undefined;
    if (body.length === 0 && decoded === true) return undefined;
    return (isRequest ? missingFromRequest : missingFromResponse)(saved, circumstances);
  };
  const trailers = readHeaders(message._trailers);
  const original = size > 0 ? decodedSize(saved) : statedLength(listed);
  return {
    headers,
    body,
    trailers: trailers.length > 0 ? trailers : undefined,
    decoded: typeof decoded === "boolean" ? decoded : undefined,
    missing: missing(),
    // Each replacement takes three bytes, mostly in place of one.
    garbled: !isBase64 && original > 0 && original < body.length && Boolean(text?.includes("\uFFFD")),
  };
}

/** An odd value in a size that only serves as a check doesn't cost the entry. */
function sizeOrNone(saved: unknown): number {
  const result = v.safeParse(SIZE, saved ?? undefined);
  return result.success ? result.output : 0;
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
  if (encoding.trim().toLowerCase() === "base64")
    return { headers, body: parseAt(`${place}.text`, base64, text), isBase64: true };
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
    lacksFile: params.some(({ fileName, value }) => fileName !== undefined && /^(\(binary\))?$/.test(value)),
  };
}

function formPart({ name, fileName, contentType, value }: FormPart): string {
  const quoted = (word: string): string => `"${word.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const file = fileName === undefined ? "" : `; filename=${quoted(fileName)}`;
  const type = contentType && `\r\nContent-Type: ${contentType}`;
  return `Content-Disposition: form-data; name=${quoted(name)}${file}${type}\r\n\r\n${value}`;
}

import { decodeLatin1, encodeLatin1, textOf } from "../model/bytes.ts";
import type { Header } from "../model/http.ts";
import { literalPattern } from "../model/strings.ts";
import { MAX_HEAD_BYTES } from "./http1-parser.ts";

export interface MultipartPart {
  readonly headers: readonly Header[];
  readonly bytes: Uint8Array;
}

/** RFC 2046 allows 70 characters. */
const MAX_BOUNDARY = 1000;
const MAX_PARTS = 100_000;
const PARAMETER = /;\s*([^\s=;]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s;]*))/g;

/** A parameter of a header such as `Content-Type`. `name` must be lower case. */
export function headerParameter(value: string, name: string): string | undefined {
  for (const [, key, quoted, bare = ""] of value.matchAll(PARAMETER)) {
    if (key?.toLowerCase() !== name) continue;
    const latin1 = quoted?.replace(/\\(["\\])/g, "$1") ?? bare;
    return textOf(encodeLatin1(latin1)) ?? latin1;
  }
  return undefined;
}

/** The parts of a body (RFC 2046, section 5.1.1). Undefined unless it is well formed, complete and within the limits. */
export function parseMultipart(bytes: Uint8Array, contentType: string): MultipartPart[] | undefined {
  const boundary = /^\s*multipart\//i.test(contentType) && headerParameter(contentType, "boundary");
  if (!boundary || boundary.length > MAX_BOUNDARY) return undefined;
  const text = decodeLatin1(bytes);
  const literal = literalPattern(boundary);
  const parts: MultipartPart[] = [];
  let start: number | undefined;
  for (const delimiter of text.matchAll(
    new RegExp(`(?:^|\r\n)--${literal}(?:(--)[ \t]*(?:\r?\n|$)|[ \t]*\r\n)`, "g"),
  )) {
    if (start !== undefined) {
      const part = readPart(text.slice(start, delimiter.index), bytes.subarray(start, delimiter.index));
      if (!part || parts.length === MAX_PARTS) return undefined;
      parts.push(part);
    }
    if (delimiter[1]) return parts;
    start = delimiter.index + delimiter[0].length;
  }
  return undefined;
}

function readPart(text: string, bytes: Uint8Array): MultipartPart | undefined {
  if (text.startsWith("\r\n")) return { headers: [], bytes: bytes.subarray(2) };
  const headEnd = text.indexOf("\r\n\r\n");
  if (headEnd === -1 || headEnd > MAX_HEAD_BYTES) return undefined;
  const headers: Header[] = [];
  for (const line of text.slice(0, headEnd).split(/\r\n(?![ \t])/)) {
    const colon = line.indexOf(":");
    if (colon < 1) return undefined;
    headers.push([line.slice(0, colon), line.slice(colon + 1).trim()]);
  }
  return { headers, bytes: bytes.subarray(headEnd + 4) };
}

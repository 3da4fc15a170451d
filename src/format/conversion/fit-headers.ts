import { decodeLatin1, encodeUtf8, NO_BYTES, textOf } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import { type Header, headerValue, withoutHeaders } from "../../model/http.ts";
import { contentEncodings, decodeContent } from "../../wire/content-encoding.ts";
import { responseFraming } from "../../wire/http1-framing.ts";
import { OverBudget } from "./unpacking-budget.ts";
import type { WholeBody } from "./whole-call.ts";

const ENCODED_BYTES_HEADERS = ["content-encoding", "content-md5", "content-digest", "repr-digest", "digest"];

export interface SavedMessage extends WholeBody {
  readonly headers: readonly Header[];
  /** Whether the body is without its content encoding, if the file says. */
  readonly decoded?: boolean;
  readonly cutShort?: boolean;
}

export type FittedMessage = WholeBody & { readonly headers: readonly Header[] };

/** Bytes for a message's head, from the text that a JSON file has for them. Clients refuse NUL, CR and LF there. */
export function headText(text: string): string {
  return decodeLatin1(encodeUtf8(text.replace(/[\0\r\n]/g, " ")));
}

export function headerOf(name: string, value: string): Header {
  return [headText(name), headText(value)];
}

export function fitRequest(saved: SavedMessage, codecs: Codecs): FittedMessage {
  const { headers, body, trailers } = saved;
  const isBare = body.length === 0 && headerValue(headers, "content-length") === undefined;
  return isBare ? { headers, body, trailers } : fit(saved, codecs);
}

export function fitResponse(method: string, status: number, saved: SavedMessage, codecs: Codecs): FittedMessage {
  // Browsers save the cached body under a 304.
  return responseFraming(method, status, []) === 0 ? { headers: saved.headers, body: NO_BYTES } : fit(saved, codecs);
}

/** Makes the headers true of the body that was saved, which is often not the one that travelled. */
function fit(saved: SavedMessage, codecs: Codecs): FittedMessage {
  const { body, trailers, cutShort } = saved;
  const isStale = contentEncodings(saved.headers).length > 0 && isDecoded(saved, codecs);
  const headers = withoutHeaders(saved.headers, "transfer-encoding", ...(isStale ? ENCODED_BYTES_HEADERS : []));
  const isChunked = cutShort || trailers !== undefined || (!isStale && saysChunked(saved.headers));
  const place = headers.findIndex(([name]) => name.toLowerCase() === "content-length");
  const framing: Header = isChunked
    ? ["Transfer-Encoding", "chunked"]
    : [headers[place]?.[0] ?? "Content-Length", String(body.length)];
  const others = withoutHeaders(headers, "content-length");
  return { body, trailers, headers: others.toSpliced(place === -1 ? others.length : place, 0, framing) };
}

function saysChunked(headers: readonly Header[]): boolean {
  return headerValue(headers, "transfer-encoding")?.toLowerCase() === "chunked";
}

function isDecoded(saved: SavedMessage, codecs: Codecs): boolean {
  if (saved.decoded) return true;
  // Unpacked even where the file says that it is still encoded, since every body that stays encoded must count against the budget.
  return unpackedLength(saved, codecs) === 0 && saved.decoded === undefined;
}

/** How long the body is once decoded, or 0 if it isn't in its content encoding any more. Infinite past the limit. */
export function unpackedLength({ body, headers }: SavedMessage, codecs: Codecs): number {
  if (contentEncodings(headers).length === 0 || textOf(body) !== undefined) return 0;
  try {
    return decodeContent(body, headers, codecs)?.length ?? 0;
  } catch (error) {
    if (error instanceof CodeInstancesError && error.code === "limit" && !(error instanceof OverBudget))
      return Infinity;
    throw error;
  }
}

// Whether a HAR has all of a body. Exporters cut long bodies (Firefox, at 1 MiB) or leave them out, and only the sizes
// show it. HAR 1.2 defines `content.size` as the decoded length in bytes, but tools also write other things there, and the
// text has been through a character set. Each of those must pass for whole.
import { encodeUtf8 } from "../../model/bytes.ts";
import { type Header, headerValue } from "../../model/http.ts";
import { contentEncodings } from "../../wire/content-encoding.ts";
import { type Shortfall, statedLength } from "../conversion/shortfall.ts";
import { foreignCharset } from "./charset.ts";

/** What an entry says of one body. A size that it doesn't give is 0, and one that it calls unknown is -1. */
export interface SavedBody {
  readonly headers: readonly Header[];
  readonly text: string | undefined;
  readonly isBase64: boolean;
  /** How many bytes the text stands for. */
  readonly length: number;
  readonly size: number;
  readonly compression: number;
  /** As it travelled. */
  readonly bodySize: number;
}

export interface Circumstances {
  /**
   * `Content-Length` may be more than the body that there was: the call failed midway, or the HAR is one of ours, where
   * redaction changes a body and not its headers.
   */
  readonly lengthMayDiffer: boolean;
  /** The browser stopped reading, so its sizes count only what it had read. */
  readonly cancelled?: boolean;
}

/** The most that gzip's header and chunk framing add to a body that doesn't compress. */
const FRAMING_BYTES = 64;
/** Decoding a text drops its byte order mark. */
const BOM_BYTES = 3;

export function missingFromResponse(saved: SavedBody, circumstances: Circumstances): Shortfall | undefined {
  const { headers, length, size, bodySize } = saved;
  const stated = circumstances.lengthMayDiffer ? 0 : statedLength(headers);
  // A script that changes a body often corrects `size` and not the header, so the header needs support to overrule it.
  const isHeaderBelieved = size <= 0 || length === 0 || circumstances.cancelled || bodySize >= stated;
  const whole = Math.max(decodedSize(saved), isHeaderBelieved ? stated : 0);
  if (whole > 0) return shortOf(whole, saved);
  if (length > 0 || saysEmpty(headers)) return undefined;
  // Firefox counts the headers in `bodySize`, so that says nothing against a text that was saved empty.
  if (saved.text !== undefined) return travelled({ ...saved, bodySize: 0 }, circumstances) ? { saved: 0 } : undefined;
  // Playwright and Firefox write -1 where they were told to keep no bodies, or to keep them in other files.
  return (size < 0 && bodySize !== 0) || travelled(saved, circumstances) ? { saved: 0 } : undefined;
}

/** A request has no `content.size`. */
export function missingFromRequest(saved: SavedBody, circumstances: Circumstances): Shortfall | undefined {
  const whole = Math.max(saved.size, circumstances.lengthMayDiffer ? 0 : statedLength(saved.headers));
  if (whole > 0) return shortOf(whole, saved);
  if (saysEmpty(saved.headers)) return undefined;
  if (saved.length === 0) return travelled(saved, circumstances) ? { saved: 0 } : undefined;
  return isFramed(saved.headers) ? undefined : shortOf(saved.bodySize, saved);
}

/** At least this many bytes, once the content encoding is undone. */
export function decodedSize({ headers, size, compression, bodySize }: SavedBody): number {
  const isCompressedSize =
    contentEncodings(headers).length > 0 &&
    (size === bodySize || size === Number(headerValue(headers, "content-length")));
  // mitmproxy has the compressed size here, and the difference in `compression`.
  return isCompressedSize ? size + (compression || -FRAMING_BYTES) : size;
}

/** Whether more went over the wire than an empty body takes. */
function travelled({ headers, text, bodySize }: SavedBody, { lengthMayDiffer }: Circumstances): boolean {
  const stated = lengthMayDiffer ? 0 : Number(headerValue(headers, "content-length")) || 0;
  // Some count the framing of an empty body without naming it in a header, but those save its text.
  return Math.max(stated, bodySize) > (isFramed(headers) || text !== undefined ? FRAMING_BYTES : 0);
}

function saysEmpty(headers: readonly Header[]): boolean {
  return headerValue(headers, "content-length") === "0";
}

function isFramed(headers: readonly Header[]): boolean {
  return contentEncodings(headers).length > 0 || headerValue(headers, "transfer-encoding") !== undefined;
}

function shortOf(whole: number, saved: SavedBody): Shortfall | undefined {
  const { length, text = "", isBase64 } = saved;
  if (whole <= length) return undefined;
  // Some count the characters of the base64.
  const isExplained = length > 0 && (isBase64 ? whole === text.length : mayHaveTaken(whole, text, saved.headers));
  return isExplained ? undefined : { saved: length, whole };
}

/** Whether this text may have taken so many bytes in the character set that it travelled in, or takes them in UTF-8. */
function mayHaveTaken(size: number, text: string, headers: readonly Header[]): boolean {
  const inUtf8 = encodeUtf8(text).length;
  if (size <= inUtf8 || size === inUtf8 + BOM_BYTES) return true;
  const charset = foreignCharset(text, headers) ?? "";
  const bits = /^utf-?(16|32)/.exec(charset)?.[1];
  if (bits) return size <= ((text.length + 1) * Number(bits)) / 8;
  // These take up to four bytes for a character, or shift into another alphabet and back with three bytes each.
  return /2022|18030|euc-?jp/.test(charset) && size <= inUtf8 + 3 * (inUtf8 - text.length);
}

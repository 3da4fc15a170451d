import type { Span } from "./rule.ts";
import { type Spellings, spellingsOf } from "./spellings.ts";

const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const DIGITS = /[\w+/-]+|%2[BF]|\\+\//iy;
const PADDING = /(?:=|%3D){0,2}/iy;
const UNFINISHED_ESCAPE = /^(?:%[23]?|\\+)?$/;
const QUERY_VALUE = /(?:^|[?&])[\w.-]+=[\w%]*$/;

function digitSpellings(digit: string): readonly string[] {
  if (digit === "+") return ["+", "-", "%2B", "%2b"];
  return digit === "/" ? ["/", "_", "%2F", "%2f", "\\/"] : spellingsOf(digit);
}

/** The digits that depend on the secret alone, when `offset` bytes come before it in their group of three. */
export function base64Core(secret: string, offset: number): Spellings {
  const digits = btoa("\0".repeat(offset) + secret);
  return [...digits.slice(offset && offset + 1, Math.floor(((offset + secret.length) * 4) / 3))].map(digitSpellings);
}

/** The ways to write the digit before the core, which holds the secret's first bits. */
export function base64Leads(secret: string, offset: number): string[] {
  if (offset === 0) return [];
  const bits = 6 - 2 * offset;
  const leads = [...ALPHABET].filter((_, value) => value % 2 ** bits === secret.charCodeAt(0) >> (8 - bits));
  return leads.flatMap(digitSpellings);
}

/** Where the base64 that goes on at `start` ends, and whether more text could add to it. */
export function base64End(text: string, start: number): { end: number; open: boolean } {
  let end = start;
  for (DIGITS.lastIndex = end; DIGITS.test(text); ) end = DIGITS.lastIndex;
  PADDING.lastIndex = end;
  end += PADDING.exec(text)?.[0].length ?? 0;
  return { end, open: UNFINISHED_ESCAPE.test(text.slice(end, end + 8)) };
}

/**
 * A replacement of another length shifts every later digit. So the rest of the base64 is encoded again, in the same
 * style, which is what a program that was given the replacement would write.
 */
export function rewriteBase64(
  text: string,
  { start, end, offset }: { start: number; end: number; offset: number },
  redact: (decoded: string) => string,
): Span {
  const written = text.slice(start, end);
  const before = text.slice(Math.max(0, start - 200), start);
  const plain = decodeURIComponent(written).replaceAll("\\", "");
  const digits = "A".repeat(offset) + plain.replaceAll("=", "").replaceAll("-", "+").replaceAll("_", "/");
  const decoded = atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
  const redacted = redact(decoded);
  // Only the last bits differ, so this is all but the secret.
  if (redacted === decoded) return { start, end, replacement: "" };
  let replacement = btoa(redacted).slice(offset);
  const urlSafe = /[-_]/.test(plain) || /eyJ[\w-]*\.[\w-]*$/.test(before);
  if (urlSafe) replacement = replacement.replaceAll("+", "-").replaceAll("/", "_");
  if (!plain.endsWith("=") && (urlSafe || digits.length % 4 !== 0)) replacement = replacement.replaceAll("=", "");
  if (written.includes("%") || (QUERY_VALUE.test(before) && !/[+/=]/.test(written)))
    replacement = encodeURIComponent(replacement);
  return { start, end, replacement: replacement.replaceAll("/", /\\+\//.exec(written)?.[0] ?? "/") };
}

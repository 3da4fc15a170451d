import { concatBytes, decodeLatin1, decodeUtf8, encodeLatin1 } from "../model/bytes.ts";
import { PATTERN_PLACEHOLDER, REDACTED } from "../model/placeholders.ts";

/** How much of the text before a placeholder is looked for, once the two sides no longer line up. */
const ANCHOR = 24;

/**
 * The live bytes, with each span that lines up with a pattern's placeholder in the recorded bytes replaced by it.
 * A span lines up if it has the placeholder's size, and the same text on either side.
 */
export function fillPlaceholders(recorded: Uint8Array, live: Uint8Array): Uint8Array {
  if (!hasPatternPlaceholder(recorded)) return live;
  const [pattern, text] = [decodeLatin1(recorded), decodeLatin1(live)];
  const matches = [...pattern.matchAll(PATTERN_PLACEHOLDER)];
  const parts: Uint8Array[] = [];
  let [read, position, copied] = [0, 0, 0];
  for (const [number, { index, 0: placeholder, 1: size }] of matches.entries()) {
    const before = pattern.slice(read, index);
    read = index + placeholder.length;
    const start = endOf(before, text, position);
    if (start === undefined) continue;
    // What the program read from a redacted answer is a placeholder already.
    const end = start + (text.startsWith(placeholder, start) ? placeholder.length : Number(size));
    const following = pattern.slice(read, Math.min(read + 1, matches[number + 1]?.index ?? pattern.length));
    if (end > text.length || !text.startsWith(following, end)) continue;
    parts.push(live.subarray(copied, start), encodeLatin1(placeholder));
    position = copied = end;
  }
  return copied === 0 ? live : concatBytes([...parts, live.subarray(copied)]);
}

export function hasPatternPlaceholder(bytes: Uint8Array): boolean {
  return decodeUtf8(bytes).includes(`${REDACTED}-`);
}

function endOf(wanted: string, text: string, from: number): number | undefined {
  if (text.startsWith(wanted, from)) return from + wanted.length;
  for (const anchor of [wanted.slice(-ANCHOR), wanted.slice(-ANCHOR / 3)]) {
    const found = text.indexOf(anchor, from);
    if (found !== -1) return found + anchor.length;
  }
  return undefined;
}

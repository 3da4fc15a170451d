import { concatBytes, decodeLatin1, decodeUtf8, encodeLatin1 } from "../model/bytes.ts";
import { checkOf, GAP } from "../model/placeholders.ts";

/** How much of the text before a placeholder is looked for, once the two sides no longer line up. */
const ANCHOR = 24;

/**
 * The live bytes, with each span that lines up with a gap, such as a pattern's placeholder, in the recorded bytes replaced by it.
 * A span lines up if it has the placeholder's size, and the same text on either side.
 */
export function fillPlaceholders(recorded: Uint8Array, live: Uint8Array): Uint8Array {
  if (!hasPatternPlaceholder(recorded)) return live;
  const [pattern, text] = [decodeLatin1(recorded), decodeLatin1(live)];
  const matches = [...pattern.matchAll(GAP)];
  const parts: Uint8Array[] = [];
  let [read, position, copied] = [0, 0, 0];
  for (const [number, { index, 0: placeholder, groups = {} }] of matches.entries()) {
    const before = pattern.slice(read, index);
    read = index + placeholder.length;
    const start = endOf(before, text, position);
    if (start === undefined) continue;
    // What the program read from a redacted answer is a placeholder already.
    const size = text.startsWith(placeholder, start) ? placeholder.length : sizeOfFilling(groups, text, start);
    if (size === undefined) continue;
    const end = start + size;
    const following = pattern.slice(read, Math.min(read + 1, matches[number + 1]?.index ?? pattern.length));
    if (end > text.length || !text.startsWith(following, end)) continue;
    parts.push(live.subarray(copied, start), encodeLatin1(placeholder));
    position = copied = end;
  }
  return copied === 0 ? live : concatBytes([...parts, live.subarray(copied)]);
}

export function hasPatternPlaceholder(bytes: Uint8Array): boolean {
  return decodeUtf8(bytes).search(GAP) >= 0;
}

/** Where a password that is a word stood, the program may have that word again, or the variable's value of today. */
function sizeOfFilling(
  { size, variable, wordSize, check }: Partial<Record<string, string>>,
  text: string,
  start: number,
): number | undefined {
  if (!variable) return Number(size);
  if (text.startsWith(variable, start)) {
    const suffix = /^-\d{1,3}-[\da-f]{2}-/.exec(text.slice(start + variable.length, start + variable.length + 8));
    return variable.length + (suffix?.[0].length ?? 0);
  }
  return checkOf(encodeLatin1(text.slice(start, start + Number(wordSize))), 2) === check ? Number(wordSize) : undefined;
}

function endOf(wanted: string, text: string, from: number): number | undefined {
  if (text.startsWith(wanted, from)) return from + wanted.length;
  for (const anchor of [wanted.slice(-ANCHOR), wanted.slice(-ANCHOR / 3)]) {
    const found = text.indexOf(anchor, from);
    if (found !== -1) return found + anchor.length;
  }
  return undefined;
}

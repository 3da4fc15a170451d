import { viewOf } from "../../model/bytes.ts";
import type { Copy } from "./block.ts";
import { ANCHOR_SIZE, anchorHash, MAX_STRIDE, type RecentBlock, type RecentBlocks } from "./recent-blocks.ts";

/** A shorter copy takes about as much room as the bytes that it stands for. */
export const MIN_COPY = 20;
/** In a block that will be deflated, a copy has to beat that too. */
const MIN_COPY_IN_LARGE_BLOCK = 48;
const LARGE_BLOCK = 1024;
/** This many positions in a row meet two anchors of any block that holds the same bytes. */
const PROBE = 2 * MAX_STRIDE;
const MAX_SKIP = 16_384;
/** A smaller block has little to save, and searching it is a large part of what its call costs. */
const THOROUGH_FROM = 4096;

export interface Match extends Copy {
  readonly source: RecentBlock;
}

/** Ranges of `bytes` that recent blocks hold too, in order and without overlap. Takes linear time. */
export function findMatches(bytes: Uint8Array, recent: RecentBlocks): Match[] {
  const words = viewOf(bytes);
  const shortest = bytes.length < LARGE_BLOCK ? MIN_COPY : MIN_COPY_IN_LARGE_BLOCK;
  const [probe, growth] = bytes.length < THOROUGH_FROM ? [MAX_STRIDE, 2] : [PROBE, 0.5];
  const matches: Match[] = [];
  let matchedEnd = 0;
  // A match may grow back over earlier ones and replace them. The budget keeps that from turning quadratic.
  let overlapBudget = 4 * bytes.length;
  let misses = 0;

  for (let at = 0; at + ANCHOR_SIZE <= bytes.length; ) {
    const hash = anchorHash(words, at);
    const source = recent.blockAt(hash);
    if (source) {
      const anchor = recent.offsetAt(hash);
      const [ring, inRing] = [recent.words, source.start + anchor];
      const ahead = commonLengthAfter(words, at, ring, inRing, Math.min(bytes.length - at, source.size - anchor));
      const reach = Math.min(anchor, at, at - matchedEnd + overlapBudget);
      const behind = ahead < ANCHOR_SIZE ? 0 : commonLengthBefore(words, at, ring, inRing, reach);
      if (ahead + behind >= shortest) {
        overlapBudget -= Math.max(0, matchedEnd - (at - behind));
        while ((matches.at(-1)?.at ?? -1) >= at - behind) matches.pop();
        const last = matches.at(-1);
        const from = Math.max(at - behind, last ? last.at + last.length : 0);
        matchedEnd = at + ahead;
        matches.push({ at: from, length: matchedEnd - from, frame: source.frame, start: anchor - (at - from), source });
        at = matchedEnd;
        misses = 0;
        continue;
      }
    }
    // The longer nothing matches, the further apart the probes. A match found late grows back to its true start.
    at += ++misses % probe === 0 ? 1 + Math.min(Math.floor((at - matchedEnd) * growth), MAX_SKIP) : 1;
  }
  return matches;
}

function commonLengthAfter(a: DataView, startA: number, b: DataView, startB: number, limit: number): number {
  let length = 0;
  while (length + 4 <= limit && a.getInt32(startA + length, true) === b.getInt32(startB + length, true)) length += 4;
  while (length < limit && a.getUint8(startA + length) === b.getUint8(startB + length)) length++;
  return length;
}

function commonLengthBefore(a: DataView, endA: number, b: DataView, endB: number, limit: number): number {
  let length = 0;
  while (length + 4 <= limit && a.getInt32(endA - length - 4, true) === b.getInt32(endB - length - 4, true))
    length += 4;
  while (length < limit && a.getUint8(endA - length - 1) === b.getUint8(endB - length - 1)) length++;
  return length;
}

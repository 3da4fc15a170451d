import { detached, sharedLength } from "../model/strings.ts";
import type { Piece } from "./page-data.ts";

const PROBE = 64;
const LONGEST_STRIDE = 16_384;
/** A probe may read the whole base, so their number bounds the time. */
const MOST_PROBES = 2000;

/** Spells `text` as stretches of `base` and what is new, wherever the shared parts have moved to. */
export function piecesOf(text: string, base: string): Piece[] {
  const pieces: Piece[] = [];
  let [spelled, at, stride, baseAt] = [0, 0, PROBE, 0];
  for (let probes = 0; probes < MOST_PROBES && at + PROBE <= text.length; probes++) {
    const probe = text.slice(at, at + PROBE);
    let found = base.indexOf(probe, baseAt);
    if (found < 0 && baseAt > 0) found = base.indexOf(probe);
    if (found < 0) {
      at += stride;
      stride = Math.min(Math.ceil(stride * 1.25), LONGEST_STRIDE);
      continue;
    }
    for (; at > spelled && found > 0 && text[at - 1] === base[found - 1]; at--) found--;
    const length = sharedLength(text, at, base, found);
    if (at > spelled) pieces.push(detached(text.slice(spelled, at)));
    pieces.push([found, length]);
    [spelled, at, stride, baseAt] = [at + length, at + length, PROBE, found + length];
  }
  if (spelled < text.length) pieces.push(detached(text.slice(spelled)));
  return pieces;
}

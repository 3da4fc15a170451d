import { concatBytes } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import { type Copy, formatBlock, MAX_DEPTH, rangesOf, throughRanges } from "./block.ts";
import { mostDecodedBytes } from "./expansion.ts";
import { findMatches, type Match, MIN_COPY } from "./find-matches.ts";
import { RecentBlocks, WINDOW_SIZE } from "./recent-blocks.ts";

/** Below this, the fields of a block with copies outweigh what they save. */
const MIN_SEARCHED = 64;
/** Deflating a small body would cost more than all the rest of recording its call, and save a kilobyte. */
const MIN_DEFLATED_BLOCK = 4096;
const MIN_DEFLATED_LITERAL = 256;
const LARGE_LITERAL = 8 * 1024;
/** Deflate that leaves more than this of a large literal isn't worth its time. Base64 of noise leaves 0.76. */
const POOR_RATIO = 0.7;
const [MANY_MATCHES, SHORT_MATCH] = [256, 96];
const MAX_REST = 64 * 1024 * 1024;
/**
 * Deflate would hold a fast download to a third of its speed. So once it has used up this many bytes, it gets only
 * `DEFLATE_RATE` more each second.
 */
const DEFLATE_ALLOWANCE = 16 * 1024 * 1024;
const DEFLATE_RATE = 2 * 1024 * 1024;

/** Past a window's worth of bytes with no repeat, one block in so many is still searched, to notice when repeats begin. */
const SEARCHED_ONE_IN = 16;

/** Turns bytes into blocks that copy what the file already holds. */
export class BlockEncoder {
  readonly #codecs: Codecs;
  readonly #searchFrom: number;
  #recent: RecentBlocks | undefined;
  /** How many more bytes of large literals go undeflated, and how many did after the last poor result. */
  #rest = 0;
  #lastRest = 0;
  #total = 0;
  /** Since the last repeat was found, or the last call began. */
  #unrepeated = { bytes: 0, blocks: 0 };
  #allowance = DEFLATE_ALLOWANCE;
  #allowedAt = performance.now();

  /** `searchFrom` is the size of file from which repeats are worth the memory that finding them takes. */
  constructor(codecs: Codecs, searchFrom = 0) {
    this.#searchFrom = searchFrom;
    this.#codecs = codecs;
  }

  /** A new call may repeat an earlier one, whatever the last was like. */
  beginCall(): void {
    this.#unrepeated = { bytes: 0, blocks: 0 };
  }

  /** The value for the `bytes` of the frame at offset `frame`. It may share memory with `bytes`. */
  encode(bytes: Uint8Array, frame: number): unknown {
    const size = bytes.length;
    this.#total += size;
    // A reader refuses a file that stands for too much. Bytes that are kept as they are raise that limit by far more than they take of it.
    if (size < MIN_SEARCHED || this.#total > mostDecodedBytes(frame)) return bytes;
    if (frame + size >= this.#searchFrom) this.#recent ??= new RecentBlocks();
    const recent = this.#isWorthSearching(size) ? this.#recent : undefined;
    const found = recent ? findMatches(bytes, recent) : [];
    if (found.length > 0) this.#unrepeated.bytes = 0;
    const matches = isScattered(found) ? [] : found;
    const traced = traceOrigins(matches);
    const chainDepth = matches.reduce((depth, match) => Math.max(depth, match.source.depth + 1), 0);
    const direct = chainDepth > MAX_DEPTH || (chainDepth > 1 && traced.length <= matches.length);
    const copies = direct ? traced.filter((copy) => copy.length >= MIN_COPY) : matches;

    const gaps = rangesOf({ size, copies }, frame).filter((range) => range.frame === frame);
    const origins = [...(direct ? copies : traced), ...gaps].sort((a, b) => a.at - b.at);
    recent?.add(bytes, { frame, depth: direct ? 1 : chainDepth, origins });

    const literal = concatBytes(gaps.map(({ at, length }) => bytes.subarray(at, at + length)));
    const deflated = size < MIN_DEFLATED_BLOCK ? undefined : this.#deflate(literal);
    return formatBlock({ size, copies, direct, deflated: deflated !== undefined, literal: deflated ?? literal }, frame);
  }

  /** A body longer than the window has pushed its own start out, so no later one could copy it anyway. */
  #isWorthSearching(size: number): boolean {
    this.#unrepeated.bytes += size;
    return this.#unrepeated.bytes <= WINDOW_SIZE || this.#unrepeated.blocks++ % SEARCHED_ONE_IN === 0;
  }

  #deflate(literal: Uint8Array): Uint8Array | undefined {
    if (literal.length < MIN_DEFLATED_LITERAL) return undefined;
    const large = literal.length >= LARGE_LITERAL;
    if (large && this.#rest > 0) {
      this.#rest -= literal.length;
      return undefined;
    }
    if (large && !this.#affords(literal.length)) return undefined;
    const deflated = this.#codecs.deflate(literal, large ? "fast" : "normal");
    if (large) {
      const poor = deflated.length > literal.length * POOR_RATIO;
      this.#lastRest = poor ? Math.min(Math.max(this.#lastRest * 4, literal.length), MAX_REST) : 0;
      this.#rest = this.#lastRest;
    }
    return deflated.length + MIN_COPY < literal.length ? deflated : undefined;
  }

  #affords(size: number): boolean {
    const now = performance.now();
    this.#allowance = Math.min(DEFLATE_ALLOWANCE, this.#allowance + ((now - this.#allowedAt) / 1000) * DEFLATE_RATE);
    this.#allowedAt = now;
    if (size > this.#allowance) return false;
    this.#allowance -= size;
    return true;
  }
}

/** As in a log whose lines all begin alike. Deflate does as well there, and a reader needn't visit many other blocks for it. */
function isScattered(matches: readonly Match[]): boolean {
  const copied = matches.reduce((sum, { length }) => sum + length, 0);
  return matches.length > MANY_MATCHES && copied < matches.length * SHORT_MATCH;
}

/** The same bytes, as ranges of the literals where they first appeared. */
function traceOrigins(matches: readonly Match[]): Copy[] {
  const origins: Copy[] = [];
  const add = (piece: Copy): void => {
    const last = origins.at(-1);
    if (last?.frame === piece.frame && last.at + last.length === piece.at && last.start + last.length === piece.start) {
      origins[origins.length - 1] = { ...last, length: last.length + piece.length };
    } else origins.push(piece);
  };
  for (const match of matches) throughRanges(match, match.source.origins, add);
  return origins;
}

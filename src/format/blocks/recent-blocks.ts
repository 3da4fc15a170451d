import { viewOf } from "../../model/bytes.ts";
import type { Copy } from "./block.ts";

export const WINDOW_SIZE = 32 * 1024 * 1024;
const MAX_BLOCKS = 8192;
const MAX_ORIGINS = 256 * 1024;
const SLOT_BITS = 18;

/** How many bytes make an anchor. */
export const ANCHOR_SIZE = 16;
/** Anchors are never further apart than this. */
export const MAX_STRIDE = 128;

/** What a later block needs in order to copy from this one. */
export interface Lineage {
  readonly frame: number;
  readonly depth: number;
  /** The whole block, as ranges of literals. */
  readonly origins: readonly Copy[];
}

export interface RecentBlock extends Lineage {
  readonly size: number;
  /** Where the bytes are in the ring. */
  readonly start: number;
  /** The same, counting its every turn. */
  readonly position: number;
}

export function anchorHash(words: DataView, at: number): number {
  let hash = Math.imul(words.getInt32(at, true), 0x9e3779b1);
  hash = Math.imul(hash ^ (hash >>> 15) ^ words.getInt32(at + 4, true), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 15) ^ words.getInt32(at + 8, true), 0xc2b2ae35);
  return Math.imul(hash ^ (hash >>> 15) ^ words.getInt32(at + 12, true), 0x27d4eb2f);
}

/**
 * The blocks written last, in fixed memory, with a hash table of anchors into them. The table only gives hints: a slot
 * may be stale or belong to other bytes, so whoever follows one compares the bytes.
 */
export class RecentBlocks {
  readonly #ring = new Uint8Array(WINDOW_SIZE);
  readonly words: DataView = viewOf(this.#ring);
  readonly #blocks: (RecentBlock | undefined)[] = new Array(MAX_BLOCKS);
  /** Eight more bits of each slot's hash, apart from the rest so that a miss stays in the processor's cache. */
  readonly #tags = new Uint8Array(1 << SLOT_BITS);
  /** For each slot, an index into `#blocks` and an offset in that block. */
  readonly #anchors = new Int32Array(2 << SLOT_BITS);
  #oldest = 0;
  #next = 0;
  #position = 0;
  #origins = 0;

  blockAt(hash: number): RecentBlock | undefined {
    const slot = hash >>> (32 - SLOT_BITS);
    return this.#tags[slot] === tagOf(hash) ? this.#blocks[this.#anchors[slot * 2] ?? 0] : undefined;
  }

  offsetAt(hash: number): number {
    return this.#anchors[(hash >>> (32 - SLOT_BITS)) * 2 + 1] ?? 0;
  }

  add(bytes: Uint8Array, { frame, depth, origins }: Lineage): void {
    const room = WINDOW_SIZE - (this.#position % WINDOW_SIZE);
    const position = this.#position + (bytes.length > room ? room : 0);
    this.#position = position + bytes.length;
    this.#origins += origins.length;
    this.#evict();

    const start = position % WINDOW_SIZE;
    const index = this.#next++ % MAX_BLOCKS;
    this.#ring.set(bytes, start);
    this.#blocks[index] = { frame, depth, origins, position, start, size: bytes.length };

    const stride = Math.min(Math.max(bytes.length >> 6, 8), MAX_STRIDE);
    // Backwards, so that in repetitive bytes the earliest anchor wins: it has the most to match after it.
    for (let at = Math.floor((bytes.length - ANCHOR_SIZE) / stride) * stride; at >= 0; at -= stride) {
      const hash = anchorHash(this.words, start + at);
      const slot = hash >>> (32 - SLOT_BITS);
      this.#tags[slot] = tagOf(hash);
      this.#anchors[slot * 2] = index;
      this.#anchors[slot * 2 + 1] = at;
    }
  }

  #evict(): void {
    for (;;) {
      const oldest = this.#blocks[this.#oldest % MAX_BLOCKS];
      const crowded = this.#next - this.#oldest === MAX_BLOCKS || this.#origins > MAX_ORIGINS;
      if (!oldest || (!crowded && this.#position - oldest.position <= WINDOW_SIZE)) return;
      this.#origins -= oldest.origins.length;
      this.#blocks[this.#oldest++ % MAX_BLOCKS] = undefined;
    }
  }
}

/** Never zero, which marks an unused slot. */
function tagOf(hash: number): number {
  return (hash >>> 6) & 0xff || 1;
}

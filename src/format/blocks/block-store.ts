import { NO_BYTES } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { ByteSource } from "../../model/files.ts";
import type { StoredBytes } from "../../model/run.ts";
import { damage } from "../damage.ts";
import { decodeFrame, LENGTH_SIZE } from "../frame.ts";
import { type Block, type Copy, literalSizeOf, MAX_DEPTH, parseBlock, rangesOf, throughRanges } from "./block.ts";
import { BoundedCache } from "./bounded-cache.ts";
import { mostDecodedBytes, standsForTooMuch } from "./expansion.ts";

const CACHE_SIZE = 8 * 1024 * 1024;
const FEW_COPIES = 16;
const WINDOW_SIZE = 64 * 1024;
/** Roughly what a cached object costs beside its bytes. */
const OBJECT_SIZE = 64;

/** All that stays in memory of a block. A long run has hundreds of thousands, so it is also the handle to its bytes. */
class Entry implements StoredBytes {
  readonly size: number;
  readonly literalSize: number;
  readonly depth: number;
  readonly frame: number;
  readonly payloadSize: number;
  readonly #store: BlockStore;

  constructor(store: BlockStore, block: Block, depth: number, frame: number, payloadSize: number) {
    this.#store = store;
    this.size = block.size;
    this.literalSize = literalSizeOf(block);
    this.depth = depth;
    this.frame = frame;
    this.payloadSize = payloadSize;
  }

  read(): Uint8Array {
    return this.#store.read(this.frame);
  }
}

interface Layout {
  /** The copies and the gaps between them, in order. A gap names the block's own frame. */
  readonly ranges: readonly Copy[];
  readonly direct: boolean;
}

/** The ranges still to be filled in, by the frame that they come from. */
type Wanted = Map<number, Copy[]>;

/** The blocks of one file, by the offsets of their frames. */
export class BlockStore {
  readonly #source: ByteSource;
  readonly #codecs: Codecs;
  readonly #name: string;
  readonly #entries = new Map<number, Entry>();
  readonly #decoded = new BoundedCache<Uint8Array>(CACHE_SIZE, (bytes) => bytes.length + 2 * OBJECT_SIZE);
  readonly #literals = new BoundedCache<Uint8Array>(CACHE_SIZE, (bytes) => bytes.length + 2 * OBJECT_SIZE);
  readonly #layouts = new BoundedCache<Layout>(CACHE_SIZE, ({ ranges }) => (ranges.length + 2) * OBJECT_SIZE);
  #window = { start: 0, bytes: NO_BYTES };
  #lastAsked = 0;
  #total = 0;

  constructor(source: ByteSource, codecs: Codecs, name: string) {
    this.#source = source;
    this.#codecs = codecs;
    this.#name = name;
  }

  /** Checks the `bytes` of the next frame in the file, without inflating or keeping them. */
  add(value: unknown, frame: number, payloadSize: number): StoredBytes {
    const block = parseBlock(value, frame) ?? this.#fail(frame, "are malformed");
    let depth = 0;
    for (const copy of block.copies) {
      const entry = this.#entries.get(copy.frame);
      if (!entry || copy.start + copy.length > (block.direct ? entry.literalSize : entry.size)) {
        this.#fail(frame, "copy bytes that the file doesn't hold");
      }
      depth = Math.max(depth, block.direct ? 1 : entry.depth + 1);
    }
    if (depth > MAX_DEPTH) this.#fail(frame, `end a chain of more than ${MAX_DEPTH} copies`);
    this.#total += block.size;
    if (this.#total > mostDecodedBytes(this.#source.size)) throw standsForTooMuch(this.#name, this.#source.size);
    const entry = new Entry(this, block, depth, frame, payloadSize);
    this.#entries.set(frame, entry);
    return entry;
  }

  read(frame: number): Uint8Array {
    return this.#decoded.get(frame) ?? this.#decode(frame);
  }

  #decode(target: number): Uint8Array {
    const entry = this.#entry(target);
    this.#readAhead(entry);
    if (entry.depth > 0) return this.#decoded.set(target, this.#fromNearSources(entry) ?? this.#fromFarSources(entry));
    // Bytes that are stored as they are cost less to read again than to copy into the cache.
    const isPlain = entry.payloadSize > entry.size;
    return isPlain ? this.#literalIn(this.#block(target), target) : this.#literal(target);
  }

  /** The quick way for a block with a few copies. Undefined unless their sources are at hand, as they are when a run is read in order. */
  #fromNearSources({ frame, size }: Entry): Uint8Array | undefined {
    const block = this.#block(frame);
    if (block.copies.length > FEW_COPIES) return undefined;
    const sourceAt = (from: number): Uint8Array | undefined =>
      block.direct || this.#entry(from).depth === 0 ? this.#literal(from) : this.#decoded.get(from);
    const [bytes, literal] = [new Uint8Array(size), this.#literals.get(frame) ?? this.#literalIn(block, frame)];
    for (const range of rangesOf(block, frame)) {
      const source = range.frame === frame ? literal : sourceAt(range.frame);
      if (!source) return undefined;
      bytes.set(source.subarray(range.start, range.start + range.length), range.at);
    }
    return bytes;
  }

  /** Works from the deepest blocks to the literals, so that a frame is visited once however many copies name it. */
  #fromFarSources({ frame: target, size, depth }: Entry): Uint8Array {
    const bytes = new Uint8Array(size);
    const fill = (from: Uint8Array, { at, start, length }: Copy): void =>
      bytes.set(from.subarray(start, start + length), at);
    const fromLiterals: Wanted = new Map();
    const fromBlocks = Array.from({ length: depth + 1 }, (): Wanted => new Map());
    want(fromBlocks[depth], { at: 0, length: size, frame: target, start: 0 });

    for (let level = fromBlocks.pop(); level; level = fromBlocks.pop()) {
      for (const [frame, copies] of level) {
        const decoded = this.#decoded.get(frame);
        if (decoded) {
          for (const copy of copies) fill(decoded, copy);
          continue;
        }
        const { ranges, direct } = this.#layout(frame);
        const follow = (piece: Copy): void => {
          want(direct || piece.frame === frame ? fromLiterals : fromBlocks[this.#entry(piece.frame).depth], piece);
        };
        for (const copy of copies) throughRanges(copy, ranges, follow);
      }
    }
    for (const [frame, copies] of fromLiterals) {
      const literal = this.#literal(frame);
      for (const copy of copies) fill(literal, copy);
    }
    return bytes;
  }

  #layout(frame: number): Layout {
    const cached = this.#layouts.get(frame);
    if (cached) return cached;
    const block = this.#block(frame);
    return this.#layouts.set(frame, { ranges: rangesOf(block, frame), direct: block.direct });
  }

  /** What is cached has a buffer of its own: a view would keep alive a larger one, which the cache doesn't count. */
  #literal(frame: number): Uint8Array {
    return (
      this.#literals.get(frame) ?? this.#literals.set(frame, new Uint8Array(this.#literalIn(this.#block(frame), frame)))
    );
  }

  #literalIn({ deflated, literal }: Block, frame: number): Uint8Array {
    const maxSize = this.#entry(frame).literalSize;
    try {
      const bytes = deflated ? this.#codecs.decompress("deflate-raw", literal, { maxSize }) : literal;
      // Node gives a Buffer, whose `slice` doesn't copy as that of other bytes does.
      if (bytes.length === maxSize) return new Uint8Array(bytes.buffer, bytes.byteOffset, maxSize);
    } catch {
      // Reported below, as bytes of the wrong length are.
    }
    return this.#fail(frame, "don't inflate to their size");
  }

  #block(frame: number): Block {
    const { size, payloadSize } = this.#entry(frame);
    const at = frame + LENGTH_SIZE - this.#window.start;
    const isHeld = at >= 0 && at + payloadSize <= this.#window.bytes.length;
    const payload = isHeld
      ? this.#window.bytes.subarray(at, at + payloadSize)
      : this.#source.read(frame + LENGTH_SIZE, payloadSize);
    const block = parseBlock(decodeFrame(payload)?.bytes, frame);
    return block?.size === size ? block : this.#fail(frame, "changed after the file was opened");
  }

  /** Small frames are mostly asked for in their order, and one read then serves many. */
  #readAhead({ frame, payloadSize }: Entry): void {
    const { start, bytes } = this.#window;
    const isHeld = frame >= start && frame + LENGTH_SIZE + payloadSize <= start + bytes.length;
    const step = frame - this.#lastAsked;
    this.#lastAsked = frame;
    if (!isHeld && step > 0 && step + payloadSize < WINDOW_SIZE / 4)
      this.#window = { start: frame, bytes: this.#source.read(frame, WINDOW_SIZE) };
  }

  #entry(frame: number): Entry {
    return this.#entries.get(frame) ?? this.#fail(frame, "changed after the file was opened");
  }

  #fail(frame: number, fault: string): never {
    throw damage(this.#name, `the bytes of the frame at byte ${frame} ${fault}`);
  }
}

function want(wanted: Wanted | undefined, copy: Copy): void {
  const others = wanted?.get(copy.frame);
  if (others) others.push(copy);
  else wanted?.set(copy.frame, [copy]);
}

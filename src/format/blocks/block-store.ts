import type { Codecs } from "../../model/codecs.ts";
import type { ByteSource } from "../../model/files.ts";
import type { StoredBytes } from "../../model/run.ts";
import { damage } from "../damage.ts";
import { decodeFrame, LENGTH_SIZE } from "../frame.ts";
import { type Block, type Copy, literalRanges, literalSizeOf, MAX_DEPTH, parseBlock, throughRanges } from "./block.ts";
import { BoundedCache } from "./bounded-cache.ts";

const CACHE_SIZE = 8 * 1024 * 1024;
/** Roughly what a cached object costs beside its bytes. */
const OBJECT_SIZE = 128;

/** All that stays in memory of a block. */
interface Entry {
  readonly size: number;
  readonly literalSize: number;
  readonly depth: number;
  readonly payloadSize: number;
}

interface Loaded {
  /** The copies and the gaps between them, in order. A gap names the block's own frame. */
  readonly ranges: readonly Copy[];
  readonly direct: boolean;
  readonly literal: Uint8Array;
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
  readonly #loaded = new BoundedCache<Loaded>(
    CACHE_SIZE,
    ({ literal, ranges }) => literal.length + (ranges.length + 2) * OBJECT_SIZE,
  );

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
    this.#entries.set(frame, { size: block.size, literalSize: literalSizeOf(block), depth, payloadSize });
    return this.#handle(frame, block.size);
  }

  /** Apart from `add`, so that the closure can't hold on to the scanned bytes. */
  #handle(frame: number, size: number): StoredBytes {
    return { size, read: () => this.#decoded.get(frame) ?? this.#decode(frame, size) };
  }

  /** Works from the deepest blocks to the literals, so that a frame is visited once however many copies name it. */
  #decode(target: number, size: number): Uint8Array {
    const { depth } = this.#entry(target);
    if (depth === 0) return this.#load(target).literal;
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
        const { ranges, direct, literal } = this.#load(frame);
        const follow = (piece: Copy): void => {
          if (piece.frame === frame) fill(literal, piece);
          else want(direct ? fromLiterals : fromBlocks[this.#entry(piece.frame).depth], piece);
        };
        for (const copy of copies) throughRanges(copy, ranges, follow);
      }
    }
    for (const [frame, copies] of fromLiterals) {
      const { literal } = this.#load(frame);
      for (const copy of copies) fill(literal, copy);
    }
    return this.#decoded.set(target, bytes);
  }

  #load(frame: number): Loaded {
    const cached = this.#loaded.get(frame);
    if (cached) return cached;
    const { size, literalSize, payloadSize } = this.#entry(frame);
    const block = parseBlock(decodeFrame(this.#source.read(frame + LENGTH_SIZE, payloadSize))?.bytes, frame);
    if (block?.size !== size) this.#fail(frame, "changed after the file was opened");
    const literal = this.#inflate(block, literalSize);
    if (literal?.length !== literalSize) this.#fail(frame, "don't inflate to their size");
    const ranges = [...block.copies, ...literalRanges(block, frame)].sort((a, b) => a.at - b.at);
    return this.#loaded.set(frame, { ranges, direct: block.direct, literal });
  }

  /** The result has a buffer of its own: a view would keep alive a larger one, which the cache doesn't count. */
  #inflate({ deflated, literal }: Block, maxSize: number): Uint8Array | undefined {
    try {
      return new Uint8Array(deflated ? this.#codecs.decompress("deflate-raw", literal, { maxSize }) : literal);
    } catch {
      return undefined;
    }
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

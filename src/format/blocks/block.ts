import { isCount, isMap } from "../frame.ts";

export const MAX_BLOCK_SIZE = 1024 * 1024;
/** The longest chain of blocks that copy from each other. */
export const MAX_DEPTH = 32;

/** A block's `length` bytes at `at` are those at `start` in the frame whose file offset is `frame`. */
export interface Copy {
  readonly at: number;
  readonly length: number;
  readonly frame: number;
  readonly start: number;
}

/** The `bytes` of a frame: copies of earlier bytes, and a literal that fills the gaps between them. */
export interface Block {
  readonly size: number;
  readonly copies: readonly Copy[];
  /** Whether copies point into their frames' literals, rather than into their decoded bytes. */
  readonly direct: boolean;
  readonly deflated: boolean;
  readonly literal: Uint8Array;
}

export function literalSizeOf({ size, copies }: Pick<Block, "size" | "copies">): number {
  return copies.reduce((rest, copy) => rest - copy.length, size);
}

/** The whole block in order: its copies, and the gaps between them as ranges of the literal of its own frame. */
export function rangesOf({ size, copies }: Pick<Block, "size" | "copies">, frame: number): Copy[] {
  const ranges: Copy[] = [];
  let [at, start] = [0, 0];
  function addGapUpTo(end: number): void {
    if (end > at) ranges.push({ at, length: end - at, frame, start });
    start += end - at;
  }
  for (const copy of copies) {
    addGapUpTo(copy.at);
    ranges.push(copy);
    at = copy.at + copy.length;
  }
  addGapUpTo(size);
  return ranges;
}

/** What `wanted` asks of a block, in terms of the ranges that make up that block. These are sorted by `at`. */
export function throughRanges(wanted: Copy, ranges: readonly Copy[], visit: (piece: Copy) => void): void {
  let low = 0;
  for (let high = ranges.length; low < high; ) {
    const middle = (low + high) >> 1;
    const range = ranges[middle];
    if (range && range.at + range.length <= wanted.start) low = middle + 1;
    else high = middle;
  }
  const end = wanted.start + wanted.length;
  for (let range = ranges[low]; range && range.at < end; range = ranges[++low]) {
    const from = Math.max(range.at, wanted.start);
    const length = Math.min(range.at + range.length, end) - from;
    visit({ at: wanted.at + from - wanted.start, length, frame: range.frame, start: range.start + from - range.at });
  }
}

/** The value to store in the frame at `offset`. */
export function formatBlock(block: Block, offset: number): unknown {
  if (block.copies.length === 0 && !block.deflated) return block.literal;
  const copies: number[] = [];
  let end = 0;
  for (const { at, length, frame, start } of block.copies) {
    copies.push(at - end, offset - frame, start, length);
    end = at + length;
  }
  const value: Record<string, unknown> = { size: block.size, copies };
  if (block.direct) value.direct = true;
  value[block.deflated ? "deflated" : "literal"] = block.literal;
  return value;
}

/** Undefined if the value is malformed. Where the copies point isn't checked here. */
export function parseBlock(value: unknown, offset: number): Block | undefined {
  const fields = value instanceof Uint8Array ? { size: value.length, copies: [], literal: value } : value;
  if (!isMap(fields)) return undefined;
  const { size, copies: numbers, direct = false, deflated, literal = deflated } = fields;
  if (!isCount(size) || size > MAX_BLOCK_SIZE || typeof direct !== "boolean") return undefined;
  if (!(literal instanceof Uint8Array) || (deflated !== undefined && deflated !== literal)) return undefined;
  if (!Array.isArray(numbers) || numbers.length % 4 !== 0 || !numbers.every(isCount)) return undefined;

  const copies: Copy[] = [];
  let end = 0;
  for (let index = 0; index < numbers.length; index += 4) {
    const gap = numbers[index] ?? 0;
    const length = numbers[index + 3] ?? 0;
    if (length === 0) return undefined;
    copies.push({ at: end + gap, length, frame: offset - (numbers[index + 1] ?? 0), start: numbers[index + 2] ?? 0 });
    end += gap + length;
  }
  const block = { size, copies, direct, deflated: deflated !== undefined, literal };
  return end <= size && (block.deflated || literal.length === literalSizeOf(block)) ? block : undefined;
}

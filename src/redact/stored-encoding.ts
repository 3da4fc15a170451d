import { concatBytes } from "../model/bytes.ts";
import { checksum } from "./checksums.ts";

// Every content encoding has a form that holds bytes as they are. A redacted body is put in that form, so that its
// headers stay true and each piece can be decoded as it arrives. The instance file compresses it anyway.

interface Container {
  readonly head: readonly number[];
  blockHead(size: number): number[];
  tail(pieces: readonly Uint8Array[]): number[];
}

const BLOCK_BYTES = 0xffff;
const LAST_DEFLATE_BLOCK = [1, 0, 0, 0xff, 0xff];

const littleEndian = (value: number, size: number): number[] =>
  Array.from({ length: size }, (_, index) => (value >>> (8 * index)) & 0xff);
const deflateBlock = (size: number): number[] => [0, ...littleEndian(size, 2), ...littleEndian(~size, 2)];

const GZIP: Container = {
  head: [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff],
  blockHead: deflateBlock,
  tail: (pieces) => [
    ...LAST_DEFLATE_BLOCK,
    ...checksum("crc32", pieces).reverse(),
    ...littleEndian(
      pieces.reduce((size, piece) => size + piece.length, 0),
      4,
    ),
  ],
};

const CONTAINERS: Readonly<Record<string, Container>> = {
  gzip: GZIP,
  "x-gzip": GZIP,
  deflate: {
    head: [0x78, 1],
    blockHead: deflateBlock,
    tail: (pieces) => [...LAST_DEFLATE_BLOCK, ...checksum("adler32", pieces)],
  },
  // The head is a 64 KB window, and an empty block of metadata that reaches the byte's end.
  br: { head: [0x0c], blockHead: (size) => littleEndian(((size - 1) << 3) | (1 << 19), 3), tail: () => [3] },
  zstd: {
    head: [0x28, 0xb5, 0x2f, 0xfd, 0, 0x38],
    blockHead: (size) => littleEndian(size << 3, 3),
    tail: () => [1, 0, 0],
  },
};

/**
 * One piece out for each piece in. A body that was cut short gets no ending. With `before`, the pieces continue a
 * stream that holds those bytes.
 */
export function encodeStored(
  pieces: readonly Uint8Array[],
  encoding: string,
  whole: boolean,
  before?: Uint8Array,
): Uint8Array[] {
  const container = containerOf(encoding);
  return pieces.map((piece, index) => {
    const parts: Uint8Array[] = index === 0 && !before ? [Uint8Array.from(container.head)] : [];
    for (let start = 0; start < piece.length; start += BLOCK_BYTES) {
      const block = piece.subarray(start, start + BLOCK_BYTES);
      parts.push(Uint8Array.from(container.blockHead(block.length)), block);
    }
    if (whole && index === pieces.length - 1) parts.push(storedEnding(before ? [before, ...pieces] : pieces, encoding));
    return concatBytes(parts);
  });
}

/** What ends a stream that holds these bytes and stands between two blocks. */
export function storedEnding(pieces: readonly Uint8Array[], encoding: string): Uint8Array {
  return Uint8Array.from(containerOf(encoding).tail(pieces));
}

/** A block of raw deflate, for less than 64 KiB. */
export function storedRawBlock(bytes: Uint8Array, isLast: boolean): Uint8Array {
  return concatBytes([Uint8Array.from(deflateBlock(bytes.length).with(0, Number(isLast))), bytes]);
}

function containerOf(encoding: string): Container {
  const container = CONTAINERS[encoding];
  if (!container) throw new TypeError(`${encoding} is not a content encoding`);
  return container;
}

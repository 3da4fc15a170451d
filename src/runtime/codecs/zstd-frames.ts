export interface ZstdFrame {
  readonly bytes: Uint8Array;
  /** The memory that the frame asks of its decoder. */
  readonly windowSize: number;
  readonly blockCount: number;
  readonly truncated: boolean;
}

const MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const RUN_LENGTH_BLOCK = 1;

/**
 * Splits a Zstandard stream by its headers (RFC 8878). Decoders differ on a second frame and on a stream that was cut
 * short, and some allocate whatever a header asks for.
 */
export function* zstdFrames(stream: Uint8Array): Generator<ZstdFrame> {
  let at = 0;
  const take = (width: number): number => {
    let value = 0;
    for (let index = width - 1; index >= 0; index--) value = value * 256 + (stream[at + index] ?? 0);
    at += width;
    return value;
  };

  do {
    const start = at;
    const magic = take(4);
    let windowSize = 0;
    let blockCount = 0;
    if (magic >>> 4 === SKIPPABLE_MAGIC) {
      const size = take(4);
      at += size;
    } else if (magic === MAGIC) {
      const flags = take(1);
      const singleSegment = (flags >> 5) & 1;
      const window = singleSegment ? undefined : take(1);
      take([0, 1, 2, 4][flags & 3] ?? 0);
      const sizeWidth = [singleSegment, 2, 4, 8][flags >> 6] ?? 0;
      const contentSize = take(sizeWidth) + (sizeWidth === 2 ? 256 : 0);
      windowSize = window === undefined ? contentSize : 2 ** (7 + (window >> 3)) * (8 + (window & 7));
      for (let last = 0; !last && at <= stream.length; ) {
        const header = take(3);
        if (at <= stream.length) blockCount++;
        last = header & 1;
        at += ((header >> 1) & 3) === RUN_LENGTH_BLOCK ? 1 : header >> 3;
      }
      if (flags & 4) at += 4;
    } else if (at <= stream.length) throw new Error("not a Zstandard frame");
    yield { bytes: stream.subarray(start, at), windowSize, blockCount, truncated: at > stream.length };
  } while (at < stream.length);
}

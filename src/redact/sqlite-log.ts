// SQLite drops a frame of its write-ahead log, and all after it, if the frame's running checksum is wrong. So a log
// that was redacted needs new ones. https://sqlite.org/fileformat2.html#the_write_ahead_log
import { viewOf } from "../model/bytes.ts";

const [HEADER_BYTES, FRAME_HEADER_BYTES] = [32, 24];
const [LITTLE_ENDIAN_MAGIC, BIG_ENDIAN_MAGIC] = [0x377f0682, 0x377f0683];

type Sums = readonly [number, number];

/** Mends `redacted`, which is as long as `original`, for the frames that were sound. Does nothing to another file. */
export function mendSqliteLog(original: Uint8Array, redacted: Uint8Array): void {
  const [before, after] = [viewOf(original), viewOf(redacted)];
  const magic = original.length < HEADER_BYTES ? 0 : before.getUint32(0);
  if (magic !== LITTLE_ENDIAN_MAGIC && magic !== BIG_ENDIAN_MAGIC) return;
  const pageSize = before.getUint32(8);
  if (pageSize % 8 !== 0) return;
  function add(view: DataView, [first, second]: Sums, from: number, size: number): Sums {
    for (let at = from; at < from + size; at += 8) {
      first = (first + view.getUint32(at, magic === LITTLE_ENDIAN_MAGIC) + second) >>> 0;
      second = (second + view.getUint32(at + 4, magic === LITTLE_ENDIAN_MAGIC) + first) >>> 0;
    }
    return [first, second];
  }
  const addFrame = (view: DataView, sums: Sums, at: number): Sums =>
    add(view, add(view, sums, at, 8), at + FRAME_HEADER_BYTES, pageSize);
  let old: Sums = [before.getUint32(24), before.getUint32(28)];
  let mended = old;
  const frameSize = FRAME_HEADER_BYTES + pageSize;
  for (let at = HEADER_BYTES; at + frameSize <= original.length; at += frameSize) {
    old = addFrame(before, old, at);
    if (old[0] !== before.getUint32(at + 16) || old[1] !== before.getUint32(at + 20)) return;
    mended = addFrame(after, mended, at);
    after.setUint32(at + 16, mended[0]);
    after.setUint32(at + 20, mended[1]);
  }
}

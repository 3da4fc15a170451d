// A kept command's traffic, both between its stand-in and the recorder and in the file. A frame is a byte for its kind,
// a 32-bit big-endian length, and that many bytes.
import { concatBytes, encodeUtf8, NO_BYTES, viewOf } from "../model/bytes.ts";

/** A kind's number is its place here. Those from `start` on are never in a file. */
const KINDS = ["stdin", "stdout", "stderr", "closed", "signal", "exit", "start", "run", "eof", "stop"] as const;

export type FrameKind = (typeof KINDS)[number];

/** `closed` holds the name of an output, and `signal` that of a signal. `exit`, `start` and `run` hold JSON. */
export interface Frame {
  readonly kind: FrameKind;
  readonly bytes: Uint8Array;
}

export const HEAD_BYTES = 5;
/** Room for the longest command line that a system takes, as JSON. */
export const MAX_FRAME_BYTES = 16 * 1024 * 1024;

export function textFrame(kind: FrameKind, text = ""): Frame {
  return { kind, bytes: encodeUtf8(text) };
}

export function encodeFrame({ kind, bytes }: Frame): Uint8Array {
  const encoded = new Uint8Array(HEAD_BYTES + bytes.length);
  encoded[0] = KINDS.indexOf(kind);
  viewOf(encoded).setUint32(1, bytes.length);
  encoded.set(bytes, HEAD_BYTES);
  return encoded;
}

/** Cuts a stream into frames. It holds at most one frame, and gives no more once it has met something else. */
export class FrameParser {
  /** Why the stream can't be read further. */
  problem: string | undefined;
  #held: Uint8Array[] = [];
  #heldSize = 0;
  #needed = HEAD_BYTES;

  feed(arrived: Uint8Array): Frame[] {
    if (this.problem) return [];
    this.#held.push(arrived);
    this.#heldSize += arrived.length;
    if (this.#heldSize < this.#needed) return [];
    const frames: Frame[] = [];
    let rest = concatBytes(this.#held);
    for (this.#needed = HEAD_BYTES; rest.length >= HEAD_BYTES; this.#needed = HEAD_BYTES) {
      const [kind, size] = [KINDS[rest[0] ?? -1], viewOf(rest).getUint32(1)];
      if (!kind || size > MAX_FRAME_BYTES) {
        this.problem = kind ? `a frame of ${size} bytes is too long` : `there is no kind of frame numbered ${rest[0]}`;
        rest = NO_BYTES;
        break;
      }
      this.#needed += size;
      if (rest.length < this.#needed) break;
      frames.push({ kind, bytes: rest.subarray(HEAD_BYTES, this.#needed) });
      rest = rest.subarray(this.#needed);
    }
    [this.#held, this.#heldSize] = [rest.length > 0 ? [rest] : [], rest.length];
    return frames;
  }
}

import { concatBytes, NO_BYTES, viewOf } from "../../model/bytes.ts";

export interface GoAway {
  /** Streams after this one were not, and won't be, acted on. */
  readonly lastStream: number;
  readonly code: number;
}

const FRAME_HEADER_BYTES = 9;
const GOAWAY_TYPE = 7;
const GOAWAY_FIELD_BYTES = 8;

/**
 * Takes the GOAWAY frames out of a connection's input. On seeing one, node:http2 starts to close the session by itself,
 * which on Deno cuts open streams short and can abort the process.
 */
export class GoAwayFilter {
  readonly #onGoAway: (frame: GoAway) => void;
  /** The start of a frame that can't be judged yet. */
  #held = NO_BYTES;
  /** How much of the current frame is still to come. */
  #rest: number;
  #dropping = false;

  constructor(prefaceSize: number, onGoAway: (frame: GoAway) => void) {
    this.#rest = prefaceSize;
    this.#onGoAway = onGoAway;
  }

  feed(input: Uint8Array): Uint8Array {
    const bytes = this.#held.length > 0 ? concatBytes([this.#held, input]) : input;
    const kept: Uint8Array[] = [];
    let [start, offset] = [0, 0];
    while (offset < bytes.length && (this.#rest > 0 || this.#beginFrame(bytes.subarray(offset)))) {
      const size = Math.min(this.#rest, bytes.length - offset);
      if (this.#dropping) {
        kept.push(bytes.subarray(start, offset));
        start = offset + size;
      }
      this.#rest -= size;
      offset += size;
    }
    this.#held = bytes.subarray(offset);
    return concatBytes([...kept, bytes.subarray(start, offset)]);
  }

  /** False if more bytes are needed. */
  #beginFrame(bytes: Uint8Array): boolean {
    if (bytes.length < FRAME_HEADER_BYTES) return false;
    const view = viewOf(bytes);
    const size = view.getUint32(0) >>> 8;
    this.#dropping = bytes[3] === GOAWAY_TYPE && size >= GOAWAY_FIELD_BYTES;
    if (this.#dropping) {
      if (bytes.length < FRAME_HEADER_BYTES + GOAWAY_FIELD_BYTES) return false;
      const lastStream = view.getUint32(FRAME_HEADER_BYTES) & 0x7fffffff;
      this.#onGoAway({ lastStream, code: view.getUint32(FRAME_HEADER_BYTES + 4) });
    }
    this.#rest = FRAME_HEADER_BYTES + size;
    return true;
  }
}

import { NO_BYTES } from "../model/bytes.ts";
import type { Hasher } from "../model/codecs.ts";
import type { ByteSource } from "../model/files.ts";
import { HEADER } from "./header.ts";

export const READ_SIZE = 256 * 1024;

/** Serves reads at rising offsets from few large ones, and hashes what it has left behind. */
export class ReadAhead {
  readonly #source: ByteSource;
  readonly #hasher: Hasher | undefined;
  readonly #memory: Uint8Array;
  #held = NO_BYTES;
  #start = HEADER.length;

  /** The hasher has had the header. */
  constructor(source: ByteSource, hasher: Hasher | undefined) {
    this.#source = source;
    this.#hasher = hasher;
    this.#memory = new Uint8Array(Math.min(source.size, READ_SIZE));
  }

  /** `offset` must be within what the last read gave, or right after it. The next read may overwrite the bytes. */
  read(offset: number, length: number): Uint8Array {
    if (Math.min(offset + length, this.#source.size) > this.#start + this.#held.length) {
      this.hashedUpTo(offset);
      this.#held = this.#source.read(offset, Math.max(length, READ_SIZE), this.#memory);
    }
    return this.#held.subarray(offset - this.#start, offset - this.#start + length);
  }

  hashedUpTo(offset: number): Hasher | undefined {
    const passed = this.#held.subarray(0, offset - this.#start);
    [this.#held, this.#start] = [this.#held.subarray(passed.length), offset];
    return this.#hasher?.update(passed);
  }
}

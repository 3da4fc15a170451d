import { createSHA256, type IHasher } from "hash-wasm";
import { concatBytes } from "../model/bytes.ts";

/** A larger body is never held in memory, and matches only byte for byte. */
export const MAX_HELD_BYTES = 32 * 1024 * 1024;

/** A request's body, or the SHA-256 of one that is too large to hold. */
export type RequestBody = Uint8Array | { readonly sha256: string };

export class BodyCollector {
  size = 0;
  #pieces: Uint8Array[] = [];
  #hasher: IHasher | undefined;

  async add(bytes: Uint8Array): Promise<void> {
    this.size += bytes.length;
    this.#pieces.push(bytes);
    if (this.size <= MAX_HELD_BYTES) return;
    this.#hasher ??= await createSHA256();
    for (const piece of this.#pieces.splice(0)) this.#hasher.update(piece);
  }

  /** All the bytes so far, or undefined once there are too many. */
  held(): Uint8Array | undefined {
    if (this.#hasher) return undefined;
    this.#pieces = [concatBytes(this.#pieces)];
    return this.#pieces[0];
  }

  finish(): RequestBody {
    return this.held() ?? { sha256: this.#hasher?.digest() ?? "" };
  }
}

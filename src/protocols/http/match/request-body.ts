import { commonPrefixLength, concatBytes, NO_BYTES } from "../../../model/bytes.ts";
import type { Codecs, Hasher } from "../../../model/codecs.ts";
import { bytesIn, type HttpCall, requestPieces, sizeOf } from "../../../model/run.ts";

/** A larger body is never held in memory, and matches only byte for byte. */
export const MAX_HELD_BYTES = 32 * 1024 * 1024;

/** A request's body, or the SHA-256 of one that is too large to hold, and the call known to have that very body. */
export type RequestBody = Uint8Array | { readonly sha256: string; readonly sameAs?: HttpCall };

export class BodyCollector {
  size = 0;
  readonly #codecs: Codecs;
  readonly #likely: () => HttpCall | undefined;
  #pieces: Uint8Array[] = [];
  #large: LargeBody | undefined;

  /** `likely` gives the call that this request most likely is. */
  constructor(codecs: Codecs, likely: () => HttpCall | undefined) {
    this.#codecs = codecs;
    this.#likely = likely;
  }

  add(bytes: Uint8Array): void {
    this.size += bytes.length;
    this.#pieces.push(bytes);
    if (this.size <= MAX_HELD_BYTES) return;
    this.#large ??= new LargeBody(this.#codecs.sha256(), this.#likely());
    for (const piece of this.#pieces.splice(0)) this.#large.add(piece);
  }

  /** All the bytes so far, or undefined once there are too many. */
  held(): Uint8Array | undefined {
    if (this.#large) return undefined;
    this.#pieces = [concatBytes(this.#pieces)];
    return this.#pieces[0];
  }

  finish(): RequestBody {
    return this.#large?.finish() ?? this.held() ?? NO_BYTES;
  }
}

/** Compares bytes with one recorded request as they come. Hashing is far slower, so it waits until they differ. */
class LargeBody {
  readonly #hasher: Hasher;
  readonly #likely: HttpCall | undefined;
  readonly #expected: Generator<Uint8Array>;
  #next = NO_BYTES;
  /** How many bytes agreed, and are still to be hashed. */
  #agreed = 0;
  #differs = false;

  constructor(hasher: Hasher, likely: HttpCall | undefined) {
    this.#hasher = hasher;
    this.#likely = likely;
    this.#expected = bytesIn(likely ? requestPieces(likely) : []);
  }

  add(bytes: Uint8Array): void {
    this.#differs ||= !this.#agrees(bytes);
    if (!this.#differs) this.#agreed += bytes.length;
    else this.#caughtUp().update(bytes);
  }

  finish(): RequestBody {
    const isSame = !this.#differs && this.#likely && this.#agreed === sizeOf(requestPieces(this.#likely));
    let sha256: string | undefined;
    const digest = (): string => this.#caughtUp().digest();
    return {
      sameAs: isSame ? this.#likely : undefined,
      get sha256(): string {
        sha256 ??= digest();
        return sha256;
      },
    };
  }

  #agrees(bytes: Uint8Array): boolean {
    for (let rest = bytes; rest.length > 0; ) {
      if (this.#next.length === 0) {
        const { done, value } = this.#expected.next();
        if (done) return false;
        this.#next = value;
      }
      const same = commonPrefixLength(rest, this.#next);
      if (same < Math.min(rest.length, this.#next.length)) return false;
      [rest, this.#next] = [rest.subarray(same), this.#next.subarray(same)];
    }
    return true;
  }

  #caughtUp(): Hasher {
    for (const piece of this.#likely && this.#agreed > 0 ? requestPieces(this.#likely) : []) {
      const agreed = piece.read().subarray(0, this.#agreed);
      this.#hasher.update(agreed);
      this.#agreed -= agreed.length;
      if (this.#agreed === 0) break;
    }
    return this.#hasher;
  }
}

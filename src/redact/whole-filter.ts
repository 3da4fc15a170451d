import { concatBytes } from "../model/bytes.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { type BodyFilter, MAX_HELD_BYTES, type OnUnchecked, type Piece } from "./body-filter.ts";

/** Gives the pieces to keep instead, or undefined if these are clean. `whole` is false if the body was cut short. */
export type Rewrite<P> = (pieces: readonly P[], whole: boolean) => P[] | undefined;

/** Holds a body that can only be checked whole, or each of its messages if `boundary` tells where those end. */
export class WholeFilter<P extends Piece> implements BodyFilter<P> {
  changed = false;
  readonly #rewrite: Rewrite<P>;
  readonly #onUnchecked: OnUnchecked;
  readonly #boundary: (bytes: Uint8Array) => number;
  #held: P[] = [];
  #size = 0;
  #pastLimit: "pass" | "drop" | undefined;

  /** `boundary` sees each piece once, and says how many of its bytes come before the end of its last whole message. */
  constructor(rewrite: Rewrite<P>, onUnchecked: OnUnchecked, boundary: (bytes: Uint8Array) => number = () => 0) {
    this.#rewrite = rewrite;
    this.#onUnchecked = onUnchecked;
    this.#boundary = boundary;
  }

  push(piece: P): P[] {
    if (this.#pastLimit) return this.#pastLimit === "pass" ? [piece] : [];
    const { bytes } = piece;
    const cut = this.#boundary(bytes);
    if (cut > 0)
      this.#held.push(
        cut === bytes.length
          ? piece
          : { ...piece, bytes: bytes.subarray(0, cut), rest: bytes.length - cut + (piece.rest ?? 0) },
      );
    const ready = cut > 0 ? this.end(true) : [];
    if (cut < bytes.length) this.#held.push(cut === 0 ? piece : { ...piece, bytes: bytes.subarray(cut) });
    this.#size += bytes.length - cut;
    if (this.#size <= MAX_HELD_BYTES) return ready;
    const start = this.end(false);
    this.#pastLimit = this.changed ? "drop" : "pass";
    this.#onUnchecked(
      this.changed
        ? "holds a secret and is too large to check, so only its start is kept"
        : "is too large to check for secrets to its end",
    );
    return [...ready, ...start];
  }

  settle(): P[] {
    return [];
  }

  end(whole: boolean): P[] {
    const pieces = this.#held.splice(0);
    this.#size = 0;
    if (pieces.length === 0) return pieces;
    try {
      const rewritten = this.#rewrite(pieces, whole);
      this.changed ||= rewritten !== undefined;
      return rewritten ?? pieces;
    } catch (error) {
      if (!(error instanceof CodeInstancesError)) throw error;
      this.#onUnchecked(`was not checked for secrets: ${error.message}`);
      return pieces;
    }
  }
}

export function bytesOf(pieces: readonly Piece[]): Uint8Array {
  return concatBytes(pieces.map(({ bytes }) => bytes));
}

/** One piece that stands for them all, at the time of the last. */
export function inOnePiece<P extends Piece>(pieces: readonly P[], bytes: Uint8Array): P[] {
  return pieces.slice(-1).map((last) => ({ ...last, bytes }));
}

/** A piece of a stream. Filters keep whatever else it carries, such as its time. */
export interface Piece {
  readonly bytes: Uint8Array;
  readonly rest?: number;
}

/** Redacts one stream. Each method returns the pieces that are now safe to keep; unchanged ones are the same objects. */
export interface BodyFilter<P extends Piece> {
  /** Whether anything has been replaced. */
  readonly changed: boolean;
  push(piece: P): P[];
  /** The peer has acted on what it got: lets go of held bytes, if they are too few to give a secret away. */
  settle(): P[];
  /** `whole` is false if the stream was cut short. */
  end(whole: boolean): P[];
}

/** Told what could not be checked, as the end of a sentence about the stream. */
export type OnUnchecked = (problem: string) => void;

/** The most that is held of a body or message which can only be checked whole. */
export const MAX_HELD_BYTES = 64 * 1024 * 1024;

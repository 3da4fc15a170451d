import { fillPlaceholders, hasPatternPlaceholder } from "../match/fill-placeholders.ts";
import { concatBytes } from "../model/bytes.ts";
import { readWhole, type StoredBytes, sizeOf } from "../model/run.ts";
import { MAX_HELD_BYTES, type Piece } from "../redact/body-filter.ts";
import type { Redactor } from "../redact/redactor.ts";
import { TextFilter } from "../redact/text-filter.ts";

/** Turns a program's output into what a recording of it would hold. */
export class ComparableOutput {
  /** Bytes seen, after redaction. */
  size = 0;
  readonly #recorded: readonly StoredBytes[];
  readonly #redactor: Redactor | undefined;
  readonly #filter: TextFilter<Piece>;
  /** Output is gathered only if there are patterns' placeholders to line it up with. */
  readonly #gathered: Uint8Array[] | undefined;
  readonly #limit: number;

  constructor(recorded: readonly StoredBytes[], redactor: Redactor | undefined) {
    this.#recorded = recorded;
    this.#redactor = redactor;
    this.#filter = this.#newFilter();
    this.#gathered = recorded.some((piece) => hasPatternPlaceholder(piece.read())) ? [] : undefined;
    this.#limit = sizeOf(recorded) + MAX_HELD_BYTES;
  }

  /** The recording goes through the same rules, since they may know a secret that its recorder didn't. */
  *recorded(): Generator<StoredBytes> {
    const filter = this.#newFilter();
    const stored = ({ bytes }: Piece): StoredBytes => ({ size: bytes.length, read: () => bytes });
    for (const piece of this.#recorded) yield* filter.push({ bytes: piece.read() }).map(stored);
    yield* filter.end().map(stored);
  }

  push(bytes: Uint8Array): Uint8Array {
    this.#redactor?.secrets.catchUp();
    return this.#pass(this.#filter.push({ bytes }));
  }

  end(): Uint8Array {
    const last = this.#pass(this.#filter.end());
    return this.#gathered ? fillPlaceholders(readWhole([...this.recorded()]), concatBytes(this.#gathered)) : last;
  }

  #newFilter(): TextFilter<Piece> {
    return new TextFilter(this.#redactor?.rules([], "sent") ?? [], () => {});
  }

  #pass(pieces: readonly Piece[]): Uint8Array {
    const bytes = concatBytes(pieces.map((piece) => piece.bytes));
    if (this.size <= this.#limit) this.#gathered?.push(bytes);
    this.size += bytes.length;
    return this.#gathered ? bytes.subarray(0, 0) : bytes;
  }
}

// The data of a COPY is one stream, which its sender may cut into messages anywhere.
// https://www.postgresql.org/docs/current/sql-copy.html
import { concatBytes, encodeLatin1, equalBytes } from "../../model/bytes.ts";
import { int32At } from "./messages.ts";

const SIGNATURE = encodeLatin1("PGCOPY\n\xff\r\n\0");
/** The signature, the flags, and the length of an extension that follows. */
const HEADER_BYTES = SIGNATURE.length + 8;
const NEWLINE = 0x0a;
/** A longer row is given out in parts. */
const MAX_ROW_BYTES = 64 * 1024 * 1024;

/** The bytes with which a CSV field is quoted. Inside the quotes, `escape` makes the next byte a plain one. */
export interface Quoting {
  readonly quote: number;
  readonly escape: number;
}

/**
 * Cuts the stream into rows, the same ones however it arrives. In the binary format, the header and the closing mark
 * are each given out as a row too.
 */
export class CopyRows {
  /** Undefined until the stream has shown whether it begins with the binary format's signature. */
  isBinary: boolean | undefined;
  /** A row was too long, or its lengths made no sense. */
  wasCut = false;
  readonly #csv: Quoting | undefined;
  #held: Uint8Array[] = [];
  #heldSize = 0;
  #needed = 1;
  #isQuoted = false;
  #isEscaped = false;
  #hasHeader = false;

  /** In CSV, a line break inside quotes ends no row. */
  constructor(csv?: Quoting) {
    this.#csv = csv;
  }

  push(piece: Uint8Array): Uint8Array[] {
    if (this.isBinary === false) return this.#lines(piece);
    this.#hold(piece);
    if (this.#heldSize < this.#needed) return [];
    const bytes = this.#release();
    if (this.isBinary === undefined) {
      const start = bytes.subarray(0, SIGNATURE.length);
      if (!equalBytes(start, SIGNATURE.subarray(0, start.length))) this.isBinary = false;
      else if (start.length === SIGNATURE.length) this.isBinary = true;
    }
    if (this.isBinary !== undefined) return this.isBinary ? this.#tuples(bytes) : this.#lines(bytes);
    this.#hold(bytes);
    return [];
  }

  /** The last row, if it lacks its ending. */
  end(): Uint8Array[] {
    return this.#heldSize > 0 ? [this.#release()] : [];
  }

  #lines(piece: Uint8Array): Uint8Array[] {
    const rows: Uint8Array[] = [];
    let start = 0;
    for (let at = 0; at < piece.length; at++) {
      if (this.#isEscaped) this.#isEscaped = false;
      else if (piece[at] === this.#csv?.quote) this.#isQuoted = !this.#isQuoted;
      else this.#isEscaped = this.#isQuoted && piece[at] === this.#csv?.escape;
      const isEnd = piece[at] === NEWLINE && !this.#isQuoted;
      if (!isEnd && this.#heldSize + at + 1 - start < MAX_ROW_BYTES) continue;
      this.wasCut ||= !isEnd;
      const row = piece.subarray(start, at + 1);
      rows.push(this.#heldSize > 0 ? concatBytes([this.#release(), row]) : row);
      start = at + 1;
    }
    this.#hold(piece.subarray(start));
    return rows;
  }

  #tuples(bytes: Uint8Array): Uint8Array[] {
    const rows: Uint8Array[] = [];
    for (let start = 0; ; ) {
      const size = this.#sizeAt(bytes, start);
      if (size > bytes.length - start) {
        this.#needed = size;
        this.#hold(bytes.subarray(start));
        return rows;
      }
      this.wasCut ||= size === MAX_ROW_BYTES;
      this.#hasHeader = true;
      rows.push(bytes.subarray(start, start + size));
      start += size;
    }
  }

  /** The size of the row that starts here, or if it isn't whole, at least one byte more than there is. */
  #sizeAt(bytes: Uint8Array, start: number): number {
    const has = bytes.length - start;
    let size = this.#hasHeader ? 2 : HEADER_BYTES;
    if (size > has) return size;
    if (!this.#hasHeader) return Math.min(size + (int32At(bytes, start + size - 4) >>> 0), MAX_ROW_BYTES);
    // A count of -1 closes the data.
    for (let count = int32At(bytes, start) >> 16; count > 0 && size <= has; count--)
      size += size + 4 > has ? 4 : 4 + Math.max(int32At(bytes, start + size), 0);
    return Math.min(size, MAX_ROW_BYTES);
  }

  #hold(bytes: Uint8Array): void {
    if (bytes.length > 0) this.#held.push(bytes);
    this.#heldSize += bytes.length;
  }

  #release(): Uint8Array {
    this.#heldSize = 0;
    return concatBytes(this.#held.splice(0));
  }
}

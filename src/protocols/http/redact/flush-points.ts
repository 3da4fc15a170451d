// A server that compresses a stream flushes after each event. Deflate is then between blocks and on a byte's edge, so
// what came before can be kept as it is, and whatever comes after can still be replaced by blocks of our own.
import { concatBytes, decodeLatin1, NO_BYTES } from "../../../model/bytes.ts";
import type { Codecs, Compression } from "../../../model/codecs.ts";
import { MAX_HELD_BYTES, type Piece } from "../../../redact/body-filter.ts";
import { storedEnding, storedRawBlock } from "../../../redact/stored-encoding.ts";
import type { TextFilter } from "../../../redact/text-filter.ts";

const FLUSH_MARK = [0, 0, 0xff, 0xff];
const WINDOW_BYTES = 32 * 1024;
/** The end has no mark, so looking for it means decoding. That is done for this many pieces after a flush. */
const PIECES_TO_END = 8;
const MOST_WRONG_ENDS = 8;
const GREATEST_RATIO = 1032;
/** Another gzip member may follow, and go on with a credential or the field that holds one. */
const TAIL_BYTES = 4096;
const OPEN_FIELD = /["&?][\w-]{0,40}["=]?\s{0,40}:?\s{0,40}"?$/;

/** The start of a body that has been let go of. */
export interface CleanStart {
  readonly encoded: readonly Uint8Array[];
  readonly decodedSize: number;
}

export interface FlushSettings {
  readonly compression: Extract<Compression, "gzip" | "deflate">;
  readonly codecs: Codecs;
  /** No length was announced, so a reader may stop where the compressed data does. */
  readonly isOpenEnded: boolean;
  /** A filter whose output is only looked at. */
  probe(start: Uint8Array): TextFilter<Piece>;
}

/** Follows one gzip or deflate stream, to tell when the pieces so far needn't be held any longer. */
export class FlushPoints {
  readonly #options: FlushSettings;
  readonly #pieces: Uint8Array[] = [];
  /** Ends what we decode: it comes out only if the stream stood between two blocks. */
  #sentinel: Uint8Array | undefined;
  #probe: TextFilter<Piece> | undefined;
  #window = NO_BYTES;
  #flushed = { pieces: 0, decodedSize: 0 };
  #clean = this.#flushed;
  #size = 0;
  #passed = 0;
  #triedEnds = 0;
  #lost = false;

  constructor(options: FlushSettings) {
    this.#options = options;
  }

  get cleanStart(): CleanStart {
    return { encoded: this.#pieces.slice(0, this.#clean.pieces), decodedSize: this.#clean.decodedSize };
  }

  /** `clean`: all so far holds no secret, nor the start of one. `ended`: the stream is whole. */
  add(bytes: Uint8Array): "clean" | "ended" | undefined {
    this.#size += bytes.length;
    this.#lost ||= Math.max(this.#size, this.#flushed.decodedSize) > MAX_HELD_BYTES;
    if (this.#lost) return undefined;
    this.#pieces.push(bytes);
    const marked = FLUSH_MARK.every((byte, index) => bytes.at(index - FLUSH_MARK.length) === byte);
    const mayEnd = this.#pieces.length - this.#flushed.pieces <= PIECES_TO_END;
    if (!marked && !(this.#probe && mayEnd)) return this.#looksEnded(bytes) ? this.#confirmEnd() : undefined;
    const added = this.#probe ? this.#decodeNext() : this.#decodeFirst();
    if (added instanceof Uint8Array) return this.#check(added);
    if (added === "ended") return this.#confirmEnd();
    this.#lost = marked;
    return undefined;
  }

  /** gzip ends with its decoded size, which few other bytes pass for. */
  #looksEnded(bytes: Uint8Array): boolean {
    const { compression, isOpenEnded } = this.#options;
    if (!isOpenEnded) return false;
    if (compression !== "gzip" || bytes.length < 4) return true;
    const size = bytes.subarray(-4).reduceRight((sum, byte) => sum * 256 + byte, 0);
    return size <= Math.min(this.#size * GREATEST_RATIO, MAX_HELD_BYTES);
  }

  #confirmEnd(): "ended" | undefined {
    if (this.#triedEnds++ >= MOST_WRONG_ENDS) return undefined;
    const tail = this.#decode(this.#options.compression, this.#pieces)?.subarray(-TAIL_BYTES);
    if (!tail || OPEN_FIELD.test(decodeLatin1(tail.subarray(-128)))) return undefined;
    const probe = this.#options.probe(tail);
    probe.push({ bytes: tail });
    return probe.end().length === 0 ? "ended" : undefined;
  }

  /** Our own ending fits only a stream that stands between blocks, and in its first gzip member. */
  #decodeFirst(): Uint8Array | undefined {
    const { compression } = this.#options;
    const decoded = this.#decode(compression, this.#pieces, true);
    return decoded && this.#decode(compression, [...this.#pieces, storedEnding([decoded], compression)]) && decoded;
  }

  /** Back references reach into the window, so that goes first. */
  #decodeNext(): Uint8Array | "ended" | undefined {
    this.#sentinel ??= crypto.getRandomValues(new Uint8Array(16));
    const [window, sentinel] = [this.#window, this.#sentinel];
    const unread = this.#pieces.slice(this.#flushed.pieces);
    const blocks = [storedRawBlock(window, false), ...unread, storedRawBlock(sentinel, true)];
    const decoded = this.#decode("deflate-raw", blocks);
    if (!decoded) return undefined;
    const end = decoded.length - sentinel.length;
    return sentinel.every((byte, index) => decoded[end + index] === byte)
      ? decoded.subarray(window.length, end)
      : "ended";
  }

  #check(added: Uint8Array): "clean" | undefined {
    this.#window = concatBytes([this.#window, added.subarray(-WINDOW_BYTES)]).subarray(-WINDOW_BYTES);
    this.#flushed = { pieces: this.#pieces.length, decodedSize: this.#flushed.decodedSize + added.length };
    this.#probe ??= this.#options.probe(added);
    if (!this.#probe.changed) for (const { bytes } of this.#probe.push({ bytes: added })) this.#passed += bytes.length;
    if (this.#probe.changed || this.#passed < this.#flushed.decodedSize) return undefined;
    this.#clean = this.#flushed;
    return "clean";
  }

  #decode(compression: Compression, parts: readonly Uint8Array[], allowTruncated = false): Uint8Array | undefined {
    try {
      const options = { maxSize: MAX_HELD_BYTES, allowTruncated };
      return this.#options.codecs.decompress(compression, concatBytes(parts), options);
    } catch {
      return undefined;
    }
  }
}

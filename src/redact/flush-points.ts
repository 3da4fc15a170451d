// A server that compresses a stream flushes after each event. Deflate is then between blocks and on a byte's edge, so
// what came before can be kept as it is, and whatever comes after can still be replaced by blocks of our own.
import { concatBytes, NO_BYTES } from "../model/bytes.ts";
import type { Codecs, Compression } from "../model/codecs.ts";
import { MAX_HELD_BYTES, type Piece } from "./body-filter.ts";
import { storedEnding, storedRawBlock } from "./stored-encoding.ts";
import type { TextFilter } from "./text-filter.ts";

const FLUSH_MARK = [0, 0, 0xff, 0xff];
const WINDOW_BYTES = 32 * 1024;
/** The end has no mark, so looking for it means decoding. That is done for this many pieces after a flush. */
const PIECES_TO_END = 8;

/** The start of a body that has been let go of. */
export interface CleanStart {
  readonly encoded: readonly Uint8Array[];
  readonly decodedSize: number;
}

export interface FlushOptions {
  readonly compression: Extract<Compression, "gzip" | "deflate">;
  readonly codecs: Codecs;
  /** Its reader may stop at the last event, even if the server never flushes. */
  readonly isEventStream: boolean;
  /** A filter whose output is only looked at. */
  probe(start: Uint8Array): TextFilter<Piece>;
}

/** Follows one gzip or deflate stream, to tell when the pieces so far needn't be held any longer. */
export class FlushPoints {
  readonly #options: FlushOptions;
  readonly #pieces: Uint8Array[] = [];
  /** Ends what we decode: it comes out only if the stream stood between two blocks. */
  #sentinel: Uint8Array | undefined;
  #probe: TextFilter<Piece> | undefined;
  #window = NO_BYTES;
  #flushed = { pieces: 0, decodedSize: 0 };
  #clean = this.#flushed;
  #size = 0;
  #passed = 0;
  #lost = false;

  constructor(options: FlushOptions) {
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
    if (!marked && !(mayEnd && (this.#probe || this.#options.isEventStream))) return undefined;
    const added = this.#probe ? this.#decodeNext() : marked ? this.#decodeFirst() : "ended";
    if (added instanceof Uint8Array) return this.#check(added);
    if (added === "ended" && this.#decode(this.#options.compression, this.#pieces)) return "ended";
    this.#lost = marked;
    return undefined;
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

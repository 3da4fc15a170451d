import { createHash } from "node:crypto";
import zlib from "node:zlib";
import { Decompress } from "fzstd";
import { concatBytes } from "../model/bytes.ts";
import type { Codecs, Compression, DecompressOptions, Hasher } from "../model/codecs.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { type ZstdFrame, zstdFrames } from "./codecs/zstd-frames.ts";
import { errorCode } from "./error-code.ts";

type Decoder = (bytes: Uint8Array, options: zlib.ZlibOptions) => Uint8Array;

/** The reference decoder's own default limit. */
const MAX_ZSTD_WINDOW = 128 * 1024 * 1024;
/** fzstd moves its whole window after every block. This bounds the bytes moved for one stream. */
const MAX_FZSTD_WORK = 2 ** 36;
const ZSTD_FLUSH = 1;

const nativeZstd = (zlib as { zstdDecompressSync?: Decoder }).zstdDecompressSync;
const INFLATERS = { "deflate-raw": zlib.inflateRawSync, deflate: zlib.inflateSync, gzip: zlib.gunzipSync };

/** Where `latin1` puts its two parts together. It has room for the largest piece that a socket gives. */
const joining = Buffer.allocUnsafeSlow(256 * 1024);

class Sha256 implements Hasher {
  readonly #hash = createHash("sha256");

  update(data: Uint8Array | string): Hasher {
    this.#hash.update(data);
    return this;
  }

  digest(): string {
    return this.#hash.digest("hex");
  }
}

export const codecs: Codecs = {
  sha256: () => new Sha256(),

  latin1(bytes, before = ""): string {
    if (before === "" || before.length + bytes.length > joining.length)
      return before + Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
    joining.set(bytes, joining.write(before, "latin1"));
    return joining.toString("latin1", 0, before.length + bytes.length);
  },

  holdsAt: (bytes, at, part) => Buffer.compare(bytes.subarray(at, at + part.length), part) === 0,

  deflate(bytes, effort): Uint8Array {
    // Setting up zlib's full-size tables costs more than deflating a small input.
    const windowBits = Math.min(Math.max(32 - Math.clz32(bytes.length + 262), 9), 15);
    const chunkSize = Math.min(bytes.length + 64, 256 * 1024);
    const level = effort === "fast" ? 1 : 6;
    return zlib.deflateRawSync(bytes, { level, windowBits, memLevel: Math.min(windowBits - 6, 8), chunkSize });
  },

  decompress(compression, bytes, options): Uint8Array {
    try {
      const output = decode(compression, bytes, options);
      if (output.length > options.maxSize) throw tooLarge();
      return output;
    } catch (error) {
      if (errorCode(error) !== "ERR_BUFFER_TOO_LARGE") throw error;
      throw new CodeInstancesError("limit", `${compression} data expands to more than ${options.maxSize} bytes`);
    }
  },
};

/** What zlib throws past `maxOutputLength`. */
function tooLarge(): Error {
  return Object.assign(new RangeError("too much output"), { code: "ERR_BUFFER_TOO_LARGE" });
}

function zlibOptions({ maxSize, allowTruncated }: DecompressOptions, flush: number): zlib.ZlibOptions {
  return { maxOutputLength: Math.max(maxSize, 1), ...(allowTruncated ? { finishFlush: flush } : {}) };
}

function decode(compression: Compression, bytes: Uint8Array, options: DecompressOptions): Uint8Array {
  if (compression === "zstd") return decodeZstd(bytes, options);
  if (compression !== "br") return INFLATERS[compression](bytes, zlibOptions(options, zlib.constants.Z_SYNC_FLUSH));
  const settings = zlibOptions(options, zlib.constants.BROTLI_OPERATION_FLUSH);
  return options.allowTruncated ? zlib.brotliDecompressSync(bytes, settings) : decodeWholeBrotli(bytes, settings);
}

/** Deno reports no fault. But a whole stream leaves just an extra byte unread: a cut one takes it, a bad one stops early. */
function decodeWholeBrotli(bytes: Uint8Array, settings: zlib.ZlibOptions): Uint8Array {
  const withInfo = { ...settings, info: true };
  const result: unknown = zlib.brotliDecompressSync(concatBytes([bytes, Uint8Array.of(0)]), withInfo);
  const { buffer, engine } = result as { buffer: Uint8Array; engine: zlib.Zlib };
  if (engine.bytesWritten !== bytes.length) throw new Error("not one whole Brotli stream");
  return buffer;
}

function decodeZstd(stream: Uint8Array, options: DecompressOptions): Uint8Array {
  const pieces: Uint8Array[] = [];
  let room = options.maxSize;
  let work = 0;
  const keep = (piece: Uint8Array): void => {
    room -= piece.length;
    if (room < 0) throw tooLarge();
    pieces.push(piece);
  };
  for (const frame of zstdFrames(stream)) {
    if (frame.truncated && !options.allowTruncated) throw new Error("unexpected end of file");
    if (frame.blockCount === 0) continue;
    if (!nativeZstd) work += frame.windowSize * frame.blockCount;
    if (frame.windowSize > MAX_ZSTD_WINDOW || work > MAX_FZSTD_WORK) {
      throw new CodeInstancesError("limit", `zstd data asks for too large a window (${frame.windowSize} bytes)`);
    }
    if (nativeZstd) keep(nativeZstd(frame.bytes, zlibOptions({ ...options, maxSize: room }, ZSTD_FLUSH)));
    else decodeWithFzstd(frame, keep);
  }
  return concatBytes(pieces);
}

function decodeWithFzstd({ bytes, truncated }: ZstdFrame, keep: (piece: Uint8Array) => void): void {
  new Decompress(keep).push(bytes, !truncated);
}

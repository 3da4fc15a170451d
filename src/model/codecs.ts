/** `deflate-raw` is RFC 1951 alone; `deflate` is the same inside a zlib wrapper. */
export type Compression = "deflate-raw" | "deflate" | "gzip" | "br" | "zstd";

export interface DecompressOptions {
  /** More output than this is a `CodeInstancesError` with the code `limit`. */
  readonly maxSize: number;
  /** Return what a stream that was cut short holds, rather than throw. */
  readonly allowTruncated?: boolean;
}

export interface Hasher {
  /** Text is taken as UTF-8. */
  update(data: Uint8Array | string): Hasher;
  /** In hex. Call it once. */
  digest(): string;
}

export interface Codecs {
  /** The runtime's own, for what is hashed in bulk. It is several times as fast as one in WebAssembly. */
  sha256(): Hasher;
  /** One character a byte, at the speed of a copy. It follows `before`, which is such text too: joining them later would be a second copy. */
  latin1(bytes: Uint8Array, before?: string): string;
  /** Whether `part` stands in `bytes` from `at` on. It compares many times as fast as a loop does. */
  holdsAt(bytes: Uint8Array, at: number, part: Uint8Array): boolean;
  /** Raw deflate. */
  deflate(bytes: Uint8Array, effort: "fast" | "normal"): Uint8Array;
  decompress(compression: Compression, bytes: Uint8Array, options: DecompressOptions): Uint8Array;
}

/** `deflate-raw` is RFC 1951 alone; `deflate` is the same inside a zlib wrapper. */
export type Compression = "deflate-raw" | "deflate" | "gzip" | "br" | "zstd";

export interface DecompressOptions {
  /** More output than this is a `CodeInstancesError` with the code `limit`. */
  readonly maxSize: number;
  /** Return what a stream that was cut short holds, rather than throw. */
  readonly allowTruncated?: boolean;
}

export interface Codecs {
  /** One character a byte, at the speed of a copy. */
  latin1(bytes: Uint8Array): string;
  /** Raw deflate. */
  deflate(bytes: Uint8Array, effort: "fast" | "normal"): Uint8Array;
  decompress(compression: Compression, bytes: Uint8Array, options: DecompressOptions): Uint8Array;
}

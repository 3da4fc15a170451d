import type { Codecs, Compression } from "../model/codecs.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { type Header, headerTokens } from "../model/http.ts";

export const MAX_DECODED_BYTES = 256 * 1024 * 1024;
/** Each may expand to the limit, and a header has room for thousands. */
const MAX_ENCODINGS = 5;

const COMPRESSIONS: ReadonlyMap<string, Compression> = new Map([
  ["gzip", "gzip"],
  ["x-gzip", "gzip"],
  ["deflate", "deflate"],
  ["br", "br"],
  ["zstd", "zstd"],
]);

export function contentEncodings(headers: readonly Header[]): string[] {
  return headerTokens(headers, "content-encoding").filter((encoding) => encoding !== "identity");
}

/**
 * A body without its content encodings, as far as it goes. Undefined if they are unknown or too many, or the bytes
 * aren't in them. Throws only past the size limit.
 */
export function decodeContent(bytes: Uint8Array, headers: readonly Header[], codecs: Codecs): Uint8Array | undefined {
  const encodings = contentEncodings(headers);
  if (encodings.length > MAX_ENCODINGS) return undefined;
  let decoded = bytes;
  for (const encoding of encodings.reverse()) {
    const compression = COMPRESSIONS.get(encoding);
    if (compression === undefined) return undefined;
    if (decoded.length === 0) break;
    // Some servers send "deflate" without its zlib wrapper.
    const bare = compression === "deflate" && ((decoded[0] ?? 0) * 256 + (decoded[1] ?? 0)) % 31 !== 0;
    try {
      const options = { maxSize: MAX_DECODED_BYTES, allowTruncated: true };
      decoded = codecs.decompress(bare ? "deflate-raw" : compression, decoded, options);
    } catch (error) {
      if (error instanceof CodeInstancesError && error.code === "limit") throw error;
      return undefined;
    }
  }
  return decoded;
}

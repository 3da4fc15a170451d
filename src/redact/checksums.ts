import { createAdler32, createCRC32, type IHasher } from "hash-wasm";

type Algorithm = "crc32" | "adler32";

let hashers: Readonly<Record<Algorithm, IHasher>> | undefined;

/** WebAssembly loads asynchronously and redaction can't wait, so this has to be done before a log takes events. */
export async function loadChecksums(): Promise<void> {
  hashers ??= { crc32: await createCRC32(), adler32: await createAdler32() };
}

/** The four bytes of the checksum of all the pieces, the most significant first. */
export function checksum(algorithm: Algorithm, pieces: readonly Uint8Array[]): number[] {
  if (!hashers) throw new TypeError("loadChecksums must be called before a compressed body is redacted");
  const hasher = hashers[algorithm].init();
  for (const piece of pieces) hasher.update(piece);
  return [...hasher.digest("binary")];
}

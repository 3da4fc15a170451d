import { concatBytes, encodeLatin1 } from "../model/bytes.ts";

/** The version that is written. Every earlier one is read too. */
export const FORMAT_VERSION = 2;

export const MAGIC: Uint8Array = encodeLatin1("\x89CodeInstance\n");

function headerFor(version: number): Uint8Array {
  return concatBytes([MAGIC, Uint8Array.of(version >> 8, version & 0xff)]);
}

export const HEADER: Uint8Array = headerFor(FORMAT_VERSION);

/** All of the same length. */
export const READABLE_HEADERS: readonly Uint8Array[] = [headerFor(1), HEADER];

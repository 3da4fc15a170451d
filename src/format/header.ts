import { concatBytes, encodeLatin1 } from "../model/bytes.ts";

export const FORMAT_VERSION = 1;

export const MAGIC: Uint8Array = encodeLatin1("\x89CodeInstance\n");

export const HEADER: Uint8Array = concatBytes([MAGIC, Uint8Array.of(FORMAT_VERSION >> 8, FORMAT_VERSION & 0xff)]);

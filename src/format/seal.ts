import type { IHasher } from "hash-wasm";
import { concatBytes, decodeLatin1, encodeLatin1, equalBytes, viewOf } from "../model/bytes.ts";
import type { ByteSource } from "../model/files.ts";

// The seal has one encoding and one size, so that it can be found from the end and compared byte for byte.
const OPENING = encodeLatin1("\0\0\0\x67\x83\xa4kind\xa4seal\xa6offset\xcf\0\0\0\0\0\0\0\0\xa2id\xd9\x47");
const OFFSET_AT = OPENING.indexOf(0xcf) + 1;
export const SEAL_SIZE = 107;

/** Ends the hash. */
export function idOf(hasher: IHasher): string {
  return `sha256:${hasher.digest("hex")}`;
}

function openingAt(offset: number): Uint8Array {
  const opening = OPENING.slice();
  viewOf(opening).setBigUint64(OFFSET_AT, BigInt(offset));
  return opening;
}

export function encodeSeal(offset: number, id: string): Uint8Array {
  return concatBytes([openingAt(offset), encodeLatin1(id)]);
}

/** Whether a frame starts as a seal does, give or take one changed byte. */
export function resemblesSeal(frame: Uint8Array): boolean {
  let differences = 0;
  for (let at = 0; at < OFFSET_AT && differences <= 1; at++) if (frame[at] !== OPENING[at]) differences++;
  return differences <= 1;
}

/** The offset inside tells the file's own seal from that of an instance which was recorded as a body. */
export function endsInSeal(source: ByteSource): boolean {
  const offset = source.size - SEAL_SIZE;
  return offset >= 0 && equalBytes(source.read(offset, OPENING.length), openingAt(offset));
}

/** Looks only at the end of the file, and checks nothing against the id. */
export function findSeal(source: ByteSource): { readonly offset: number; readonly id: string } | undefined {
  if (!endsInSeal(source)) return undefined;
  const offset = source.size - SEAL_SIZE;
  return { offset, id: decodeLatin1(source.read(offset + OPENING.length, SEAL_SIZE - OPENING.length)) };
}

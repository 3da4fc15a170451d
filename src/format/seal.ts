import { concatBytes, decodeLatin1, encodeLatin1, equalBytes, viewOf } from "../model/bytes.ts";
import type { Hasher } from "../model/codecs.ts";
import type { ByteSource } from "../model/files.ts";
import { MAX_SIGNATURES, SIGNATURE_FRAME_SIZE, sshsigIn } from "./signatures/signature-frame.ts";

// The seal has one encoding and one size, so that it can be found from the end and compared byte for byte.
const OPENING = encodeLatin1("\0\0\0\x67\x83\xa4kind\xa4seal\xa6offset\xcf\0\0\0\0\0\0\0\0\xa2id\xd9\x47");
const OFFSET_AT = OPENING.indexOf(0xcf) + 1;
export const SEAL_SIZE = 107;

export interface Seal {
  readonly offset: number;
  readonly id: string;
}

/** Ends the hash. */
export function idOf(hasher: Hasher): string {
  return `sha256:${hasher.digest()}`;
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

/** Looks only at the end of the file, stepping back over signatures. It checks neither them nor the id. */
export function findSeal(source: ByteSource): Seal | undefined {
  for (let skipped = 0; skipped <= MAX_SIGNATURES; skipped++) {
    const end = source.size - skipped * SIGNATURE_FRAME_SIZE;
    const offset = end - SEAL_SIZE;
    if (offset < 0) break;
    const last = source.read(Math.max(0, end - SIGNATURE_FRAME_SIZE), Math.min(end, SIGNATURE_FRAME_SIZE));
    const seal = last.subarray(-SEAL_SIZE);
    // The offset inside tells the file's own seal from that of an instance which was recorded as a body.
    if (equalBytes(seal.subarray(0, OPENING.length), openingAt(offset)))
      return { offset, id: decodeLatin1(seal.subarray(OPENING.length)) };
    if (!sshsigIn(last)) break;
  }
  return undefined;
}

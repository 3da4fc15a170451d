import { concatBytes, encodeLatin1, equalBytes } from "../../model/bytes.ts";

// Like the seal, it has one encoding and one size, so that a shell script can take it off the end of a file.
const OPENING = encodeLatin1("\0\0\0\xd0\x82\xa4kind\xa9signature\xa6sshsig\xc4\xb7");
export const SIGNATURE_FRAME_SIZE = 212;
export const MAX_SIGNATURES = 256;

export function encodeSignatureFrame(sshsig: Uint8Array): Uint8Array {
  return concatBytes([OPENING, sshsig]);
}

/** Undefined if the bytes aren't one signature frame. The signature itself isn't checked. */
export function sshsigIn(frame: Uint8Array): Uint8Array | undefined {
  const fits = frame.length === SIGNATURE_FRAME_SIZE && equalBytes(frame.subarray(0, OPENING.length), OPENING);
  return fits ? frame.subarray(OPENING.length) : undefined;
}

import { concatBytes, viewOf } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";

const DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const BYTES_A_LINE = 52;
const ZLIB_HEADER = Uint8Array.of(0x78, 0x9c);
const ADLER_MODULUS = 65_521;

/** A whole file as a hunk of a `GIT binary patch`: packed with zlib, in lines of base 85. */
export function* binaryHunk(bytes: Uint8Array, codecs: Codecs): Generator<string> {
  yield `literal ${bytes.length}`;
  const packed = concatBytes([ZLIB_HEADER, codecs.deflate(bytes, "fast"), adler32(bytes)]);
  for (let at = 0; at < packed.length; at += BYTES_A_LINE) yield base85Line(packed.subarray(at, at + BYTES_A_LINE));
  yield "";
}

/** Its first letter says how many bytes it holds, from `A` for 1 to `z` for 52. The last four are padded with zeros. */
function base85Line(bytes: Uint8Array): string {
  const codes = [DIGITS.charCodeAt(9 + bytes.length)];
  for (let at = 0; at < bytes.length; at += 4) {
    let word = 0;
    for (let index = at; index < at + 4; index++) word = word * 256 + (bytes[index] ?? 0);
    for (let unit = 85 ** 4; unit >= 1; unit /= 85) {
      const digit = Math.floor(word / unit);
      codes.push(DIGITS.charCodeAt(digit));
      word -= digit * unit;
    }
  }
  return String.fromCharCode(...codes);
}

function adler32(bytes: Uint8Array): Uint8Array {
  let [low, high] = [1, 0];
  for (let at = 0; at < bytes.length; at++) {
    low = (low + (bytes[at] ?? 0)) % ADLER_MODULUS;
    high = (high + low) % ADLER_MODULUS;
  }
  const sum = new Uint8Array(4);
  viewOf(sum).setUint32(0, high * 65_536 + low);
  return sum;
}

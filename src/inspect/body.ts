import { encodeBase64, textOf } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { Side } from "../model/events.ts";
import { bodyPieces, type Call, readWhole, type StoredBytes, sizeOf } from "../model/run.ts";
import { descriptionOf } from "../protocols/protocols.ts";

/** Past this, a body's JSON could outgrow the longest string that a runtime allows. */
const MAX_SHOWN_BYTES = 64 * 1024 * 1024;

/** Text where it is text. */
export type BodyJson = string | { readonly base64: string } | { readonly omitted: string };

export function bytesJson(pieces: readonly StoredBytes[], decode = (bytes: Uint8Array): Uint8Array => bytes): BodyJson {
  const tooLarge = { omitted: `larger than ${MAX_SHOWN_BYTES / 2 ** 20} MiB` };
  if (sizeOf(pieces) > MAX_SHOWN_BYTES) return tooLarge;
  try {
    const bytes = decode(readWhole(pieces));
    return bytes.length > MAX_SHOWN_BYTES ? tooLarge : (textOf(bytes) ?? { base64: encodeBase64(bytes) });
  } catch (error) {
    if (error instanceof CodeInstancesError && error.code === "limit") return { omitted: error.message };
    throw error;
  }
}

export function bodyJson(call: Call, side: Side, codecs: Codecs): BodyJson {
  return bytesJson(bodyPieces(call, side), descriptionOf(call).decoder(call, side, codecs));
}

/** What one side sent, as a person reads it. What needs no decoding comes piece by piece, so it can be of any size. */
export function* bodyBytes(call: Call, side: Side, codecs: Codecs): Generator<Uint8Array> {
  const [pieces, decode] = [bodyPieces(call, side), descriptionOf(call).decoder(call, side, codecs)];
  if (decode) yield decode(readWhole(pieces));
  else for (const piece of pieces) yield piece.read();
}

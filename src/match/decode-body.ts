import type { Codecs } from "../model/codecs.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { Header } from "../model/http.ts";
import { decodeContent } from "../wire/content-encoding.ts";

/** A body without its content encoding, or as it is if that can't be undone. */
export function decodeBody(bytes: Uint8Array, headers: readonly Header[], codecs: Codecs): Uint8Array {
  return decodeContent(bytes, headers, codecs) ?? bytes;
}

/** Undefined if the encoding can't be undone, or gives more than the limit. */
export function tryDecodeBody(bytes: Uint8Array, headers: readonly Header[], codecs: Codecs): Uint8Array | undefined {
  try {
    return decodeContent(bytes, headers, codecs);
  } catch (error) {
    if (error instanceof CodeInstancesError && error.code === "limit") return undefined;
    throw error;
  }
}

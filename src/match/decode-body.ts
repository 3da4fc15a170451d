import type { Codecs } from "../model/codecs.ts";
import type { Header } from "../model/http.ts";
import { decodeContent } from "../wire/content-encoding.ts";

/** A body without its content encoding, or as it is if that can't be undone. */
export function decodeBody(bytes: Uint8Array, headers: readonly Header[], codecs: Codecs): Uint8Array {
  return decodeContent(bytes, headers, codecs) ?? bytes;
}

import type { Codecs } from "../model/codecs.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { Header } from "../model/http.ts";
import { decodeContent } from "../wire/content-encoding.ts";

/** A body without its content encoding, or as it is if that can't be undone or gives too much. */
export function decodeBody(bytes: Uint8Array, headers: readonly Header[], codecs: Codecs): Uint8Array {
  try {
    return decodeContent(bytes, headers, codecs) ?? bytes;
  } catch (error) {
    if (error instanceof CodeInstancesError && error.code === "limit") return bytes;
    throw error;
  }
}

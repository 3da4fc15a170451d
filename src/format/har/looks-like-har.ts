import type { ByteSource } from "../../model/files.ts";
import { jsonTextOf } from "../conversion/json-text.ts";

/** From its opening alone, since a HAR can be huge. */
export function looksLikeHar(source: ByteSource, name: string): boolean {
  return /\.har\.gz$/i.test(name) || /^\s*\{\s*"log"\s*:\s*\{/i.test(jsonTextOf(source.read(0, 4096)));
}

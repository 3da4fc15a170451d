import type { ByteSource } from "../../model/files.ts";
import { hasExtension } from "../../model/paths.ts";
import { jsonTextOf } from "../conversion/json-text.ts";

/** From its opening alone, since a HAR can be huge. */
export function looksLikeHar(source: ByteSource, name: string): boolean {
  return hasExtension(name, ".har.gz") || /^\s*\{\s*"log"\s*:\s*\{/i.test(jsonTextOf(source.read(0, 4096)));
}

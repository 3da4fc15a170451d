import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
// Unlike the statistical detectors, this one finds UTF-16 without a BOM in a file of any length, and loads quickly.
import Encoding from "encoding-japanese";

/** The standard names for what the detector answers. Any bytes pass for its `UNICODE`, so that is asked last. */
const LABELS: Readonly<Record<string, string>> = {
  UTF16LE: "utf-16le",
  UTF16BE: "utf-16be",
  UTF8: "utf-8",
  UNICODE: "windows-1252",
};

/**
 * The text of a file that a person saved, in whichever encoding an editor or a shell left it, without its BOM.
 * `onDoubt` is called if the bytes are neither UTF-8 nor UTF-16, so that some characters may be wrong.
 */
export function decodeTextFile(bytes: Uint8Array, onDoubt?: () => void): string {
  // Shown more than the first character, the detector takes a zero byte anywhere for UTF-16, even padding after a key.
  const utf16 = Encoding.detect(bytes.subarray(0, 2), ["UTF16LE", "UTF16BE"]);
  const found = utf16 || Encoding.detect(bytes, ["UTF8", "UNICODE"]);
  if (found === "UNICODE") onDoubt?.();
  return found ? legacyHookDecode(bytes, LABELS[found]) : "";
}

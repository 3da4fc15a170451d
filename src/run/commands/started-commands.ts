import { decodeUtf8 } from "../../model/bytes.ts";
import type { Files } from "../../model/files.ts";

/** The first of them are enough for a suggestion. */
const READ_BYTES = 1024 * 1024;

/** The commands that shims have reported in this file, each as its words. See docs/shim-protocol.md. */
export function startedCommands(files: Files, path: string): string[][] {
  try {
    const file = files.open(path);
    const text = decodeUtf8(file.read(0, Math.min(file.size, READ_BYTES)));
    file.close();
    return text
      .split("\n")
      .slice(0, -1)
      .map((line): string[] => JSON.parse(line).map(String));
  } catch {
    // The program may have removed or spoilt the file, and then there is only no suggestion.
    return [];
  }
}

import { CONTROL_SEQUENCE } from "../match/output-comparison.ts";
import { concatBytes, decodeUtf8 } from "../model/bytes.ts";
import type { StdioStream } from "../model/events.ts";
import { type Run, stdioPieces } from "../model/run.ts";

export function withoutColours(text: string): string {
  return text.replace(CONTROL_SEQUENCE, "");
}

/** The lines in the last bytes of an output, as a terminal would have left them. */
export function lastLines(run: Run, stream: StdioStream, maxBytes: number): string[] {
  const kept: Uint8Array[] = [];
  let size = 0;
  for (const piece of stdioPieces(run, stream).reverse()) {
    if (size >= maxBytes) break;
    kept.push(piece.read());
    size += piece.size;
  }
  const text = withoutColours(decodeUtf8(concatBytes(kept.reverse()).subarray(-maxBytes))).trimEnd();
  return text === "" ? [] : text.split("\n").map((line) => line.trimEnd().split("\r").at(-1) ?? "");
}

import { concatBytes, decodeUtf8 } from "../model/bytes.ts";
import type { StdioStream } from "../model/events.ts";
import { type Run, stdioPieces } from "../model/run.ts";

const ESCAPE = "\x1b";
const BELL = "\x07";
/** Colours and cursor moves; titles and links. */
const TERMINAL_CODES = new RegExp(
  `${ESCAPE}(?:\\[[0-?]*[ -/]*[@-~]|\\][^${BELL}${ESCAPE}\\n]*(?:${BELL}|${ESCAPE}\\\\))`,
  "g",
);

export function withoutTerminalCodes(text: string): string {
  return text.replace(TERMINAL_CODES, "");
}

/** A program's output as a reader wants it: without terminal codes, and a redrawn line only as it was last drawn. */
export function readableOutput(text: string): string {
  const lastDrawn = (line: string): string => line.split("\r").filter(Boolean).at(-1) ?? "";
  return withoutTerminalCodes(text).split("\n").map(lastDrawn).join("\n");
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
  const text = readableOutput(decodeUtf8(concatBytes(kept.reverse()).subarray(-maxBytes))).trimEnd();
  return text === "" ? [] : text.split("\n").map((line) => line.trimEnd());
}

const ESCAPE = "\x1b";
const BELL = "\x07";
/** Colours and cursor moves; titles and links. */
const TERMINAL_CODES = new RegExp(
  `${ESCAPE}(?:\\[[0-?]*[ -/]*[@-~]|\\][^${BELL}${ESCAPE}\\n]*(?:${BELL}|${ESCAPE}\\\\))`,
  "g",
);

/** A program's output as a reader wants it: without terminal codes, and a redrawn line only as it was last drawn. */
export function readableOutput(text: string): string {
  const lastDrawn = (line: string): string => line.split("\r").filter(Boolean).at(-1) ?? "";
  return text.replace(TERMINAL_CODES, "").split("\n").map(lastDrawn).join("\n");
}

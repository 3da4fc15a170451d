import { hunkLine } from "../../model/file-edit.ts";
import type { Line } from "../../model/printable.ts";
import { hasSameBytes, headLines, partsOf, sideLines } from "./patch.ts";
import { readableLine, textHunks, type Versions, whyOmitted } from "./versions.ts";

/** The patch for a person: names as they are spelled, and a sentence in place of a binary file's bytes. */
export function* readablePatch(files: readonly Versions[]): Generator<Line> {
  const strong = (text: string): Line => [{ text, style: "strong" }];
  for (const part of files.flatMap(partsOf)) {
    yield* headLines(part, (name) => name).map(strong);
    const why = whyOmitted(part);
    if (why) yield `Its content wasn't kept, since ${why}`;
    if (why || hasSameBytes(part)) continue;
    const hunks = textHunks(part);
    if (!hunks) yield "Binary files differ";
    else if (hunks.added + hunks.removed > 0) {
      yield* sideLines(part, (name) => name).map(strong);
      for (const line of hunks.lines()) yield hunkLine(readableLine(line));
    }
  }
}

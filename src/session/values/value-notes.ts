import { decodeUtf8 } from "../../model/bytes.ts";
import { counted, shortened } from "../../model/wording.ts";

const MOST_NOTES = 10;
const VERDICTS = new Map([
  ["unrecorded", "had no recorded value"],
  ["approximate", "was matched only approximately"],
  ["by-order", "is in a worker loop, and was matched only approximately, by the order in which jobs began"],
  ["taken", "couldn't get its recorded name, which is taken. Remove what an earlier run left there"],
]);
const EDITED_LIBRARY =
  "was recorded as a part of an installed library and has been edited, so its reads were matched only approximately";

/** What shims say about the reads that they couldn't give back exactly. */
export class ValueNotes {
  readonly #notes = new Set<string>();

  add(lines: Uint8Array): void {
    for (const line of decodeUtf8(lines).split("\n")) {
      if (line === "" || line.startsWith('{"process"')) continue;
      const { note, kind = "value", where, source } = textMembers(line);
      if (note === "edited-library") this.#notes.add(`${where ?? "a file"} ${EDITED_LIBRARY}`);
      const verdict = VERDICTS.get(note ?? "");
      if (!verdict) continue;
      const what = kind === "process" ? "a process" : `a read (${kind})`;
      this.#notes.add(`${what}${where ? ` at ${where}` : ""} ${verdict}${source ? `: ${shortened(source, 120)}` : ""}`);
    }
  }

  /** Approximate matches come first, and are never left out. */
  sentences(): string[] {
    const isApproximate = (note: string): boolean => note.includes("matched only approximately");
    const unrecorded = [...this.#notes].filter((note) => !isApproximate(note));
    const more = unrecorded.length - MOST_NOTES;
    return [
      ...[...this.#notes].filter(isApproximate),
      ...unrecorded.slice(0, MOST_NOTES),
      ...(more > 0 ? [`reads at ${counted(more, "more place")} had no recorded value`] : []),
    ];
  }
}

function textMembers(line: string): Record<string, string | undefined> {
  try {
    return Object.fromEntries(
      Object.entries(JSON.parse(line)).filter((entry): entry is [string, string] => typeof entry[1] === "string"),
    );
  } catch {
    return {};
  }
}

import { describeMode, type FileEdit } from "../../model/file-edit.ts";
import { shortened } from "../../model/wording.ts";
import { hasSameBytes } from "./patch.ts";
import { readableLine, textHunks, type Versions, whyOmitted } from "./versions.ts";

const LONGEST_LINE = 2000;

/** How much of the hunks to keep: so many lines of each file, until all files together have taken so many characters. */
export interface Room {
  readonly lines: number;
  readonly characters: number;
}

/** With no room, an edit has only its counts and remarks. */
export function editMaker(room: Room = { lines: 0, characters: 0 }): (file: Versions) => FileEdit {
  let spent = 0;
  return (file) => {
    const why = whyOmitted(file);
    const hunks = why ? undefined : textHunks(file);
    const lines: string[] = [];
    let moreLines = 0;
    for (const line of room.lines > 0 && hunks ? hunks.lines() : []) {
      if (lines.length >= room.lines || spent >= room.characters) moreLines++;
      else {
        // A copy, since a slice would keep the whole file in memory.
        const kept = structuredClone(shortened(readableLine(line), LONGEST_LINE));
        spent += kept.length;
        lines.push(kept);
      }
    }
    const remarks = [...modeRemarks(file), ...(why ? [`not kept, since ${why}`] : hunks ? [] : [binaryRemark(file)])];
    return { path: file.name, added: hunks?.added ?? 0, removed: hunks?.removed ?? 0, remarks, lines, moreLines };
  };
}

function modeRemarks({ before, after }: Versions): string[] {
  if (before && after && before.mode !== after.mode)
    return [`${describeMode(before.mode)} became ${describeMode(after.mode)}`];
  const { mode = "100644" } = after ?? before ?? {};
  return mode === "100644" ? [] : [describeMode(mode)];
}

function binaryRemark(file: Versions): string {
  const sizes = [file.before, file.after].flatMap((version) => version?.bytes.size ?? []);
  return hasSameBytes(file) ? "binary" : `binary, ${sizes.join(" to ")} bytes`;
}

import { editMaker, type Room } from "../inspect/files/file-edits.ts";
import { statusOf } from "../inspect/files/versions.ts";
import { fileChangesOf } from "../model/file-changes.ts";
import { describeEdits } from "../model/file-edit.ts";
import type { Run } from "../model/run.ts";
import type { PageFiles } from "./page-data.ts";

const ROOM: Room = { lines: 5000, characters: 10_000_000 };

/** Only the hunks of what the run changed go into the page, and nothing else of its snapshot. */
export function pageFiles(run: Run): PageFiles | undefined {
  const kept = fileChangesOf(run);
  if (!kept?.changes)
    return kept && { summary: "What the run changed is unknown: its recorder stopped before it had looked", edits: [] };
  const editOf = editMaker(ROOM);
  const edits = kept.changes.map((change) => ({ ...editOf(change), status: statusOf(change) }));
  return { summary: `Changed ${describeEdits(edits)} in ${kept.folder}`, edits };
}

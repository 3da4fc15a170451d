import { type FileChange, fileChangesOf, gitChangesOf, unequalGitChanges } from "../../model/file-changes.ts";
import type { Run } from "../../model/run.ts";
import type { FileDiff } from "../../model/run-diff.ts";
import { editMaker, type Room } from "../files/file-edits.ts";
import { hasSameBytes } from "../files/patch.ts";
import { omissionOf, statusOf } from "../files/versions.ts";

const ROOM: Room = { lines: 400, characters: 2_000_000 };

interface FileDiffs {
  /** Absent unless both runs say what they changed. */
  readonly files?: readonly FileDiff[];
  readonly notes: readonly string[];
}

/** Compares what two runs left in the files that either changed. Their workspaces may have been in different places. */
export function fileDiffs(runA: Run, runB: Run): FileDiffs {
  const [a, b] = [fileChangesOf(runA), fileChangesOf(runB)];
  if (!a && !b) return { notes: [] };
  if (!a?.changes || !b?.changes) {
    const reasons = Object.entries({ A: a, B: b }).flatMap(([name, kept]) =>
      kept?.changes ? [] : [kept ? `what ${name} changed is unknown` : `${name} has no workspace`],
    );
    return { notes: [`files weren't compared: ${reasons.join(", and ")}`] };
  }
  const [inA, inB] = [byName(a.changes), byName(b.changes)];
  const editOf = editMaker(ROOM);
  const files: FileDiff[] = [];
  const notes: string[] = [];
  for (const name of [...new Set([...inA.keys(), ...inB.keys()])].sort()) {
    const [one, other] = [inA.get(name), inB.get(name)];
    // A run that didn't change a file is taken to have left it as the other found it.
    const results = { name, before: one ? one.after : other?.before, after: other ? other.after : one?.before };
    if (one && other && one.after?.mode === other.after?.mode) {
      if (omissionOf(results)) notes.push(`${name} changed in both, but wasn't kept, so it can't be compared`);
      if (omissionOf(results) || !one.after || hasSameBytes(results)) continue;
    }
    files.push({ ...editOf(results), a: one ? statusOf(one) : null, b: other ? statusOf(other) : null });
  }
  for (const { name, versions } of unequalGitChanges(
    gitChangesOf(runA, runA.events),
    gitChangesOf(runB, runB.events),
  )) {
    const [before, after] = versions.map((told) => told && { mode: "100644" as const, bytes: told.bytes });
    const [a, b] = [before ? ("modified" as const) : null, after ? ("modified" as const) : null];
    if (!hasSameBytes({ name, before, after })) files.push({ ...editOf({ name, before, after }), a, b });
  }
  return { files, notes };
}

function byName(changes: readonly FileChange[]): Map<string, FileChange> {
  return new Map(changes.map((change) => [change.name, change]));
}

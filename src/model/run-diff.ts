import type { Change } from "./change.ts";
import type { Ending } from "./events.ts";
import type { FileEdit, FileStatus } from "./file-edit.ts";
import type { RecordedCallName } from "./report.ts";

export interface Both<T> {
  readonly a: T;
  readonly b: T;
}

/** They lead from A to B. */
export interface CallChanges {
  readonly request: readonly Change[];
  readonly answer: readonly Change[];
  readonly messages: readonly Change[];
}

/** One step of the two runs. A side is null where that run has no such call. */
export interface CallDiff extends Both<(RecordedCallName & { readonly duration: number }) | null>, CallChanges {
  readonly same: boolean;
  /** Present if the step differs in more than ids, times and token counts: the changes that are left without those. */
  readonly substance?: CallChanges;
  /** The number in A of a call that came before this one there, and after it in B. */
  readonly overtook?: number;
}

/** A file that the runs left differently. A side is null where that run didn't change it. The edit leads from A to B. */
export interface FileDiff extends FileEdit, Both<FileStatus | null> {}

export interface RunDiff {
  readonly same: boolean;
  readonly calls: readonly CallDiff[];
  /** The first line that differs, or null. */
  readonly stdout: (Both<string | null> & { readonly line: number }) | null;
  /** Null if they are the same. A side is null where that run is unfinished. */
  readonly ending: Both<Ending | null> | null;
  /** Absent unless both runs kept a workspace, and say what they changed in it. */
  readonly files?: readonly FileDiff[];
  /** Milliseconds, as for each call. */
  readonly duration: Both<number>;
  /** Worth knowing, but no difference. */
  readonly notes: readonly string[];
}

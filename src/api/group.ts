import type { RunFailure } from "../inspect/failure/failure.ts";
import type { FileError } from "../model/errors.ts";
import { runtime } from "../runtime/runtime.ts";
import { withRun } from "../store/open-run.ts";
import { FileBatch, type Paths, SELECT_OPTIONS, type SelectOptions } from "./batch.ts";
import { resolveOptions } from "./options/option.ts";

export interface FailureGroup extends RunFailure {
  /** The files of the runs that failed in this way. */
  readonly runs: readonly string[];
}

export interface GroupedRuns {
  /** The biggest first. */
  readonly groups: readonly FailureGroup[];
  /** How many runs were read, with those that didn't fail. */
  readonly total: number;
  readonly errors: readonly FileError[];
}

/** Sorts the failed runs in some files and folders, by default the current folder, by how they failed. */
export async function group(paths?: Paths, options: SelectOptions = {}): Promise<GroupedRuns> {
  const settings = resolveOptions(SELECT_OPTIONS, options);
  const batch = await FileBatch.selected(paths, settings);
  const { fingerprintFailure } = await import("../inspect/failure/failure.ts");
  const byFingerprint = new Map<string, RunFailure & { runs: string[] }>();
  let total = 0;
  const failures = batch.each(async (file) => ({
    file,
    failure: await withRun(runtime, file, (run) => fingerprintFailure(run, runtime.codecs), batch.reading),
  }));
  for await (const { file, failure } of failures) {
    total++;
    if (!failure) continue;
    const found = byFingerprint.get(failure.fingerprint) ?? { ...failure, runs: [] };
    byFingerprint.set(failure.fingerprint, found);
    found.runs.push(file);
  }
  const groups = [...byFingerprint.values()].sort((a, b) => b.runs.length - a.runs.length);
  return { groups, total, errors: batch.errors };
}

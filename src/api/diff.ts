import { diffRuns } from "../inspect/diff/diff.ts";
import type { Run } from "../model/run.ts";
import type { RunDiff } from "../model/run-diff.ts";
import { runtime } from "../runtime/runtime.ts";
import { withRun } from "../store/open-run.ts";
import { type Given, resolveArgument, resolveOptions } from "./options/option.ts";
import { optionTable, READING } from "./options/shared.ts";
import { PATH, type Path } from "./options/types.ts";

export const DIFF_OPTIONS = optionTable({}, "ignore", "ignoreToolResults", "ignoreOutput", ...READING);

export interface DiffOptions extends Given<typeof DIFF_OPTIONS> {}

/** Pairs the calls of two runs, and says where they differ. */
export async function diff(a: Path, b: Path, options: DiffOptions = {}): Promise<RunDiff> {
  const settings = resolveOptions(DIFF_OPTIONS, options);
  const using = (file: Path, task: (run: Run) => Promise<RunDiff>): Promise<RunDiff> =>
    withRun(runtime, resolveArgument("each instance", PATH, file), task, settings);
  return using(a, (first) => using(b, (second) => diffRuns(first, second, { ...settings, codecs: runtime.codecs })));
}

import { withRun } from "../format/with-run.ts";
import { diffRuns } from "../inspect/diff/diff.ts";
import type { Run } from "../model/run.ts";
import type { RunDiff } from "../model/run-diff.ts";
import type { Watch } from "../model/watch.ts";
import { runtime } from "../runtime/runtime.ts";
import { checkOptions, checkPath, FLAG, inLibraryTerms, type Rules, TEXTS } from "./check.ts";
import { WATCH_RULES } from "./option-rules.ts";
import type { Path } from "./options.ts";

export interface DiffOptions extends Watch {
  /** Values to leave out of requests, answers and messages: a JSON path, a parameter or a `/pattern/`. */
  readonly ignore?: readonly string[] | undefined;
  /** A different stdout or ending doesn't make the runs differ. */
  readonly ignoreOutput?: boolean | undefined;
}

const RULES: Rules<DiffOptions> = { ...WATCH_RULES, ignore: TEXTS, ignoreOutput: FLAG };

/** Pairs the calls of two runs, and says where they differ. */
export async function diff(a: Path, b: Path, options: DiffOptions = {}): Promise<RunDiff> {
  checkOptions(options, RULES);
  const using = (file: Path, task: (run: Run) => Promise<RunDiff>): Promise<RunDiff> =>
    withRun(runtime, checkPath("each instance", file), task, options);
  return using(a, (first) =>
    using(b, (second) => diffRuns(first, second, { ...options, codecs: runtime.codecs })),
  ).catch((error: unknown) => Promise.reject(inLibraryTerms(error)));
}

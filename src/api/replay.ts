import { withRun } from "../format/with-run.ts";
import type { ReplayReport } from "../model/report.ts";
import { replayRun } from "../run/replay.ts";
import { checkPath, FLAG, type Rules } from "./check.ts";
import { COMMAND_RULES, MATCH_RULES, ORDER_RULES, PROGRAM_RULES, PROXY_RULES } from "./option-rules.ts";
import type { MatchOptions, OrderOptions, Path, ProgramOptions, ProxyOptions } from "./options.ts";
import { runWith } from "./run-with.ts";

export interface ReplayOptions extends MatchOptions, OrderOptions, ProgramOptions, ProxyOptions {
  /** By default, the recorded command. Give your own for a file that you don't trust. */
  readonly command?: readonly string[] | undefined;
  /** A different stdout or ending is only a note. */
  readonly ignoreOutput?: boolean | undefined;
  /** A different stderr isn't even a note. */
  readonly ignoreStderr?: boolean | undefined;
}

const RULES: Rules<ReplayOptions> = {
  ...MATCH_RULES,
  ...ORDER_RULES,
  ...PROGRAM_RULES,
  ...PROXY_RULES,
  ...COMMAND_RULES,
  ignoreOutput: FLAG,
  ignoreStderr: FLAG,
};

/** Runs the program again, offline, on the recorded answers. A run that diverges is a result, and no error. */
export function replay(file: Path, options: ReplayOptions = {}): Promise<ReplayReport> {
  return runWith(options, RULES, ({ runtime, watch, core }) =>
    withRun(
      runtime,
      checkPath("the instance", file),
      async (run) => (await replayRun(runtime, run, { ...options, ...options.terminal, ...core })).report,
      watch,
    ),
  );
}

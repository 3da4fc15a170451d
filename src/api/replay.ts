import type { ReplayReport } from "../model/report.ts";
import { replayRun } from "../run/replay.ts";
import { withRun } from "../store/open-run.ts";
import type { Given } from "./options/option.ts";
import { COMPARING, ONE_PROGRAM, optionTable, REPLAYING, RESTORING } from "./options/shared.ts";
import { instancePath, type Path } from "./options/types.ts";
import { runWith } from "./run-with.ts";

export const REPLAY_OPTIONS = optionTable(
  {},
  ...REPLAYING,
  "command",
  "runTool",
  ...COMPARING,
  ...ONE_PROGRAM,
  ...RESTORING,
  "keepWorkspace",
);

export interface ReplayOptions extends Given<typeof REPLAY_OPTIONS> {}

/** Runs the program again, offline, on the recorded answers. A run that diverges is a result, and no error. */
export function replay(file: Path, options: ReplayOptions = {}): Promise<ReplayReport> {
  return runWith(REPLAY_OPTIONS, options, (runtime, settings) =>
    withRun(runtime, instancePath(file), async (run) => (await replayRun(runtime, run, settings)).report, settings),
  );
}

import { parseIgnoreRule } from "../match/ignore-rule.ts";
import type { Learned } from "../model/learned.ts";
import { withoutRepeats } from "../model/without-repeats.ts";
import { learnWhatVaries, type Replay } from "../run/learn.ts";
import { replayRun } from "../run/replay.ts";
import { withRun } from "../store/open-run.ts";
import { type Given, optional } from "./options/option.ts";
import { COMPARING, ONE_PROGRAM, optionTable, REPLAYING, RESTORING } from "./options/shared.ts";
import { instancePath, PATH, type Path } from "./options/types.ts";
import { runWith } from "./run-with.ts";

export const LEARN_OPTIONS = optionTable(
  {
    /** A `codeinstances.json` to add what was learned to, with its comments kept. It is created if need be. */
    projectFile: optional(PATH),
  },
  ...REPLAYING,
  "command",
  "runTool",
  ...COMPARING,
  ...ONE_PROGRAM,
  ...RESTORING,
);

export interface LearnOptions extends Given<typeof LEARN_OPTIONS> {}

/**
 * Replays unchanged code until it knows which ids, times, durations, ports and process ids vary, and whether the run
 * needs the recorded pace. A run that differs in anything else is a result with no rules, and no error.
 */
export function learn(file: Path, options: LearnOptions = {}): Promise<Learned> {
  return runWith(LEARN_OPTIONS, options, async (runtime, settings) => {
    const { projectFile, signal } = settings;
    const { addToProjectFile, checkProjectFile } = await import("../run/add-to-project-file.ts");
    if (projectFile) checkProjectFile(runtime.files, projectFile);
    const onWarning = withoutRepeats(settings.onWarning);
    const learned = await withRun(
      runtime,
      instancePath(file),
      (run) => {
        const replay: Replay = async (rules, pace) => {
          const ignore = [...settings.ignore, ...rules.map(parseIgnoreRule)];
          // Under `loose`, one replay shows what changed in every request, and not only in the first.
          const own = { ignore, pace, loose: true, killLeftovers: true, onWarning };
          const { report } = await replayRun(runtime, run, { ...settings, ...own });
          signal?.throwIfAborted();
          return report;
        };
        return learnWhatVaries(replay, settings.pace);
      },
      settings,
    );
    const rules = learned.rules.map(({ rule }) => rule);
    if (projectFile && (rules.length > 0 || learned.pace))
      addToProjectFile(runtime.files, projectFile, rules, learned.pace);
    return learned;
  });
}

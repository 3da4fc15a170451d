import { RECORD_SPLIT_OPTIONS, recordSplit } from "../api/record-split.ts";
import { formatDuration } from "../model/duration.js";
import type { Ending } from "../model/events.ts";
import { describeBlindSpot } from "../model/gate.ts";
import type { KeptScopeRun, SplitRun } from "../model/kept-run.ts";
import { counted, describeEnding } from "../model/wording.ts";
import type { Arguments } from "./arguments.ts";
import type { Context } from "./command.ts";
import { forwardingSignals } from "./forward-signals.ts";
import type { HandOn } from "./hand-on.ts";
import { endingOf } from "./kept-run.ts";

export const DEFAULT_FOLDER = "runs";

/** `record --split`. */
export async function runSplit(args: Arguments, { terminal, print }: Context, handOn: HandOn): Promise<Ending> {
  const [output, quiet] = [args.text("output") ?? DEFAULT_FOLDER, args.has("quiet")];
  function onKept({ file, id, ending, failed }: KeptScopeRun): void {
    if (failed && !quiet) print.message(`kept ${file} (${ending ? describeEnding(ending) : "unfinished"})`);
    handOn.add(file, id);
  }
  const options = args.options(RECORD_SPLIT_OPTIONS, { command: args.program, output, onWarning: print.warning });
  const result = await forwardingSignals(terminal, (onStart, interrupted) =>
    recordSplit({ ...options, onKept, terminal: { echo: "stdout", onStart, interrupted } }),
  );
  if (result.lost > 0) print.warning(`${counted(result.lost, "run")} couldn't be written`);
  if (result.notGatedBecause && !quiet) print.message(describeBlindSpot(result.notGatedBecause));
  if (!quiet) print.message(summaryOf(result, output));
  await handOn.finish();
  return endingOf(result);
}

function summaryOf({ begun, kept, failed, removed, duration }: SplitRun, folder: string): string {
  const facts = [`${failed} failed`, ...(removed > 0 ? [`${removed} removed for room`] : []), formatDuration(duration)];
  return `kept ${kept} of ${counted(begun, "run")} in ${folder} (${facts.join(", ")})`;
}

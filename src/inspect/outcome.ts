import type { StartEvent } from "../model/events.ts";
import { endedWell, hasProgram } from "../model/run.ts";
import type { Summary } from "../model/summary.ts";
import { describeEnding } from "../model/wording.ts";

/** A run that was cut short counts as failed. One that holds only traffic has no ending to fail by. */
export function hasFailed(start: Pick<StartEvent, "command">, exit: Summary["exit"]): boolean {
  return exit ? !endedWell(exit) : hasProgram(start);
}

export function describeOutcome(start: Pick<StartEvent, "command">, exit: Summary["exit"]): string {
  if (!exit) return hasProgram(start) ? "unfinished" : "traffic only";
  return exit.timedOut ? "timed out" : exit.stopped ? "stopped" : describeEnding(exit);
}

import { formatDuration } from "../model/duration.js";
import type { Ending } from "../model/events.ts";
import { describeBlindSpot } from "../model/gate.ts";
import type { KeptRun } from "../model/kept-run.ts";
import { describeUnrecorded } from "../model/unrecorded.ts";
import { describeEnding } from "../model/wording.ts";
import type { Context } from "./command.ts";

/** As timeout(1) exits. */
const TIMED_OUT: Ending = { code: 124, signal: null };

interface SummaryParts {
  readonly output: string;
  readonly quiet: boolean;
  /** Such as `recorded 3 calls`. */
  readonly did: string;
}

export function endingOf({ timedOut, ending }: Pick<KeptRun, "timedOut" | "ending">): Ending {
  return timedOut ? TIMED_OUT : ending;
}

export function summarizeKept(result: KeptRun, { output, quiet, did }: SummaryParts, context: Context): void {
  const { print, lostOutput } = context;
  const { loss, calls, movedAside, movedTo } = result;
  const file = movedTo ?? output;
  if (!loss) lostOutput.isKeptIn(file);
  for (const connection of result.unrecorded) print.warning(describeUnrecorded(connection));
  const blindSpot = result.notGatedBecause && describeBlindSpot(result.notGatedBecause);
  if (blindSpot && !quiet) print.message(blindSpot);
  if (movedAside && !quiet) print.message(`moved the earlier ${output} to ${movedAside}`);
  if (movedTo) print.warning(`another run took the name ${output}, so this one is in ${movedTo}`);
  if (loss) {
    const range = loss.fromCall === calls ? `call ${calls}, ` : `calls ${loss.fromCall} to ${calls}, `;
    const lost = `${loss.fromCall > calls ? "" : range}output after ${formatDuration(loss.time)} and how the run ended`;
    print.warning(`${file} is unfinished; not kept: ${lost}`);
  } else if (!quiet) {
    const ending = result.timedOut ? "timed out" : describeEnding(result.ending);
    print.message(`${did} in ${file} (${ending}, ${formatDuration(result.duration)})`);
  }
}

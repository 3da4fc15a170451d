import { exceptionOf, lastWords, shortLines, topFrames } from "../inspect/failure/failure.ts";
import { hasFailed } from "../inspect/outcome.ts";
import { withoutTerminalCodes } from "../inspect/output-text.ts";
import { decodeUtf8 } from "../model/bytes.ts";
import type { Run } from "../model/run.ts";
import { isSpare, whyUnfinished } from "../model/scope.ts";
import { describeExit } from "../model/wording.ts";
import { withoutRoutine } from "../protocols/protocols.ts";
import type { PageFailure } from "./page-data.ts";

const LAST_CALLS = 3;

/** Undefined if the run didn't fail. */
export function pageFailure(run: Run): PageFailure | undefined {
  const { start, exit, events } = run;
  if (!hasFailed(start, exit)) return undefined;
  const exception = exceptionOf(run);
  const failedAt = (exception && printedAt(run, exception.heading)) ?? Number.POSITIVE_INFINITY;
  const before = withoutRoutine(run.calls).filter((call) => !isSpare(call) && call.request.time <= failedAt);
  const frames = topFrames(exception?.frames ?? []);
  return {
    heading: exception?.heading ?? (exit ? `Failed: ${describeExit(exit)}` : `Unfinished: ${whyUnfinished(start)}`),
    isException: exception !== undefined,
    detail: frames.length > 0 ? `at ${frames.join(" ← ")}` : lastWords(shortLines(run, "stderr")),
    lastCalls: before.slice(-LAST_CALLS).map(({ seq }) => seq),
    hasOutput: events.some((event) => event.kind === "stdio" && event.stream !== "stdin"),
  };
}

/** A program may go on making calls after an exception, to report it or to tidy up. */
function printedAt({ events }: Run, line: string): number | undefined {
  return events.findLast(
    (event) => event.kind === "stdio" && withoutTerminalCodes(decodeUtf8(event.bytes.read())).includes(line),
  )?.time;
}

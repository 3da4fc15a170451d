import { crashBehind, isRefusal } from "../../model/report.ts";
import { endedWell, hasProgram, type Run } from "../../model/run.ts";
import type { Expectation } from "../../model/test-result.ts";
import { counted, describeEnding } from "../../model/wording.ts";
import type { Replayed } from "../replay.ts";

export interface TestJudgement {
  readonly status: "passed" | "failed";
  /** Why, in one line. */
  readonly message: string;
  readonly warnings: readonly string[];
}

/** Under `auto`, a run that failed or never finished is a bug to be fixed. Traffic alone has no ending to go by. */
export function expectationFor({ start, exit }: Run, wanted: Expectation | "auto"): Expectation {
  if (wanted !== "auto") return wanted;
  return (exit ? endedWell(exit) : !hasProgram(start)) ? "match" : "pass";
}

export function judge({ exit }: Run, expected: Expectation, { report, timedOut, turnedAway }: Replayed): TestJudgement {
  const failed = (message: string): TestJudgement => ({ status: "failed", message, warnings: [] });
  // A program may catch the signal and end with 0.
  if (timedOut) return failed("timed out");
  if (turnedAway) return failed(turnedAway);
  const { divergences, ending, calls, excused: [firstExcused, ...moreExcused] = [] } = report;
  const excused = firstExcused
    ? [firstExcused + (moreExcused.length > 0 ? ` (and ${moreExcused.length} more)` : "")]
    : [];
  if (expected === "match") {
    const [first] = divergences;
    return first
      ? failed((crashBehind(report) ?? first).message)
      : { status: "passed", message: "matched", warnings: excused };
  }
  const refusals = divergences.filter(isRefusal);
  const [refusal] = refusals;
  const wasStoppedAgain = exit?.stopped && ending.code === exit.code && ending.signal === exit.signal;
  if (ending.code !== 0 && !wasStoppedAgain) {
    if (refusal && "followed" in refusal && refusal.followed === calls.recorded && exit?.code !== 0)
      return failed("goes on past the end of the recording, which has no more answers; fork it to record the rest");
    if (refusal) return failed(`ended with ${describeEnding(ending)} after it left the recording: ${refusal.message}`);
    return failed(`${exit?.code === 0 || exit?.stopped ? "fails" : "still fails"} with ${describeEnding(ending)}`);
  }
  const more = refusals.length > 1 ? ` (and ${refusals.length - 1} more)` : "";
  const warnings = refusal ? [`it passed without an answer that it asked for: ${refusal.message}${more}`] : [];
  if (!refusal && calls.followed === 0 && calls.recorded > 0)
    warnings.push(`it passed without making any of the recording's ${counted(calls.recorded, "call")}`);
  return {
    status: "passed",
    message: wasStoppedAgain
      ? "runs until it is stopped"
      : `${exit?.code === 0 ? "" : "now "}ends with ${ending.outcome ?? 0}`,
    warnings: [...warnings, ...excused],
  };
}

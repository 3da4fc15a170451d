import type { ForkOptions } from "../../api/fork.ts";
import type { ForkedRun } from "../../model/kept-run.ts";
import { isRefusal } from "../../model/report.ts";
import { counted } from "../../model/wording.ts";

/** The ways in which this isn't the fork that was asked for. */
export function forkProblems(
  { reached, answered, divergences, withheld }: ForkedRun,
  { at, answer }: Pick<ForkOptions, "at" | "answer">,
): string[] {
  const [first, ...later] = divergences.filter(isRefusal);
  const problems = [...withheld];
  if (first) problems.push(`refused: ${first.message}${later.length > 0 ? ` (and ${later.length} more)` : ""}`);
  if (!reached && at !== "divergence") {
    problems.push(`the run never came to call ${at}${first ? "; --at divergence goes live at the first miss" : ""}`);
  } else if (answer && answered.given === 0) problems.push("no call took the made-up answer");
  return problems;
}

export function describeSources({ calls, answered: { recording, given, live, refused } }: ForkedRun): string {
  const others = [
    ...(given > 0 ? [`${given} made up`] : []),
    `${live} live`,
    ...(refused > 0 ? [`${refused} refused`] : []),
  ];
  return `${counted(calls, "call")} (${[`${recording} replayed`, ...others].join(", ")})`;
}

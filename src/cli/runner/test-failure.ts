import { printable, quoted, unstyled } from "../../model/printable.ts";
import type { CallsReport } from "../../model/report.ts";
import { ignoreRules, type NextStep } from "../reports/next-steps.ts";
import { reportLines } from "../reports/replay-report.ts";

/** The report of a test that diverged, as text for its runner to show. */
export function testFailure(report: CallsReport, instance: string, recordWith: string): string {
  const rules = report.divergences.slice(0, 1).flatMap(ignoreRules);
  const ignoring = {
    why: "if that value is meant to vary, give the test's option ignore",
    command: JSON.stringify(rules),
  };
  const steps: NextStep[] = [
    ...(rules.length > 0 ? [ignoring] : []),
    { why: "to see the recorded calls", command: `codeinstances show ${quoted(instance)}` },
    { why: "to record the test again", command: recordWith },
  ];
  const lines = reportLines({ ...report, ending: { code: 0, signal: null } }, steps);
  return `codeinstances: ${lines.map((line) => printable(unstyled(line))).join("\n")}`;
}

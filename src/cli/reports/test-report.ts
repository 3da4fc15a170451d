import { REPLAY_OPTIONS } from "../../api/replay.ts";
import type { TestReport } from "../../api/test.ts";
import { formatDuration } from "../../model/duration.js";
import type { Line } from "../../model/printable.ts";
import { type Divergence, isRefusal } from "../../model/report.ts";
import type { TestResult } from "../../model/test-result.ts";
import { counted } from "../../model/wording.ts";
import type { Arguments } from "../arguments.ts";
import { flagsOf } from "../flags.ts";
import { indented } from "./change-lines.ts";
import { type NextStep, nextSteps, rerunCommand, stepLines } from "./next-steps.ts";
import { reportLines } from "./replay-report.ts";

/** The flags of `test` that mean the same to `replay`. */
const REPLAY_FLAGS = flagsOf(REPLAY_OPTIONS, { "--isolate": "", "--no-config": "" });
const MOST_OUTPUT_LINES = 12;
const LONGEST_OUTPUT_LINE = 300;
const LABELS = {
  passed: { text: "ok   ", style: "added" },
  failed: { text: "FAIL ", style: "removed" },
  error: { text: "ERROR", style: "removed" },
  skipped: { text: "skip ", style: "faint" },
} as const;

/** For a failure: the replay that shows it, and what may help if the program left the recording. */
export function stepsAfter({ file, status, expected, report }: TestResult, all: Arguments): NextStep[] {
  if (status !== "failed" || !report) return [];
  const args = all.forFile(file.startsWith("-") ? `./${file}` : file);
  const isCached = (found: Divergence): boolean => expected === "match" && "downloads" in found;
  const divergences = report.divergences.filter((found) => isRefusal(found) || isCached(found));
  return [
    { why: "to replay it", command: rerunCommand("replay", args, REPLAY_FLAGS) },
    ...nextSteps({ ...report, divergences }, args, REPLAY_FLAGS),
  ];
}

export function resultLines(result: TestResult, steps: readonly NextStep[]): Line[] {
  const { file, status, message, duration, warnings } = result;
  const verdict = status === "failed" && result.expected === "match" && !result.timedOut ? "diverged" : message;
  const time = { text: ` (${formatDuration(duration)})`, style: "faint" } as const;
  return [
    [LABELS[status], ` ${file}: ${verdict}`, time],
    ...indented(indented([...warnings.map((warning) => `warning: ${warning}`), ...detailLines(result, steps)])),
  ];
}

export function detailLines(result: TestResult, steps: readonly NextStep[]): Line[] {
  const { status, expected, report, stdout = "", stderr = "", timedOut } = result;
  if (status !== "failed" || !report) return [];
  // A program that was meant to be fixed is expected to print and end differently.
  const showsReport = expected === "match" || report.divergences.some(isRefusal);
  const [name, output] = stderr.trim() ? ["stderr", stderr] : ["stdout", showsReport && !timedOut ? "" : stdout];
  return [...(showsReport ? reportLines(report) : []), ...outputLines(name, output), ...stepLines(steps)];
}

function outputLines(name: string, output: string): Line[] {
  if (!output.trim()) return [];
  const lines = output.trimEnd().split(/\r?\n/);
  const shown = lines.slice(-MOST_OUTPUT_LINES).map((line) => line.replaceAll("\t", "  "));
  const cut = (line: string): string =>
    line.length > LONGEST_OUTPUT_LINE ? `${line.slice(0, LONGEST_OUTPUT_LINE)}…` : line;
  return [shown.length < lines.length ? `the end of ${name}:` : `${name}:`, ...indented(shown.map(cut))];
}

export function describeTotals({ passed, failed, skipped }: TestReport): string {
  const stopped = skipped > 0 ? `, ${skipped} not run` : "";
  return `${counted(passed + failed + skipped, "test")}: ${passed} passed, ${failed} failed${stopped}`;
}

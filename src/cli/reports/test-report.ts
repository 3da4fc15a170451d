import { formatDuration } from "../../model/duration.js";
import type { Line } from "../../model/printable.ts";
import { quoted } from "../../model/printable.ts";
import { isRefusal } from "../../model/report.ts";
import { counted } from "../../model/wording.ts";
import type { TestResult } from "../../run/test/run-tests.ts";
import type { Arguments } from "../arguments.ts";
import type { Flag } from "../command.ts";
import { indented } from "./change-lines.ts";
import { type NextStep, nextSteps, stepLines, wordsFor } from "./next-steps.ts";
import { reportLines } from "./replay-report.ts";

const MOST_OUTPUT_LINES = 12;
const LONGEST_OUTPUT_LINE = 300;
const LABELS = {
  passed: { text: "ok   ", style: "added" },
  failed: { text: "FAIL ", style: "removed" },
  error: { text: "ERROR", style: "removed" },
  skipped: { text: "skip ", style: "faint" },
} as const;

/** For a failure: the replay that shows it, and what may help if the program left the recording. */
export function stepsAfter({ file, status, report }: TestResult, all: Arguments, flags: readonly Flag[]): NextStep[] {
  if (status !== "failed" || !report) return [];
  const args = all.forFile(file.startsWith("-") ? `./${file}` : file);
  const program = args.program.length > 0 ? ["--", ...args.program] : [];
  const words = ["codeinstances", "replay", args.file, ...flags.flatMap((flag) => wordsFor(flag, args)), ...program];
  const refusals = report.divergences.filter(isRefusal);
  return [
    { why: "to replay it", command: words.map(quoted).join(" ") },
    ...nextSteps({ ...report, divergences: refusals }, args, flags),
  ];
}

export function resultLines(result: TestResult, steps: readonly NextStep[]): Line[] {
  const { file, status, message, duration_ms, warnings } = result;
  const verdict = status === "failed" && result.expected === "match" && !result.timed_out ? "diverged" : message;
  const time = { text: ` (${formatDuration(duration_ms)})`, style: "faint" } as const;
  return [
    [LABELS[status], ` ${file}: ${verdict}`, time],
    ...indented(indented([...warnings.map((warning) => `warning: ${warning}`), ...detailLines(result, steps)])),
  ];
}

export function detailLines(result: TestResult, steps: readonly NextStep[]): Line[] {
  const { status, expected, report, stdout = "", stderr = "", timed_out } = result;
  if (status !== "failed" || !report) return [];
  // A program that was meant to be fixed is expected to print and end differently.
  const showsReport = expected === "match" || report.divergences.some(isRefusal);
  const [name, output] = stderr.trim() ? ["stderr", stderr] : ["stdout", showsReport && !timed_out ? "" : stdout];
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

export interface Totals {
  readonly passed: number;
  /** With the files that couldn't be tested. */
  readonly failed: number;
  readonly skipped: number;
}

export function totalsOf(results: readonly TestResult[]): Totals {
  const count = (wanted: TestResult["status"]): number => results.filter(({ status }) => status === wanted).length;
  return { passed: count("passed"), failed: count("failed") + count("error"), skipped: count("skipped") };
}

export function describeTotals({ passed, failed, skipped }: Totals): string {
  const stopped = skipped > 0 ? `, ${skipped} not run` : "";
  return `${counted(passed + failed + skipped, "test")}: ${passed} passed, ${failed} failed${stopped}`;
}

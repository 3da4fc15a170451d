import type { Divergence, ReplayReport } from "../model/report.ts";
import { counted, shortened } from "../model/wording.ts";

const MOST_LISTED = 10;

/** The first line says how the replay went; the rest are indented under it. */
export function reportLines(report: ReplayReport): [string, ...string[]] {
  const { calls, divergences, notes } = report;
  const ofOutput = divergences.filter(({ kind }) => kind === "exit" || kind === "stdout");
  const all = calls.recorded === 1 ? "1 call followed" : `all ${calls.recorded} calls followed`;
  const onlyOutput = ofOutput.length === divergences.length;
  const headline = onlyOutput
    ? [calls.recorded === 0 ? "no calls" : all, ...ofOutput.map(({ message }) => message)].join("; ")
    : `${calls.followed} of ${counted(calls.recorded, "call")} followed`;
  const details = divergences.flatMap((found) => [...(onlyOutput ? [] : [found.message]), ...detailsOf(found)]);
  return [
    `${report.matched ? "matched" : "diverged"}: ${headline}`,
    ...[...details, ...notes.map((note) => `note: ${note}`)].map((line) => `  ${line}`),
  ];
}

function detailsOf(divergence: Divergence): string[] {
  if (divergence.kind === "stdout" || divergence.kind === "changed-message") {
    const quoted = (line: string | null): string => (line === null ? "(nothing more)" : JSON.stringify(line));
    return [`  recorded: ${quoted(divergence.recorded)}`, `  now:      ${quoted(divergence.actual)}`];
  }
  if (divergence.kind !== "never-made") return [];
  const { calls } = divergence;
  const lines = calls
    .slice(0, MOST_LISTED)
    .map(({ seq, method, url }) => `  call ${seq}: ${method} ${shortened(url, 200)}`);
  return calls.length > MOST_LISTED ? [...lines, `  and ${calls.length - MOST_LISTED} more`] : lines;
}

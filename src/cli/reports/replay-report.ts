import { describeBlindSpot } from "../../model/gate.ts";
import type { Line } from "../../model/printable.ts";
import type { Divergence, Miss, RecordedCallName, ReplayReport } from "../../model/report.ts";
import { crashBehind, requestLine } from "../../model/report.ts";
import { counted } from "../../model/wording.ts";
import { changeLines, indented, outputLines } from "./change-lines.ts";
import { type NextStep, stepLines } from "./next-steps.ts";

const MOST_CHANGES_SHOWN = 3;
const MOST_LISTED = 10;
const MOST_CONSEQUENCES = 3;
const MOST_OUTPUTS = 4;
const LABELS = ["recorded: ", "now:      "] as const;

/** The first line says how the replay went. Under it come the first divergence, what followed, notes and what to try. */
export function reportLines(report: ReplayReport, steps: readonly NextStep[] = []): [string, ...Line[]] {
  const { calls, divergences, notes } = report;
  const [first, ...later] = divergences;
  const blindSpot = report.notGatedBecause ? [describeBlindSpot(report.notGatedBecause)] : [];
  const tail = [...[...notes, ...blindSpot].map((note) => `note: ${note}`), ...stepLines(steps)];
  const crash = crashBehind(report);
  if (crash) {
    const results = [
      `${calls.followed} of ${counted(calls.recorded, "call")} followed`,
      ...consequenceLines(divergences),
    ];
    const place = crash.frames.length > 0 ? [`in ${crash.frames.join(" < ")}`] : [];
    return [`diverged: ${crash.message}`, ...indented([...place, "as a result:", ...indented(results), ...tail])];
  }
  if (!first || divergences.every(isOfOutput)) {
    const share = calls.followed < calls.recorded ? `${calls.followed} of ` : calls.recorded === 1 ? "" : "all ";
    const all = `${share}${counted(calls.recorded, "call")} followed`;
    const headline = [
      `${calls.recorded === 0 ? "no calls" : all}${report.routine ? ` (not counting ${report.routine} routine)` : ""}`,
      ...listed(
        divergences.map(({ message }) => message),
        MOST_OUTPUTS,
      ),
    ].join("; ");
    const details = divergences.slice(0, MOST_OUTPUTS).flatMap(detailsOf);
    return [`${report.matched ? "matched" : "diverged"}: ${headline}`, ...indented([...details, ...tail])];
  }
  const followed = "followed" in first ? first.followed : calls.followed;
  // An exception that quotes our refusal would only say the same again.
  const laterCrash =
    report.crash?.frames.length && !report.crash.message.includes("codeinstances: ") ? [report.crash.message] : [];
  const consequences = [...laterCrash, ...consequenceLines(later, first)];
  return [
    `diverged: ${followed} of ${counted(calls.recorded, "call")} followed${"followed" in first ? ", then" : ""}`,
    ...indented([
      ...leadLines(first),
      ...(consequences.length > 0 ? ["after that:", ...indented(consequences)] : []),
      ...tail,
    ]),
  ];
}

function isOfOutput({ kind }: Divergence): boolean {
  return kind === "exit" || kind === "response" || kind === "stdout" || kind === "file";
}

function leadLines(first: Divergence): Line[] {
  if (first.kind !== "unknown-request" || !first.nearest) return [first.message, ...indented(detailsOf(first))];
  return [
    `${requestLine(first.request)}${first.process ? ` from ${first.process}` : ""} isn't in the recording`,
    ...nearestLines(first, first.nearest),
  ];
}

function nearestLines({ request, changes = [] }: Miss, nearest: RecordedCallName): Line[] {
  const route = requestLine(nearest) === requestLine(request) ? "" : ` (${requestLine(nearest)})`;
  return [
    `the nearest is call ${nearest.seq}${route}${changes.length > 0 ? "; [-recorded-] {+now+}:" : ""}`,
    ...indented(changeLines(changes, MOST_CHANGES_SHOWN)),
  ];
}

function detailsOf(divergence: Divergence): Line[] {
  if ("changes" in divergence && divergence.changes?.length) return changeLines(divergence.changes, MOST_CHANGES_SHOWN);
  if (divergence.kind === "stdout" || divergence.kind === "changed-message") return outputLines(divergence, LABELS);
  if (divergence.kind === "file" && divergence.problem === "text")
    return [`${divergence.path}:`, ...indented(outputLines(divergence, LABELS))];
  return divergence.kind === "never-made" ? callLines(divergence.calls, MOST_LISTED) : [];
}

function consequenceLines(later: readonly Divergence[], first?: Divergence): Line[] {
  const count = (kind: Divergence["kind"]): number => later.filter((found) => found.kind === kind).length;
  const [unknown, usedUp] = [count("unknown-request"), count("used-up")];
  const more = (kind: Divergence["kind"]): string => (first?.kind === kind ? "more request" : "request");
  const summed = ["unknown-request", "used-up", "loose-match", "never-made", "exit", "response", "stdout", "file"];
  const others = [...new Set(later.filter(({ kind }) => !summed.includes(kind)).map(({ message }) => message))];
  const ending = listed(
    later.filter(isOfOutput).map(({ message }) => message),
    MOST_OUTPUTS,
  );
  return [
    ...looseLines(first, later),
    ...(unknown > 0
      ? [`${counted(unknown, more("unknown-request"))} ${unknown === 1 ? "isn't" : "aren't"} in the recording`]
      : []),
    ...(usedUp > 0 ? [`${counted(usedUp, more("used-up"))} came after the recorded answers were used up`] : []),
    ...listed(others, MOST_CONSEQUENCES),
    ...later.flatMap((found) =>
      found.kind === "never-made" ? [found.message, ...indented(callLines(found.calls, MOST_CONSEQUENCES))] : [],
    ),
    ...(ending.length > 0 ? [ending.join("; ")] : []),
  ];
}

/** Every one is named, but a change that each later turn repeats is shown once. */
function looseLines(first: Divergence | undefined, later: readonly Divergence[]): Line[] {
  const shown = new Set(first && "changes" in first ? first.changes?.map((change) => JSON.stringify(change)) : []);
  return later.flatMap((found) => {
    if (found.kind !== "loose-match") return [];
    const fresh = (found.changes ?? []).filter((change) => !shown.has(JSON.stringify(change)));
    for (const change of fresh) shown.add(JSON.stringify(change));
    return [found.message, ...indented(changeLines(fresh, 1))];
  });
}

function callLines(calls: readonly RecordedCallName[], most: number): string[] {
  const byRoute = new Map<string, number[]>();
  for (const call of calls) {
    const numbers = byRoute.get(requestLine(call)) ?? [];
    byRoute.set(requestLine(call), numbers);
    numbers.push(call.seq);
  }
  const lines = Array.from(
    byRoute,
    ([route, numbers]) => `call${numbers.length > 1 ? "s" : ""} ${ranges(numbers)}: ${route}`,
  );
  return listed(lines, most);
}

/** `1-3, 7`. */
function ranges(numbers: readonly number[]): string {
  const starts = numbers.filter((number, at) => numbers[at - 1] !== number - 1);
  const ends = numbers.filter((number, at) => numbers[at + 1] !== number + 1);
  return listed(
    starts.map((start, at) => (start === ends[at] ? `${start}` : `${start}-${ends[at]}`)),
    5,
  ).join(", ");
}

function listed(items: readonly string[], most: number): string[] {
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : [...items];
}

import { formatDuration } from "../../model/duration.js";
import type { Ending } from "../../model/events.ts";
import { hunkLine } from "../../model/file-edit.ts";
import { formatCommand } from "../../model/layout.ts";
import type { Line } from "../../model/printable.ts";
import { requestLine } from "../../model/report.ts";
import type { CallDiff, FileDiff, RunDiff } from "../../model/run-diff.ts";
import { counted, describeEnding } from "../../model/wording.ts";
import { changeLines, indented, outputLines } from "./change-lines.ts";

const MOST_CHANGES_SHOWN = 3;
const MOST_LATER = 8;
const MOST_FILES = 20;
const MOST_FILE_LINES = 20;
const FOLDED = "ids, times and token counts";
const PARTS = ["request", "answer", "messages"] as const;

/**
 * Where two runs part, in full, and a line for each later difference. Ids, times and token counts show only with `all`.
 * A `brief` list of later calls or of files has only the first few.
 */
export function diffLines(found: RunDiff, all = false, lists: "brief" | "whole" = "brief"): Line[] {
  const [mostLater, mostFiles] = lists === "brief" ? [MOST_LATER, MOST_FILES] : [Infinity, Infinity];
  const { stdout, ending, files = [], duration, notes } = found;
  const calls = all ? found.calls : found.calls.map((call) => ({ ...call, ...call.substance, same: !call.substance }));
  const folded = found.calls.filter((call, at) => !call.same && calls[at]?.same);
  const [first, ...later] = calls.filter((call) => !call.same);
  const same = found.same || (!stdout && !ending && files.length === 0);
  const shared = first ? calls.indexOf(first) : calls.length;
  const ended = (side: Ending | null): string => (side ? describeEnding(side) : "unfinished");
  const lines: Line[] = [
    first
      ? `the runs part ${shared === 0 ? "at the first call" : `after ${counted(shared, "call")} in common`}; [-A-] {+B+}:`
      : `${same ? "the same" : "the same calls"}${folded.length > 0 ? ` apart from ${FOLDED}` : ""}${same ? "" : ", but another result"}: ${counted(shared, "call")}`,
  ];
  if (first) lines.push(...indented([callLine(first), ...indented(detailsOf(first))]));
  if (later.length > 0) lines.push("after that:", ...indented(later.slice(0, mostLater).map(callLine)));
  if (later.length > mostLater) lines.push(`  and ${later.length - mostLater} more (--json has them all)`);
  if (stdout) {
    lines.push(`stdout differs at line ${stdout.line}`);
    lines.push(...indented(outputLines({ recorded: stdout.a, actual: stdout.b }, ["A: ", "B: "])));
  }
  if (ending) lines.push(`the ending differs: ${ended(ending.a)} in A, ${ended(ending.b)} in B`);
  lines.push(...files.slice(0, mostFiles).flatMap(fileLines));
  if (files.length > mostFiles)
    lines.push(`and ${counted(files.length - mostFiles, "more file")} (--json has them all)`);
  lines.push(`time: ${formatDuration(duration.a)} in A, ${formatDuration(duration.b)} in B${slowest(calls)}`);
  if (folded.length > 0)
    lines.push(
      `${counted(folded.length, "call")} ${folded.length === 1 ? "differs" : "differ"} only in ${FOLDED}; --all shows those`,
    );
  return [...lines, ...notes.map((note) => `note: ${note}`), ...ignoreAdvice(first ?? folded[0])];
}

/** The first few files have their first lines, from what A left (`-`) to what B left (`+`). */
function fileLines({ path, a, b, remarks, lines, moreLines }: FileDiff, index: number): Line[] {
  const heading = `the file ${path} differs: ${[`${a ?? "unchanged"} in A, ${b ?? "unchanged"} in B`, ...remarks].join("; ")}`;
  if (index >= MOST_CHANGES_SHOWN) return [heading];
  const shown = lines.slice(0, MOST_FILE_LINES);
  const more = lines.length - shown.length + moreLines;
  return [heading, ...indented([...shown.map(hunkLine), ...(more > 0 ? [`and ${counted(more, "more line")}`] : [])])];
}

function ignoreAdvice(call: CallDiff | undefined): string[] {
  const rules = new Set(PARTS.flatMap((part) => call?.[part] ?? []).flatMap(({ ignore }) => ignore ?? []));
  const flags = [...rules].flatMap((rule) => ["--ignore", rule]);
  return rules.size > 0 ? [`to leave out those times and ids, add ${formatCommand(flags)}`] : [];
}

function callLine(call: CallDiff): string {
  const { a, b, overtook } = call;
  const only = a ?? b;
  if (!a || !b) return only ? `call ${only.seq} is only in ${a ? "A" : "B"}: ${requestLine(only)}` : "";
  const parts = PARTS.filter((part) => call[part].length > 0);
  const differences = [
    ...(parts.length > 0 ? [`differs in its ${parts.join(" and ")}`] : []),
    ...(overtook === undefined ? [] : [`came before A's call ${overtook} in B`]),
  ];
  return `call ${a.seq}${a.seq === b.seq ? "" : ` (${b.seq} in B)`} ${differences.join(", and ")}: ${requestLine(a)}`;
}

function detailsOf(call: CallDiff): Line[] {
  return PARTS.flatMap((part) =>
    call[part].length > 0 ? [`${part}:`, ...indented(changeLines(call[part], MOST_CHANGES_SHOWN))] : [],
  );
}

/** Names the call whose time changed most, if that is enough to notice. */
function slowest(calls: readonly CallDiff[]): string {
  let [text, widest] = ["", 500];
  for (const { a, b } of calls) {
    if (!a || !b || Math.abs(a.duration - b.duration) <= widest) continue;
    widest = Math.abs(a.duration - b.duration);
    text = `; call ${a.seq} took ${formatDuration(a.duration)}, then ${formatDuration(b.duration)}`;
  }
  return text;
}

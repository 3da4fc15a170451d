import { SELECT_OPTIONS } from "../../api/batch.ts";
import { type FailureGroup, group } from "../../api/group.ts";
import type { Line } from "../../model/printable.ts";
import { counted } from "../../model/wording.ts";
import { errorsJson, exitCodeAfter, watchingBatch } from "../batch.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";

const MOST_NAMED = 5;

export const command: Command = {
  name: "group",
  usage: "[FILE|FOLDER|ADDRESS...] [options]",
  summary: "Sort failed runs by how they failed, biggest group first",
  examples: ["group runs", "group runs --json | jq -r '.groups[0].runs[]'"],
  files: "[...PATH]",
  flags: flagsOf(SELECT_OPTIONS, JSON_FLAG),

  async run(args, { print }) {
    const { groups, total, errors } = await group(args.paths, args.options(SELECT_OPTIONS, watchingBatch(print)));
    if (args.has("json")) await print.json({ groups: groups.map(groupJson), total, errors: errorsJson(errors) });
    else await print.result([tally(groups, total), ...groups.flatMap(groupLines)]);
    return exitCodeAfter(errors);
  },
};

function tally(groups: readonly FailureGroup[], total: number): string {
  const failed = groups.reduce((sum, { runs }) => sum + runs.length, 0);
  return `${failed} of ${counted(total, "run")} failed${failed > 0 ? `, in ${counted(groups.length, "way")}` : ""}`;
}

function groupLines({ ending, error, frames, failedCalls, runs }: FailureGroup): Line[] {
  const some = (items: readonly string[], label: string): string[] => [
    ...items.slice(0, MOST_NAMED).map((item, index) => `  ${(index === 0 ? label : "").padEnd(6)}  ${item}`),
    ...(items.length > MOST_NAMED ? [`          and ${items.length - MOST_NAMED} more`] : []),
  ];
  return [
    "",
    [{ text: `${counted(runs.length, "run")}: ${ending}${error ? `, ${error}` : ""}`, style: "strong" }],
    ...some(frames, "at"),
    ...some(failedCalls, "failed"),
    ...some(runs, "in"),
  ];
}

function groupJson({ fingerprint, runs, ending, error, frames, failedCalls }: FailureGroup): unknown {
  return { fingerprint, runs, ending, error: error ?? null, frames, failed_calls: failedCalls };
}

import { withRun } from "../../format/with-run.ts";
import { fingerprintFailure, type RunFailure } from "../../inspect/failure/failure.ts";
import type { Line } from "../../model/printable.ts";
import { counted } from "../../model/wording.ts";
import { Batch } from "../batch.ts";
import type { Command } from "../command.ts";
import { JSON_FLAG } from "../shared-flags.ts";

const MOST_NAMED = 5;

interface Group extends RunFailure {
  readonly runs: string[];
}

export const command: Command = {
  name: "group",
  usage: "[FILE|FOLDER...] [options]",
  summary: "Sort failed runs by how they failed, biggest group first",
  examples: ["group runs", "group runs --json | jq -r '.groups[0].runs[]'"],
  files: [0, Number.POSITIVE_INFINITY],
  flags: [JSON_FLAG],

  async run(args, context) {
    const { runtime, print } = context;
    const batch = new Batch(args.files, context);
    const byFingerprint = new Map<string, Group>();
    let total = 0;
    const read = async (file: string): Promise<[string, RunFailure | undefined]> => [
      file,
      await withRun(runtime, file, fingerprintFailure),
    ];
    for await (const [file, failure] of batch.each(read)) {
      total++;
      if (!failure) continue;
      const group = byFingerprint.get(failure.fingerprint) ?? { ...failure, runs: [] };
      byFingerprint.set(failure.fingerprint, group);
      group.runs.push(file);
    }
    const groups = [...byFingerprint.values()].sort((a, b) => b.runs.length - a.runs.length);
    if (args.has("json")) await print.json({ groups: groups.map(groupJson), total, errors: batch.errors });
    else await print.result([tally(groups, total), ...groups.flatMap(groupLines)]);
    return batch.exitCode;
  },
};

function tally(groups: readonly Group[], total: number): string {
  const failed = groups.reduce((sum, { runs }) => sum + runs.length, 0);
  return `${failed} of ${counted(total, "run")} failed${failed > 0 ? `, in ${counted(groups.length, "way")}` : ""}`;
}

function groupLines({ ending, error, frames, failedCalls, runs }: Group): Line[] {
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

function groupJson({ fingerprint, runs, ending, error, frames, failedCalls }: Group): unknown {
  return { fingerprint, runs, ending, error: error ?? null, frames, failed_calls: failedCalls };
}

import { LIST_OPTIONS, type ListedRun, list } from "../../api/list.ts";
import { formatDollars } from "../../model/dollars.js";
import { formatDuration } from "../../model/duration.js";
import { formatCommand, formatMoment, table } from "../../model/layout.ts";
import { type Line, printable } from "../../model/printable.ts";
import { shortened } from "../../model/wording.ts";
import { errorsJson, exitCodeAfter, watchingBatch } from "../batch.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";

export const command: Command = {
  name: "ls",
  usage: "[FILE|FOLDER|ADDRESS...] [options]",
  summary: "List runs, a line for each",
  examples: ["ls runs --failed --since 12h", "ls runs --sort cost --limit 10"],
  files: "[...PATH]",
  flags: flagsOf(LIST_OPTIONS, JSON_FLAG),

  async run(args, { print }) {
    const { runs, total, errors } = await list(args.paths, args.options(LIST_OPTIONS, watchingBatch(print)));
    if (args.has("json")) await print.json({ runs: runs.map(runJson), errors: errorsJson(errors) });
    else if (runs.length > 0) await print.result(runLines(runs));
    else if (errors.length === 0 || total > 0) print.message("no run fits the filters");
    return exitCodeAfter(errors);
  },
};

function runLines(runs: readonly ListedRun[]): Line[] {
  const figure = (count: number): string => (count > 0 ? count.toLocaleString("en") : "-");
  const rows = runs.map((run) => [
    printable(run.file),
    formatMoment(run.startedAt.getTime()),
    printable(run.outcome),
    formatDuration(run.duration),
    String(run.calls),
    figure(run.inputTokens + run.outputTokens),
    run.cost === undefined ? "-" : `${formatDollars(run.cost)}${run.unpricedTurns ? "+" : ""}`,
    figure(run.oddSpots),
    shortened(run.scope ? printable(run.scope.name) : formatCommand(run.command), 100),
  ]);
  const heading = ["FILE", "STARTED", "ENDING", "TOOK", "CALLS", "TOKENS", "EST. COST", "ODD", "COMMAND"];
  const [first = "", ...lines] = table([heading, ...rows], [3, 4, 5, 6, 7]);
  return [[{ text: first, style: "faint" }], ...lines];
}

function runJson(run: ListedRun): unknown {
  return {
    file: run.file,
    id: run.id ?? null,
    started_at: run.startedAt.toJSON(),
    command: run.command,
    labels: run.labels,
    scope: run.scope,
    ending: run.outcome,
    failed: run.failed,
    exit_code: run.ending?.code ?? null,
    signal: run.ending?.signal ?? null,
    duration_ms: run.duration,
    calls: run.calls,
    turns: run.turns,
    input_tokens: run.inputTokens,
    output_tokens: run.outputTokens,
    estimated_cost_usd: run.cost ?? null,
    unpriced_turns: run.unpricedTurns,
    odd_spots: run.oddSpots,
    odd_spots_by_kind: run.oddSpotsByKind,
  };
}

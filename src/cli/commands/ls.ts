import { type Listing, listRun, oddSpots } from "../../inspect/listing.ts";
import { describeOutcome, hasFailed } from "../../inspect/outcome.ts";
import { formatDuration } from "../../model/duration.js";
import { formatCommand, formatDollars, formatMoment, table } from "../../model/layout.ts";
import { type Line, printable } from "../../model/printable.ts";
import { shortened } from "../../model/wording.ts";
import type { Arguments } from "../arguments.ts";
import { Batch } from "../batch.ts";
import type { Command } from "../command.ts";
import { JSON_FLAG } from "../shared-flags.ts";

/** Times run forwards. Amounts come largest first, as in `ls -S`. */
const SORT_KEYS = {
  when: ({ start }) => start.startedAt,
  // Files are found in this order.
  name: () => 0,
  duration: ({ summary }) => -summary.duration,
  calls: ({ summary }) => -summary.calls,
  tokens: ({ summary }) => -summary.inputTokens - summary.outputTokens,
  cost: ({ summary }) => -(summary.cost ?? -1),
  odd: (listing) => -oddSpots(listing),
} satisfies Record<string, (listing: Listing) => number>;
const SORTS = Object.keys(SORT_KEYS) as (keyof typeof SORT_KEYS)[];

export const command: Command = {
  name: "ls",
  usage: "[FILE|FOLDER...] [options]",
  summary: "List runs, a line for each",
  examples: ["ls runs --failed --since 12h", "ls runs --sort cost --limit 10"],
  files: [0, Number.POSITIVE_INFINITY],
  flags: [
    { name: "sort", value: "KEY", help: `${SORTS.join(", ")}. Default: when` },
    { name: "reverse", short: "r", help: "Reverse the order" },
    { name: "limit", value: "N", help: "Only the first N" },
    { name: "failed", help: "Only runs that didn't end with 0" },
    { name: "passed", help: "Only runs that didn't fail" },
    { name: "odd", help: "Only runs with odd spots" },
    { name: "since", value: "WHEN", help: "Only runs started since 12h ago, or since 2026-03-01T22:00" },
    { name: "until", value: "WHEN", help: "Only runs started before then" },
    { name: "command", value: "TEXT", help: "Only runs whose command line holds this" },
    JSON_FLAG,
  ],

  async run(args, context) {
    const [wanted, key, limit] = [filterOf(args), SORT_KEYS[args.choice("sort", SORTS) ?? "when"], args.count("limit")];
    const batch = new Batch(args.files, context);
    const found: Listing[] = [];
    for await (const listing of batch.each((path) => listRun(context.runtime, path))) {
      if (wanted(listing)) found.push(listing);
    }
    found.sort((a, b) => key(a) - key(b));
    const shown = (args.has("reverse") ? found.reverse() : found).slice(0, limit);
    if (args.has("json")) await context.print.json({ runs: shown.map(listingJson), errors: batch.errors });
    else if (shown.length > 0) await context.print.result(listingLines(shown));
    else if (batch.errors.length < batch.paths.length) context.print.message("no run fits the filters");
    return batch.exitCode;
  },
};

function filterOf(args: Arguments): (listing: Listing) => boolean {
  const [since, until, text] = [args.moment("since"), args.moment("until"), args.text("command")];
  return (listing) => {
    const { start, summary } = listing;
    const failed = hasFailed(start, summary.exit);
    return (
      (failed ? !args.has("passed") : !args.has("failed")) &&
      (!args.has("odd") || oddSpots(listing) > 0) &&
      (since === undefined || start.startedAt >= since) &&
      (until === undefined || start.startedAt < until) &&
      (text === undefined ||
        [start.command.join(" "), formatCommand(start.command)].some((line) => line.includes(text)))
    );
  };
}

function listingLines(listings: readonly Listing[]): Line[] {
  const figure = (count: number): string => (count > 0 ? count.toLocaleString("en") : "-");
  const rows = listings.map((listing) => {
    const { file, start, summary } = listing;
    return [
      printable(file),
      formatMoment(start.startedAt),
      printable(describeOutcome(start, summary.exit)),
      formatDuration(summary.duration),
      String(summary.calls),
      figure(summary.inputTokens + summary.outputTokens),
      summary.cost === undefined ? "-" : formatDollars(summary.cost),
      figure(oddSpots(listing)),
      shortened(formatCommand(start.command), 100),
    ];
  });
  const heading = ["FILE", "STARTED", "ENDING", "TOOK", "CALLS", "TOKENS", "EST. COST", "ODD", "COMMAND"];
  const [first = "", ...lines] = table([heading, ...rows], [3, 4, 5, 6, 7]);
  return [[{ text: first, style: "faint" }], ...lines];
}

function listingJson(listing: Listing): unknown {
  const { file, id, start, summary } = listing;
  return {
    file,
    id: id ?? null,
    started_at: new Date(start.startedAt).toJSON(),
    command: start.command,
    ending: describeOutcome(start, summary.exit),
    failed: hasFailed(start, summary.exit),
    exit_code: summary.exit?.code ?? null,
    signal: summary.exit?.signal ?? null,
    duration_ms: summary.duration,
    calls: summary.calls,
    turns: summary.turns,
    input_tokens: summary.inputTokens,
    output_tokens: summary.outputTokens,
    estimated_cost_usd: summary.cost ?? null,
    odd_spots: oddSpots(listing),
    odd_spots_by_kind: summary.oddities,
  };
}

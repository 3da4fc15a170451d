import { describeOutcome, hasFailed } from "../inspect/outcome.ts";
import type { FileError } from "../model/errors.ts";
import { type Ending, endingIn } from "../model/events.ts";
import { formatCommand } from "../model/layout.ts";
import type { Scope } from "../model/scope.ts";
import { isSelected } from "../model/selection.ts";
import type { Listing } from "../model/summary.ts";
import { runtime } from "../runtime/runtime.ts";
import { withSource } from "../store/open-run.ts";
import { FileBatch, type Paths } from "./batch.ts";
import { defaulted, type Given, optional, type Resolved, resolveOptions } from "./options/option.ts";
import { BATCHING, optionTable, SELECTING } from "./options/shared.ts";
import { BOOLEAN, COUNT, oneOf, TEXT } from "./options/types.ts";

export interface ListedRun {
  readonly file: string;
  /** Undefined if the run is unfinished. */
  readonly id: string | undefined;
  readonly startedAt: Date;
  readonly command: readonly string[];
  readonly labels: Readonly<Record<string, string>>;
  /** Undefined if the run is unfinished, or holds only traffic. */
  readonly ending: Ending | undefined;
  /** Set if the run is one request, job or test. */
  readonly scope?: Pick<Scope, "kind" | "name">;
  /** Such as `exit 1`, `timed out` or `unfinished`. */
  readonly outcome: string;
  readonly failed: boolean;
  /** Milliseconds. */
  readonly duration: number;
  readonly calls: number;
  readonly turns: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
  /** An estimate in US dollars. Undefined if no turn has a known price. */
  readonly cost: number | undefined;
  /** How many turns of unknown price `cost` leaves out. Absent if none. */
  readonly unpricedTurns?: number;
  readonly oddSpots: number;
  readonly oddSpotsByKind: Readonly<Record<string, number>>;
}

export interface RunList {
  readonly runs: readonly ListedRun[];
  /** How many runs were read, before the filters and the limit. Of a store, only those between `since` and `until` are. */
  readonly total: number;
  readonly errors: readonly FileError[];
}

export const LIST_SORTS = ["when", "name", "duration", "calls", "tokens", "cost", "odd"] as const;

/** Times run forwards. Amounts come largest first, as in `ls -S`. */
const SORT_KEYS: Readonly<Record<(typeof LIST_SORTS)[number], (run: ListedRun) => number>> = {
  when: ({ startedAt }) => startedAt.getTime(),
  // Files are found in this order.
  name: () => 0,
  duration: ({ duration }) => -duration,
  calls: ({ calls }) => -calls,
  tokens: ({ inputTokens, outputTokens }) => -inputTokens - outputTokens,
  cost: ({ cost = -1 }) => -cost,
  odd: ({ oddSpots }) => -oddSpots,
};

export const LIST_OPTIONS = optionTable(
  {
    /** By default `when`, oldest first. Amounts come largest first. */
    sort: defaulted(oneOf(LIST_SORTS), "when", { "--sort <KEY>": LIST_SORTS.join(", ") }),
    /** Reverse the order. */
    reverse: defaulted(BOOLEAN, false, { "-r, --reverse": "Reverse the order" }),
    /** Only the first so many. */
    limit: optional(COUNT, { "--limit <N>": "Only the first N" }),
    /** Only runs that didn't exit with 0, timed out, or are unfinished. */
    failed: defaulted(BOOLEAN, false, { "--failed": "Only runs that didn't end with 0" }),
    /** Only runs that didn't fail. */
    passed: defaulted(BOOLEAN, false, { "--passed": "Only runs that didn't fail" }),
    /** Only runs with odd spots. */
    odd: defaulted(BOOLEAN, false, { "--odd": "Only runs with odd spots" }),
    /** Only runs whose command line holds this text. */
    command: optional(TEXT, { "--command <TEXT>": "Only runs whose command line holds this" }),
  },
  ...SELECTING,
  ...BATCHING,
);

export interface ListOptions extends Given<typeof LIST_OPTIONS> {}

/** The facts of each run in some files and folders, by default the current folder. */
export async function list(paths?: Paths, options: ListOptions = {}): Promise<RunList> {
  const settings = resolveOptions(LIST_OPTIONS, options);
  const batch = await FileBatch.of(paths, settings);
  const { listRun } = await import("../inspect/listing.ts");
  const read = (file: string): Promise<Listing> =>
    withSource(runtime, file, (source) => listRun(source, runtime.codecs, file), batch.reading);
  const all: ListedRun[] = [];
  let total = 0;
  const listings = batch.each(async (file) => [file, batch.stored.get(file) ?? (await read(file))] as const, {
    opensStored: false,
  });
  for await (const [file, listing] of listings) {
    total++;
    if (isSelected(listing.start, settings)) all.push(listed(file, listing));
  }
  const key = SORT_KEYS[settings.sort];
  const runs = all.filter((run) => isWanted(run, settings)).sort((a, b) => key(a) - key(b));
  if (settings.reverse) runs.reverse();
  return { runs: runs.slice(0, settings.limit), total, errors: batch.errors };
}

function listed(file: string, { id, start, summary }: Listing): ListedRun {
  const { exit, duration, calls, turns, inputTokens, outputTokens, cost, oddities } = summary;
  return {
    file,
    id,
    startedAt: new Date(start.startedAt),
    command: start.command,
    labels: start.labels ?? {},
    ending: exit && endingIn(exit),
    ...(start.scope && { scope: { kind: start.scope.kind, name: start.scope.name } }),
    outcome: describeOutcome(start, exit),
    failed: hasFailed(start, exit),
    duration,
    calls,
    turns,
    inputTokens,
    outputTokens,
    cost,
    ...(summary.unpriced && { unpricedTurns: summary.unpriced }),
    oddSpots: Object.values(oddities).reduce((sum, count) => sum + count, 0),
    oddSpotsByKind: oddities,
  };
}

function isWanted(run: ListedRun, { failed, passed, odd, command }: Resolved<typeof LIST_OPTIONS>): boolean {
  return (
    (run.failed ? !passed : !failed) &&
    (!odd || run.oddSpots > 0) &&
    (command === undefined ||
      [run.command.join(" "), formatCommand(run.command)].some((line) => line.includes(command)))
  );
}

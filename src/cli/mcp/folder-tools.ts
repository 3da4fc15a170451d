// The tools that go through many runs.
import * as z from "zod";
import { type GrepResult, grep } from "../../api/grep.ts";
import { type FailureGroup, group } from "../../api/group.ts";
import { LIST_SORTS, type ListedRun, list } from "../../api/list.ts";
import { MOMENT } from "../../api/options/types.ts";
import { formatDollars } from "../../model/dollars.js";
import { formatDuration } from "../../model/duration.js";
import type { FileError } from "../../model/errors.ts";
import { formatCommand, formatMoment } from "../../model/layout.ts";
import { counted, shortened, someOf } from "../../model/wording.ts";
import { onePage, type Paging, textOfLines } from "./pages.ts";
import { PAGING, type Served, type Tool, type ToolAnswer, tool } from "./tool.ts";

const PATH = z.string().min(1).optional().describe("A run or a subfolder. By default, the whole folder");

interface Findings {
  readonly heading: string;
  readonly lines: readonly string[];
}

type Job = (files: readonly string[], onError: (failure: FileError) => void) => Promise<Findings>;

export function folderTools({ folder }: Served): Tool[] {
  /** A file that can't be read is counted in the heading, and named after the findings. */
  async function overRuns(given: Paging & { readonly path?: string | undefined }, job: Job): Promise<ToolAnswer> {
    const found = folder.runsIn(given.path);
    const errors = [...found.errors];
    const { heading, lines } =
      found.files.length > 0
        ? await job(found.files, (failure) => errors.push(failure))
        : { heading: "there is no *.instance file there", lines: [] };
    const problems = errors.map(({ file, error: { message } }) =>
      folder.withNames(`not read: ${message.includes(file) ? message : `${file}: ${message}`}`),
    );
    const unread = errors.length > 0 ? `; ${counted(errors.length, "file")} not read, as the last lines say` : "";
    return onePage(heading + unread, textOfLines([...lines, ...problems]), given);
  }

  function runLine(run: ListedRun): string {
    const tokens = run.inputTokens + run.outputTokens;
    const facts = [
      run.outcome,
      formatMoment(run.startedAt.getTime()),
      formatDuration(run.duration),
      counted(run.calls, "call"),
      tokens > 0 && counted(tokens, "token"),
      run.cost !== undefined && formatDollars(run.cost),
      run.oddSpots > 0 && counted(run.oddSpots, "odd spot"),
      shortened(run.scope?.name ?? formatCommand(run.command), 100),
    ];
    return `${folder.nameOf(run.file)}: ${facts.filter(Boolean).join("; ")}`;
  }

  function groupLines({ ending, error, frames, failedCalls, runs }: FailureGroup, index: number): string[] {
    return [
      `group ${index + 1}, ${counted(runs.length, "run")}: ${ending}${error ? `, ${error}` : ""}`,
      ...(frames.length > 0 ? [`  at ${frames.join(" < ")}`] : []),
      ...(failedCalls.length > 0 ? [`  failed: ${someOf(failedCalls)}`] : []),
      `  in ${someOf(runs.map((run) => folder.nameOf(run)))}`,
    ];
  }

  function matchLines({ file, matches }: GrepResult, most: number): string[] {
    return [
      `${folder.nameOf(file)}${matches.length > most ? `, its first ${most} (raise per_run for more)` : ""}:`,
      ...matches
        .slice(0, most)
        .map(
          ({ call, place, before, match, after }) =>
            `  ${call ? `call ${call}, ` : ""}${place}: ${before}${match}${after}`,
        ),
    ];
  }

  return [
    tool({
      name: "list_runs",
      description: "Lists runs, a line for each: how it ended, when it started, and its calls, cost and odd spots.",
      input: z.strictObject({
        path: PATH,
        failed: z.boolean().optional().describe("Only runs that failed"),
        passed: z.boolean().optional().describe("Only runs that didn't"),
        odd: z.boolean().optional().describe("Only runs with odd spots, such as a retry or a repeated tool call"),
        since: z.string().optional().describe("Such as 12h, or 2026-03-01T22:00"),
        command: z.string().optional().describe("Only runs whose command line holds this"),
        sort: z.enum(LIST_SORTS).default("when").describe("The newest or largest comes first"),
        ...PAGING,
      }),
      answer: ({ failed, passed, odd, since: when, command, sort, ...given }, signal) =>
        overRuns(given, async (files, onError) => {
          const since = when === undefined ? undefined : Number(MOMENT.fromText?.(when, "since"));
          const filters = { failed, passed, odd, since, command };
          const { runs, total } = await list(files, { ...filters, sort, reverse: sort === "when", signal, onError });
          const share = runs.length < total ? `${runs.length} of ` : "";
          return { heading: `${share}${counted(total, "run")}`, lines: runs.map(runLine) };
        }),
    }),
    tool({
      name: "group_failures",
      description: "Sorts the failed runs by how they failed, biggest group first.",
      input: z.strictObject({
        path: PATH,
        group: z.int().min(1).optional().describe("List all the runs of this group"),
        ...PAGING,
      }),
      answer: (given, signal) =>
        overRuns(given, async (files, onError) => {
          const { groups, total } = await group(files, { signal, onError });
          const failed = groups.reduce((sum, { runs }) => sum + runs.length, 0);
          const tally = `${failed} of ${counted(total, "run")} failed, in ${counted(groups.length, "way")}`;
          if (given.group === undefined) return { heading: tally, lines: groups.flatMap(groupLines) };
          const runs = groups[given.group - 1]?.runs ?? [];
          const heading = `${tally}; group ${given.group} has ${counted(runs.length, "run")}`;
          return { heading, lines: runs.map((run) => folder.nameOf(run)) };
        }),
    }),
    tool({
      name: "grep_runs",
      description: "Searches the prompts, replies, tool traffic, bodies and output of runs, and says in which calls.",
      input: z.strictObject({
        pattern: z.string().min(1),
        regex: z.boolean().default(false).describe("The pattern is a JavaScript regular expression, not plain text"),
        ignore_case: z.boolean().optional(),
        path: PATH,
        per_run: z.int().min(1).max(10_000).default(10).describe("At most this many lines from each run"),
        page: PAGING.page,
      }),
      answer: ({ pattern, regex, ignore_case: ignoreCase, per_run: most, ...given }, signal) =>
        overRuns(given, async (files, onError) => {
          const options = { fixedStrings: !regex, ignoreCase, maxCount: most + 1, signal, onError };
          const found: string[][] = [];
          for await (const result of grep(pattern, files, options)) found.push(matchLines(result, most));
          return { heading: `found in ${found.length} of ${counted(files.length, "run")}`, lines: found.flat() };
        }),
    }),
  ];
}
